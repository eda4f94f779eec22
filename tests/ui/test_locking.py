from pathlib import Path

import pytest

import anticip as ac

FILE = Path("handout.anticip.json")


@pytest.fixture
def locked():
    ac.write(ac.examples.load("cooling"), FILE)
    ac.write(ac.examples.load("car"), "other.anticip.json")
    workbench = ac.Workbench(FILE, locked=True)
    yield workbench
    workbench.close()


def test_no_click_edits_the_model_or_a_file(locked, click, tmp_path):
    canvas, inspector, before = locked.canvas, locked.inspector, locked.model.snapshot()
    files = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    locked.timeline.cursor = 3
    for panel, command, keywords in [
        (canvas, "add", {"x": 0, "y": 0}),
        (canvas, "move", {"corners": {"Fan": (900, 0)}}),
        (canvas, "connect", {"parent": "Fan", "child": "Puddle"}),
        (canvas, "remove", {"names": ["Fan"]}),
        (canvas, "rename", {"name": "Fan", "title": "Blower"}),
        (canvas, "save_as", {"path": "copy"}),
        (canvas, "resolve", {"keep_mine": True}),
        (canvas, "settle_draft", {"restore": True}),
        (inspector, "enter", {"name": "Fan", "row": 0, "column": 0, "text": "0.5\t0.5"}),
        (inspector, "describe", {"keywords": {"notes": "mine"}}),
        (inspector, "attach", {"name": "Fan", "kind": "Lifetime"}),
        (inspector, "set_figure", {"name": "Fan", "part": "costs", "key": "fix", "text": "1"}),
        (locked.matrix, "enter", {"faults": ["Fan"], "tests": ["Puddle"], "text": "X"}),
        (locked.monitors, "add", {"name": "hot", "text": "T > 1"}),
        (locked.timeline, "make_now", {}),
        (locked.wizard, "browse", {"path": "other.anticip.json"}),
        (locked.wizard, "begin_upload", {"name": "other.anticip.json", "size": 10}),
    ]:
        assert "is locked" in click(panel, command, **keywords), command
        assert locked.model.snapshot() == locked.session.moment.snapshot == before
    assert not locked.session.can_undo
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == files


def test_findings_are_given_and_undone_but_an_edit_from_python_stays(locked, click):
    locked.model.update("Fan", notes="The teacher's.")
    assert not click(locked.canvas, "clamp", name="Puddle", state="yes")
    assert locked.evidence == {"Puddle": "yes"}
    assert not click(locked.canvas, "undo")
    assert "is locked" in click(locked.canvas, "undo")
    assert (dict(locked.evidence), ac.read(FILE).nodes["Fan"].notes) == ({}, "The teacher's.")
    assert not click(locked.canvas, "redo")
    assert locked.evidence == {"Puddle": "yes"}


def test_a_locked_file_opens_locked_unless_its_teacher_says_otherwise(click):
    model = ac.examples.load("cooling")
    model.describe(locked=True)
    ac.write(model, FILE)
    student, teacher = ac.Workbench(FILE), ac.Workbench(FILE, locked=False)
    assert "is locked" in click(student.inspector, "describe", keywords={"locked": False})
    assert not click(teacher.canvas, "remove", names=["Fan"])
    assert ac.read(FILE).locked
