import threading

import pytest

import anticip as ac
from anticip.ui.marks import Mark
from anticip.ui.slow import SlowPanel


class Chance(SlowPanel):
    def __init__(self, session):
        self.runs, self.started, self.may_go_on = 0, threading.Event(), threading.Event()
        self.may_go_on.set()
        super().__init__(session)

    def work(self, question):
        self.runs += 1
        self.started.set()
        assert self.may_go_on.wait(60)
        return float(ac.infer(question.model, question.evidence)["Fan"][1])


@pytest.fixture
def chance(bench):
    bench.add_panel("Chance", Chance(bench.session))
    panel = bench.show("Chance")
    panel.wait()
    return panel


def test_a_panel_is_made_when_it_is_first_shown(bench, shown):
    assert shown(bench._desk, "rail")["tabs"] == [
        "Inspector",
        "Diagnose",
        "Why",
        "Cases",
        "Monitors",
        "Check",
        "Export",
    ]
    assert bench._desk.places["Why"].widget is None
    assert bench.show("Why") is bench.show("Why")
    with pytest.raises(ac.AnticipError, match="Did you mean 'Why'"):
        bench.show("why")


def test_a_model_with_dynamics_opens_with_its_timeline():
    bench = ac.Workbench(ac.examples.load("aged car"))
    assert len(bench.children) == 2
    bench.close()


def test_one_sheet_at_a_time_covers_the_canvas(bench):
    matrix, circuit = bench.show("D-matrix"), bench.show("Circuit")
    assert (matrix.is_visible, circuit.is_visible, bench.canvas.covered) == (False, True, True)
    bench.show("Network")
    assert (circuit.is_visible, bench.canvas.covered) == (False, False)


def test_slow_work_is_done_only_in_view_and_only_when_needed(bench, chance):
    runs = chance.runs
    bench.canvas.move({"Fan": (900, 0)})
    bench.select("Fan")
    chance.wait()
    bench.show("Inspector")
    bench.evidence["Coolant"] = "hot"
    chance.wait()
    assert chance.runs == runs
    assert bench.show("Chance").wait() == pytest.approx(float(bench.beliefs["Fan"][1]))


def test_slow_work_holds_up_no_edit_and_the_newest_answer_arrives(bench, chance, shown):
    chance.may_go_on.clear()
    chance.started.clear()
    bench.evidence["Coolant"] = "hot"
    assert chance.started.wait(60)
    bench.model.update("Fan", table=[0.5, 0.5])
    assert shown(chance, "progress")["busy"]
    chance.may_go_on.set()
    assert chance.wait() == pytest.approx(float(bench.beliefs["Fan"][1]))
    assert shown(chance, "progress") == {"busy": False, "news": None, "stopped": False, "error": ""}


def test_an_error_shows_in_place_and_a_conflict_is_not_told_twice(bench, chance, shown):
    bench.evidence = {"Coolant": "hot", "Heat alarm": "quiet"}
    assert chance.wait() is None
    assert "cannot hold" in shown(bench.canvas, "status")["problem"]
    assert "findings conflict" in shown(chance, "progress")["error"]
    bench.evidence = {}
    bench.model.remove("Fan")
    chance.wait()
    assert "no node 'Fan'" in shown(chance, "progress")["error"]


def test_marks_show_while_their_panel_does(bench, chance, shown):
    chance.mark(Mark("cut off", ["Fan"], "dim"), Mark("none", [], "blue"))
    assert shown(bench.canvas, "marks") == {"legend": [["cut off", "dim"]], "looks": {"Fan": "dim"}}
    bench.show("Inspector")
    assert shown(bench.canvas, "marks") == {"legend": [], "looks": {}}


@pytest.mark.parametrize(
    ("name", "given", "state", "labels", "column"),
    [
        ("Coolant", "leak", None, ["leak", "no cause"], 0),
        ("Coolant", {"Fan": "stalled"}, "hot", ["Fan", "stalled"], 0),
        ("Flow", {"Seal": "leaking"}, "none", ["Seal", "leaking"], 2),
        ("Flow meter", {"Flow": "none"}, "low", ["none"], 1),
    ],
)
def test_a_parameter_is_found_in_the_inspector(
    bench, chance, shown, name, given, state, labels, column
):
    chance.show_parameter(name, given, state)
    node, row, at, _ = shown(bench.inspector, "cursor")
    assert (node, shown(bench.inspector, "grid")["rows"][row]["labels"], at) == (
        name,
        labels,
        column,
    )


def test_notes_reach_a_node_that_was_renamed_meanwhile(bench, shown, click):
    bench.select("Fan")
    key = shown(bench.inspector, "subject")["key"]
    bench.model.rename("Fan", "Blower")
    bench.model.rename("Blower", "Impeller")
    assert shown(bench.inspector, "subject")["key"] == key  # so the field stays as it is
    assert not click(bench.inspector, "update", names=["Fan"], keywords={"notes": "typed"})
    assert bench.model.nodes["Impeller"].notes == "typed"
