"""`.anticip.json`, Python code, and how files are replaced."""

import difflib
import os
import stat
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import random_model

import anticip as ac

PUMP = Path(__file__).parent / "samples/pump-v1.anticip.json"
NAMES = st.text(min_size=1, max_size=8).filter(str.strip)


def rebuilt(model):
    scope = {}
    exec(ac.to_python(model), scope)  # noqa: S102
    return scope["model"]


def test_version_1_is_still_read_and_written(tmp_path):
    model = ac.read(PUMP)
    seal = model.nodes["seal"]
    assert (model.time_unit, seal.healthy, seal.ratings) == ("month", "sound", {"rate": 1e-9})
    assert (seal.costs, seal.group) == (ac.Costs(1, 3, 5), ("pump", "wet end"))
    assert model.table("flow test")[0, 1, 1] == pytest.approx(0.9 * 0.95 + 0.1 * 0.02)
    assert (model.now, model.nodes["fan"].drivers) == (6, ("coil",))
    assert model.nodes["bearing"].dynamics == ac.Lifetime(ac.Weibull(2, 30), age=12)
    assert model.nodes["coil"].dynamics.matrices[1, 0, 1] == 0.3
    assert model.report.remarks[0].nodes == ("motor",)
    ac.write(model, tmp_path / "a.anticip.json")
    assert (tmp_path / "a.anticip.json").read_bytes() == PUMP.read_bytes()


def test_version_1_with_cases_is_still_read(tmp_path):
    model = ac.read(PUMP.with_name("fan-v1.anticip.json"))
    assert model.locked
    assert model.monitors == {"hot": "H[0,10s] (temperature > 80)"}
    assert model.bindings == {"heat": {"high": "hot"}}
    assert [(each.source, each.target, each.kind, each.strength) for each in model.relations] == [
        ("noise", "friction", "is a sign of", 0.9),
        (("heat", "high"), "friction", "is a sign of", 0.7),
    ]
    # The first is spelt out, and the others are packed, as thousands of cases would be.
    assert [case.keywords() for case in model.cases] == [
        {
            "name": "North 1",
            "findings": {"noise": "loud", "heat": "normal"},
            "confirmed": {"bearing": "worn"},
            "relevance": {"heat": 0.5},
            "solution": "Greased it.",
            "notes": "At night.",
            "synthetic": True,
        },
        {
            "name": "South 1",
            "findings": {"noise": "loud"},
            "notes": "No fault found.",
            "synthetic": True,
        },
        {
            "name": "South 2",
            "findings": {"noise": "loud", "heat": "high"},
            "confirmed": {"bearing": "seized"},
            "relevance": {"noise": 2},
            "solution": "Replaced it.",
            "synthetic": True,
        },
    ]
    ac.write(model, tmp_path / "a.anticip.json")
    assert ac.read(tmp_path / "a.anticip.json") == rebuilt(model) == model


def test_a_newer_version_is_refused(tmp_path):
    newer = PUMP.read_text().replace('"version": 1', '"version": 99, "cases": []')
    (tmp_path / "a.json").write_text(newer)
    with pytest.raises(ac.FileError, match=r"version 99.*Upgrade anticip"):
        ac.read(tmp_path / "a.json")


def test_files_and_code_keep_every_bit(tmp_path):
    for model in [ac.Model(), ac.read(PUMP), *map(random_model, range(40))]:
        ac.write(model, tmp_path / "a.anticip.json")
        assert ac.read(tmp_path / "a.anticip.json").snapshot() == model.snapshot()
        assert rebuilt(model) == model


def test_every_kind_of_curve_is_kept(tmp_path):
    curves = [ac.Exponential(1 / 3), ac.Lognormal(0.1, 1e21), ac.ScipyCurve("halfnorm")]
    model = ac.Model(now=1e-300)
    for curve in [*curves, ac.Piecewise(np.arange(1, 40), 1 / np.arange(1, 40))]:
        model.add(type(curve).__name__, dynamics=ac.Lifetime(curve, age=0.1))
    ac.write(model, tmp_path / "a.json")
    assert ac.read(tmp_path / "a.json") == rebuilt(model) == model


@given(names=st.lists(NAMES, min_size=4, max_size=4, unique=True), text=st.text(max_size=150))
def test_any_text_stays_text(tmp_path_factory, names, text):
    child, parent, *states = names
    nodes = {
        child: {"states": states, "noisy_or": {parent: 1e-300}, "label": text, "group": states[:1]},
        parent: {"states": states, "notes": text, "ratings": {text: 1}, "costs": ac.Costs(fix=0)},
    }
    model = ac.Model.build(nodes, name=text, notes=text)
    path = tmp_path_factory.getbasetemp() / "text.anticip.json"
    ac.write(model, path)
    assert ac.read(path) == rebuilt(model) == model


def test_the_code_reads_as_it_would_be_typed():
    model = ac.Model("car")
    model.add("battery", ["ok", "flat"], role="fault", table=[0.98, 0.02])
    assert ac.to_python(model).splitlines()[2:] == [
        'model = ac.Model("car")',
        'model.add("battery", ["ok", "flat"], table=[0.98, 0.02], role="fault")',
    ]


def test_each_edit_is_saved_and_a_row_is_one_line_of_the_diff(tmp_path):
    model, path = ac.read(PUMP), tmp_path / "a.anticip.json"
    ac.write(model, path)
    table = np.array(model.table("motor"))
    table[0] = [0.5, 0.25, 0.25]
    model.update("motor", table=table, placeholder=True)
    ac.write(model, path)
    diff = difflib.ndiff(PUMP.read_text().splitlines(), path.read_text().splitlines())
    assert [line[2:].strip() for line in diff if line[0] == "+"] == ["[0.5, 0.25, 0.25],"]
    model.update("seal", states=["leaky", "sound"])  # its children's text changes too
    ac.write(model, path)
    assert ac.read(path) == model


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_write_follows_a_symlink_and_keeps_permissions(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch()
    real.chmod(0o640)
    link.symlink_to(real.name)
    ac.write(ac.read(PUMP), link)
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert ac.read(real).name == "pump"


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ac.FileError, match="No space left"):
        ac.write(ac.Model(), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_wrong_paths_get_a_remedy(tmp_path):
    for call, said in [
        (lambda: ac.read(tmp_path / "none.bif"), "Check the path"),
        (lambda: ac.read("a.xlsx"), "use read_fmea"),
        (lambda: ac.write(ac.Model(), tmp_path / "a.dne"), "suffix must be one of"),
        (lambda: ac.write(ac.Model(), tmp_path / "none/a.bif"), "Check the folder"),
        (lambda: ac.write("a.bif", ac.Model()), r"write\(model, path\)"),
    ]:
        with pytest.raises(ac.FileError, match=said):
            call()
