import threading

import numpy as np
import pytest

import anticip as ac
from anticip.ui import solver


def test_beliefs_are_those_of_infer(bench):
    evidence = {"Heat alarm": "ringing", "Flow": ac.Not("none"), "Puddle": [1.0, 3.0]}
    bench.evidence, bench.do = evidence, {"Fan": "ok"}
    assert bench.evidence == evidence
    expected = ac.infer(bench.model, evidence, do={"Fan": "ok"}).values
    np.testing.assert_allclose(bench.beliefs.values, expected)
    np.testing.assert_allclose(ac.infer(bench.model, bench.evidence, do=bench.do).values, expected)


def test_a_bad_finding_changes_nothing(bench):
    bench.evidence["Puddle"] = "yes"
    with pytest.raises(ac.AnticipError, match="Did you mean 'stalled'"):
        bench.evidence = {"Seal": "ok", "Fan": "staled"}
    assert bench.evidence == {"Puddle": "yes"}


def test_findings_follow_their_nodes_and_states(bench):
    bench.evidence = {"Puddle": "yes", "Flow": "none", "Fan": "ok"}
    bench.model.rename("Puddle", "Drip")
    bench.model.update("Drip", states=["no", "wet"])
    bench.model.update("Flow", states=["normal", "low"])
    bench.model.remove("Fan")
    assert bench.evidence == {"Drip": "wet"}
    for _ in range(4):
        bench.undo()
    assert bench.evidence == {"Puddle": "yes", "Flow": "none", "Fan": "ok"}
    assert bench.model == ac.examples.load("cooling")
    bench.redo()
    assert bench.evidence["Drip"] == "yes"


def test_the_opening_evidence_is_not_a_step_to_undo():
    bench = ac.Workbench(ac.examples.load("car"), {"Water": "low"})
    bench.undo()
    assert bench.evidence == {"Water": "low"}


def test_one_drag_of_a_slider_is_one_step(bench):
    for text in ("0.1", "0.2", "0.3"):
        bench.inspector.enter("Puddle", 0, 0, text, gesture=1)
    bench.undo()
    assert bench.model.keywords("Puddle")["noisy_or"] == {"Seal": 0.7}


def test_a_refused_edit_leaves_no_trace(bench):
    with pytest.raises(ac.ModelError, match="cycle"):
        bench.canvas.connect("Coolant", "Seal")
    assert bench.model == ac.examples.load("cooling")
    assert not bench.session.can_undo


def test_slow_inference_holds_up_no_edit_and_the_newest_answer_arrives(bench, shown, monkeypatch):
    bench.session.wait()
    started, proceed, calls = threading.Event(), threading.Event(), []

    def slow(*args, **keywords):
        calls.append(args)
        started.set()
        assert proceed.wait(30)
        return ac.infer(*args, **keywords)

    monkeypatch.setattr(bench.session.solver, "at_once", lambda moment: None)
    monkeypatch.setattr(solver, "infer", slow)
    bench.canvas.clamp("Fan", "stalled")
    assert started.wait(30)
    for state in ("low", "normal", "none"):
        bench.canvas.clamp("Flow", state)
    bench.canvas.move({"Fan": (900, 0)})
    assert bench.session.is_solving
    proceed.set()
    assert shown(bench.canvas, "readings")["Flow meter"]["bars"][1][4] == "99.0%"
    assert len(calls) == 2


def test_an_approximate_answer_has_a_badge(monkeypatch, shown):
    monkeypatch.setattr(solver, "infer", lambda *a, **k: ac.infer(*a, **k, method="approximate"))
    bench = ac.Workbench(ac.examples.load("cooling"), {"Flow meter": "low"})
    assert shown(bench.canvas, "status")["approximate"].startswith("approximate, ±")
    assert "approximate, ±" in bench.to_svg()


def test_impossible_evidence_is_raised_and_marked(bench, shown):
    bench.evidence = {"Coolant": "hot", "Heat alarm": "quiet", "Puddle": "no"}
    with pytest.raises(ac.ImpossibleEvidence):
        _ = bench.beliefs
    marked = {name for name, read in shown(bench.canvas, "readings").items() if "conflict" in read}
    assert marked == {"Coolant", "Heat alarm"}


def test_the_front_end_can_call_only_commands(bench, shown):
    bench.canvas._handle_custom_msg({"id": "1", "command": "close"}, [])
    assert "no command 'close'" in shown(bench.canvas, "status")["notice"]["text"]


def test_beliefs_follow_an_age_and_the_present_time(bench):
    before = bench.beliefs
    bench.model.update("Fan", dynamics=ac.Lifetime(ac.Exponential(0.1), age=2))
    aged = bench.beliefs
    bench.model.now = 5
    assert before is not aged is not bench.beliefs
    np.testing.assert_allclose(bench.beliefs.values, ac.infer(bench.model).values)
