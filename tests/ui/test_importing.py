from pathlib import Path

import pandas as pd
import pytest

import anticip as ac
from anticip.tables import table_bytes

FMEA = """Item,Failure mode,Cause,Effect,Severity,Occurrence,D,Remarks
Pump,Seal leaks,Worn shaft seal,Puddle,7,B,3,a
Pump,Impeller worn,Sand,Low flow,5,C,4,b
Valve,Stuck,Shaft seal worn,Low flow,9,A,2,c
"""
MATRIX = "Fault,Hot,Loud\nSand,X,\nFan,X,0.6\n"


def write(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def repeated(code, model=None):
    """What the wizard's code makes, when a user runs it."""
    names = {"ac": ac, "model": model}
    exec(code, names)  # noqa: S102
    return names["model"]


def code_of(model):
    return model.report.remarks[-1].text


@pytest.fixture
def opened():
    benches = []

    def open_(source=None):
        benches.append(ac.Workbench(source))
        return benches[-1]

    yield open_
    for each in benches:
        each.close()


def test_a_sheet_opens_in_the_wizard_which_asks_for_the_scale(opened, shown):
    bench = opened(write('it\'s "a" pump.csv', FMEA))
    wizard = bench.wizard
    problem = shown(wizard, "trial")["problem"]
    assert problem["answers"] == ["A-E", "E-A"]
    assert "occurrence=" not in problem["text"]
    with pytest.raises(ac.AnticipError, match="not on the 1-10 scale"):
        wizard.finish()
    wizard.enter("occurrence", "A-E")
    wizard.rescale("occurrence", "C", "1/4")
    with pytest.raises(ac.AnticipError, match="must be a probability"):
        wizard.rescale("occurrence", "B", "3")
    wizard.assign(7, "symptom")
    wizard.assign(6, "")
    wizard.finish()
    assert bench.model.table("Sand")[1] == 0.25
    assert bench.model.nodes["b"].role == "test"
    assert "detection" not in bench.model.nodes["Stuck"].ratings
    assert repeated(code_of(bench.model)).snapshot().nodes == bench.model.snapshot().nodes
    assert shown(wizard, "state") is None
    bench.undo()
    assert not bench.model.nodes


def test_sheets_are_chosen_and_an_ambiguous_matrix_is_asked_about(opened, shown):
    with pd.ExcelWriter("two.xlsx") as book:
        for name in ("One", "Two"):
            frame = pd.DataFrame({"a": [1, 0], "b": [1, 1]}, index=[f"{name} x", f"{name} y"])
            frame.to_excel(book, sheet_name=name)
    bench = opened("two.xlsx")
    for keyword, answers in (("sheet", ["One", "Two"]), ("faults_in", ["rows", "columns"])):
        bench.session.changed()
        assert shown(bench.wizard, "trial")["problem"]["answers"] == answers
        bench.wizard.enter(keyword, answers[1])
    bench.wizard.finish()
    assert bench.model.nodes["Two y"].parents == ("b",)
    assert (
        code_of(bench.model)
        == 'model = ac.read_dmatrix("two.xlsx", sheet="Two", faults_in="columns")'
    )


def test_an_upload_is_merged_as_one_step_and_its_code_repeats_it(opened):
    before = ac.read_fmea(write("pump.csv", FMEA), occurrence="A-E")
    bench = opened(before.copy())
    bench.evidence["Puddle"] = "failed"
    data = table_bytes(ac.to_dmatrix(ac.read_dmatrix(write("m.csv", MATRIX))), ".xlsx")
    ticket = bench.wizard.begin_upload("m.xlsx", len(data))
    bench.wizard.continue_upload(ticket, 0, [memoryview(data)])
    bench.wizard.open_upload(ticket)
    bench.wizard.finish(merging=True)
    assert bench.model.nodes["Hot"].parents == ("Sand", "Fan")
    assert dict(bench.evidence) == {"Puddle": "failed"}
    assert repeated(code_of(bench.model), before).snapshot().nodes == bench.model.snapshot().nodes
    bench.undo()
    assert bench.model.snapshot() == before.snapshot()


def test_a_replaced_model_is_offered_as_unsaved_work(opened):
    bench = opened("mine.anticip.json")
    bench.model.add("precious")
    bench.wizard.browse(write("m.csv", MATRIX))
    bench.wizard.finish()
    assert "precious" not in bench.model.nodes
    draft = opened("mine.anticip.json").session.draft
    assert [node.name for node in draft.snapshot.nodes] == ["precious"]


def test_bad_files_are_named(opened, shown):
    wizard = opened().wizard
    with pytest.raises(ac.AnticipError, match=r"Cannot import a\.pdf"):
        wizard.begin_upload("a.pdf", 10)
    with pytest.raises(ac.AnticipError, match=r"no file absent\.xlsx"):
        wizard.browse("absent.xlsx")
    wizard.browse(write("broken.xml", "<opsa-mef>\n<oops"))
    assert "broken.xml, line 2" in shown(wizard, "trial")["problem"]["text"]


def test_a_large_fault_tree_opens_as_an_outline(opened, shown):
    def gate(name, inputs):
        return f'<define-gate name="{name}"><or>{inputs}</or></define-gate>'

    gates = gate("top", "".join(f'<gate name="g{g}"/>' for g in range(10)))
    for g in range(10):
        gates += gate(f"g{g}", "".join(f'<basic-event name="e{g}_{e}"/>' for e in range(5)))
        for e in range(5):
            gates += (
                f'<define-basic-event name="e{g}_{e}"><float value="0.01"/></define-basic-event>'
            )
    bench = opened()
    tree = f'<opsa-mef><define-fault-tree name="t">{gates}</define-fault-tree></opsa-mef>'
    bench.wizard.browse(write("tree.xml", tree))
    bench.wizard.finish()
    assert bench.model.nodes["e3_1"].group == ("g3",)
    assert len(shown(bench.canvas, "scene")["drawing"]["cards"]) == 11
    assert repeated(code_of(bench.model)).snapshot().nodes == bench.model.snapshot().nodes


@pytest.fixture
def pump(opened):
    return opened(ac.read_fmea(write("pump.csv", FMEA), occurrence="A-E"))


def test_risk_follows_the_evidence_and_the_severity(pump, shown):
    risk = pump.show("Risk")
    pump.evidence["Puddle"] = "failed"
    rows = shown(risk, "table")["rows"]
    expected = ac.rank_risk(pump.model, {"Puddle": "failed"})
    assert [row[0][0] for row in rows] == list(expected.index)
    assert [row[2] for row in rows] == pytest.approx(list(expected.risk))
    pump.inspector.set_figure("Stuck", "node", "severity", "1e9")
    assert shown(risk, "table")["rows"][0][0][0] == "Stuck"


def test_figures_are_edited_and_the_source_row_is_found(pump):
    for part, key, text in [("ratings", "occurrence", "2"), ("ratings", "severity", "4")]:
        pump.inspector.set_figure("Stuck", part, key, text)
    pump.inspector.set_figure("Stuck", "costs", "fix", "12,5")
    node = pump.model.nodes["Stuck"]
    assert (node.severity, node.ratings["rpn"], node.costs.fix) == (4, 16, 12.5)
    assert pump.inspector.source_row("Stuck")[:2] == [("Item", "Valve"), ("Failure mode", "Stuck")]
    Path("pump.csv").unlink()
    with pytest.raises(ac.AnticipError, match=r"Cannot find pump\.csv"):
        pump.inspector.source_row("Stuck")


def test_the_matrix_is_edited_and_saved(opened, shown):
    bench = opened(ac.read_dmatrix(write("m.csv", MATRIX)))
    matrix = bench.matrix
    matrix.cover()
    matrix.add("fault", "Belt")
    matrix.add("test", "=Smell")
    matrix.enter(["Fan", "Belt"], ["Loud", "=Smell"], "\t1\r\n25%\t100%\r\n")
    links = [[0, 0, "X"], [1, 0, "X"], [2, 1, "0.25"], [1, 2, "X"], [2, 2, "100%"]]
    assert shown(matrix, "grid")["links"] == links
    with pytest.raises(ac.AnticipError, match="Fan, Hot: a cell is X"):
        matrix.enter(["Sand", "Fan"], ["Hot"], "\n7")
    assert shown(matrix, "grid")["links"] == links
    matrix.cycle("Hot")
    assert dict(bench.evidence) == {"Hot": "fail"}
    matrix.save_as("saved.xlsx")
    again = ac.infer(ac.read_dmatrix("saved.xlsx"), {"Hot": "fail"})
    for name in bench.model.nodes:
        assert again[name].values == pytest.approx(bench.beliefs[name].values)
    with pytest.raises(ac.AnticipError, match="already exists"):
        matrix.save_as("m.csv")
    bench.model.add("Noise", role="effect")
    bench.select("Noise")  # which has no line, so the drawing comes back
    assert shown(matrix, "grid") is None
    assert len(shown(bench.canvas, "scene")["drawing"]["cards"]) == 7
