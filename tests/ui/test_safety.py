"""What must hold whatever the user does, and whenever the kernel dies."""

import random
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import anticip as ac

FILE = "pump.anticip.json"


def random_action(bench, rng, step):
    nodes, canvas, inspector = bench.model.nodes, bench.canvas, bench.inspector
    name, other = rng.choice(list(nodes)), rng.choice(list(nodes))
    states = list(nodes[name].states)
    cell = {"row": 0, "column": 0, "text": rng.choice(["0.3", "1/8", "7", "x"])}
    restated = rng.choice([states[::-1], [*states, f"s{step}"], states[1:]])
    return rng.choice(
        [
            (canvas, "add", {"x": 9 * step, "y": 0, "parent": rng.choice([name, None])}),
            (canvas, "move", {"corners": {name: (rng.randrange(900), rng.randrange(600))}}),
            (canvas, "connect", {"parent": name, "child": other}),
            (canvas, "remove", {"names": [name] * (len(nodes) > 4)}),
            (canvas, "rename", {"name": name, "title": rng.choice([other, f"n{step}"])}),
            *[(canvas, "clamp", {"name": name, "state": rng.choice(states)})] * 2,
            (canvas, "release", {"names": [name]}),
            *[(canvas, "undo", {})] * 2,
            (canvas, "redo", {}),
            (canvas, "save_as", {"path": f"copy {step % 3}"}),
            (inspector, "enter", {"name": name, **cell}),
            (inspector, "update", {"names": [name], "keywords": {"states": restated}}),
            (inspector, "convert", {"name": name, "kind": rng.choice(["table", "noisy_max"])}),
        ]
    )


@pytest.mark.parametrize("seed", range(2))
def test_the_canvas_the_model_and_the_file_always_agree(seed, click, shown):
    rng = random.Random(seed)
    ac.write(ac.examples.load("cooling"), FILE)
    bench = ac.Workbench(FILE)
    for step in range(40):
        panel, command, keywords = random_action(bench, rng, step)
        assert "Unexpected" not in click(panel, command, **keywords)
        model, drawing = bench.model.copy(), shown(bench.canvas, "scene")["drawing"]
        assert ac.read(bench.session.keeper.path) == model
        cards = {card["id"]: tuple(card["states"]) for card in drawing["cards"]}
        assert cards == {name: node.states for name, node in model.nodes.items()}
        assert sorted(map(tuple, drawing["arcs"])) == sorted(model.arcs)
        readings = shown(bench.canvas, "readings")
        assert {name for name in cards if "finding" in readings[name]} == set(bench.evidence)
        try:
            beliefs = ac.infer(model, dict(bench.evidence))
        except ac.ImpossibleEvidence:
            assert shown(bench.canvas, "status")["conflict"]
            continue
        bars = [bar[2] for name in model.nodes for bar in readings[name]["bars"]]
        np.testing.assert_allclose(bars, beliefs.values, atol=1e-4)
    bench.close()


# The process kills itself while it writes the file, or just before or after it swaps it in.
KILLED = """
import os, pathlib, signal, sys
from anticip.ui.keeping import Keeper

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def tear(descriptor):
    os.ftruncate(descriptor, 100)
    die()

swap, when = pathlib.Path.replace, sys.argv[2]
model = Keeper.open(pathlib.Path(sys.argv[1])).model
model.update("Fan", notes="saved")
if when == "writing":
    os.fsync = tear
else:
    pathlib.Path.replace = die if when == "before" else lambda *paths: die(swap(*paths))
model.update("Fan", notes="being saved")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGKILL")
@pytest.mark.parametrize(
    ("when", "notes"), [("writing", "saved"), ("before", "saved"), ("after", "being saved")]
)
def test_a_kill_during_a_save_leaves_a_whole_model(when, notes):
    model = ac.examples.load("cooling")
    ac.write(model, FILE)
    killed = subprocess.run([sys.executable, "-c", KILLED, FILE, when], check=False)
    assert killed.returncode == -signal.SIGKILL
    model.update("Fan", notes=notes)
    assert ac.read(FILE) == model


def after_restart(bench, model):
    assert bench.session.wait(60)
    bench.session.stories.wait()
    return ac.Workbench(model)


def test_findings_and_the_timeline_survive_a_restart(shown):
    bench = ac.Workbench(ac.examples.load("aged car"))
    bench.timeline.observations = [(1, {"Starts": "no"}), (2, {"Water": [0.2, 0.7]})]
    bench.timeline.repairs = [(1, "Battery")]
    bench.timeline.cursor = 4
    bench.evidence["Starts"] = ac.Not("no")
    bench.do["Ignition"] = "ok"
    again = after_restart(bench, ac.examples.load("aged car"))
    assert not again.evidence
    assert shown(again.canvas, "status")["earlier"][0][1].endswith("; 1 repair")
    again.restore_findings()
    assert again.session.moment == bench.session.moment
    again.undo()
    assert not again.timeline.observations


def test_findings_that_no_longer_fit_are_left_out_and_named(bench):
    bench.evidence = {"Puddle": "yes", "Flow": "none", "Fan": "stalled"}
    model = ac.examples.load("cooling")
    model.remove("Fan")
    model.update("Flow", states=["none", "low", "normal"])
    again = after_restart(bench, model)
    again.restore_findings()
    assert again.evidence == {"Puddle": "yes", "Flow": "none"}
    assert "'Fan'" in again.session.notice.text


def test_opening_evidence_and_broken_files_are_not_offered():
    bench = ac.Workbench(ac.examples.load("cooling"), {"Puddle": "yes"})
    Path("recovery").mkdir()
    Path(f"recovery/{bench.session.keeper.key}-0.findings.json").write_text('{"findings": 3')
    with pytest.raises(ac.AnticipError, match="0 sets of earlier findings"):
        after_restart(bench, ac.examples.load("cooling")).restore_findings()
