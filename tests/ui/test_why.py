"""The Why panel and the Circuit sheet, without a browser."""

import json

import pytest

import anticip as ac
from anticip.ui.grids import cell_of, grid_of


def told(panel):
    panel.wait()
    assert json.loads(panel.progress)["error"] == ""
    return json.loads(panel.result)


def test_it_explains_the_selection_or_else_the_top_fault(bench, click):
    bench.evidence = {"Puddle": "yes"}
    why = bench.show("Why")
    found = told(why)
    assert found["target"]["title"] == "Seal"
    assert [(row["label"], row["text"]) for row in found["impact"]["rows"]] == [
        ("Puddle: yes", "×70.3")
    ]
    click(why, "show_node", name="Flow")
    told(why)
    click(why, "choose_state", state="none")
    belief = ac.infer(bench.model, {"Puddle": "yes"}).of("Flow")[2]
    assert told(why)["impact"]["belief"] == f"{belief:.1%}"
    click(why, "show_node", name="Puddle")
    assert told(why)["target"]["title"] == "Seal"


def test_a_change_is_applied_and_undone(bench, click):
    bench.evidence = {"Puddle": "yes"}
    why, before = bench.show("Why"), bench.model.table("Seal")
    told(why)
    assert "0 to 100" in click(why, "bring_to", text="most")
    click(why, "bring_to", text="1 %")
    assert told(why)["tuning"]["rows"][0]["label"] == "P(Seal=leaking)"
    assert click(why, "apply", rank=0) == ""
    found = told(why)
    assert (found["target"]["title"], found["impact"]["belief"]) == ("Seal", "1.0%")
    click(why, "undo")
    assert bench.model.table("Seal") == pytest.approx(before)


def test_each_bar_of_the_tornado_leads_to_its_number(bench, click):
    bench.evidence = {"Puddle": "yes", "Flow meter": "low"}
    why = bench.show("Why")
    for row in told(why)["tornado"]["rows"]:
        line, column = cell_of(bench.model, **row["place"])
        grid = grid_of(bench.model, row["place"]["name"])
        assert grid.values[line][column] == pytest.approx(float(row["value"]))
    click(why, "show_parameter", **row["place"])
    assert bench.session.selection[0] == row["place"]["name"] != "Seal"
    assert told(bench.show("Why"))["target"]["title"] == "Seal"


def test_d_separation_is_marked(bench, click):
    bench.evidence = {"Flow": "low", "Heat alarm": "ringing"}
    why = bench.show("Why")
    click(why, "show_node", name="Seal")
    click(why, "show_separation", shown=True)
    told(why)
    marks = {mark.look: set(mark.names) for mark in bench.session.marks[why]}
    assert (marks["green"], marks["blue"]) == ({"Flow"}, {"Bearing", "Vibration", "Puddle"})


def test_impossible_findings_get_a_suspect(bench):
    bench.evidence = {"Coolant": "hot", "Heat alarm": "quiet"}
    assert told(bench.show("Why"))["conflict"]["impossible"]


def test_the_circuit_follows_the_selection(bench):
    sheet = bench.show("Circuit")
    assert "Fan=ok" in told(sheet)["svg"]
    bench.session.select(["Puddle"])
    assert "Fan=ok" not in told(sheet)["svg"]
