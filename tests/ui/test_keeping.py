import subprocess
import sys

import pytest

import anticip as ac
from anticip.ui import keeping

PATH = "pump.anticip.json"


def names(path=PATH):
    return list(ac.read(path).nodes)


def test_a_file_is_created_and_gets_each_edit():
    bench = ac.Workbench(PATH)
    assert ac.read(PATH).name == "pump"
    bench.model.add("seal")
    assert names() == ["seal"]
    bench.undo()
    assert names() == []
    assert ac.Workbench(PATH).session.draft is None


def test_a_large_model_is_saved_too():
    bench = ac.Workbench(PATH)
    bench.model.add("wide", [str(state) for state in range(5000)])
    bench.save()
    assert names() == ["wide"]


def test_a_broken_file_is_refused_and_left_alone(tmp_path):
    (tmp_path / PATH).write_text("{ half")
    with pytest.raises(ac.FileError):
        ac.Workbench(PATH)
    assert (tmp_path / PATH).read_text() == "{ half"


@pytest.mark.parametrize(("keep_mine", "won", "lost"), [(True, "a", "b"), (False, "b", "a")])
def test_neither_side_of_a_conflict_is_lost(keep_mine, won, lost, shown):
    mine, theirs = ac.Workbench(PATH), ac.Workbench(PATH)
    theirs.model.add("b")
    mine.model.add("a")
    assert names() == ["b"]
    assert shown(mine.canvas, "status")["fileChanged"]
    with pytest.raises(ac.FileError, match="Someone else"):
        mine.save()
    mine.canvas.resolve(keep_mine)
    assert names() == list(mine.model.nodes) == [won]
    assert [node.name for node in ac.Workbench(PATH).session.draft.snapshot.nodes] == [lost]


def test_unsaved_work_is_offered_until_it_is_restored_or_discarded():
    ac.Workbench().model.add("seal")
    assert ac.Workbench(ac.Model("another")).session.draft is None
    assert ac.Workbench().session.draft is not None
    second = ac.Workbench()
    second.canvas.settle_draft(restore=True)
    assert list(second.model.nodes) == ["seal"]
    third = ac.Workbench()
    third.canvas.settle_draft(restore=False)
    assert not third.model.nodes
    assert ac.Workbench().session.draft is None


@pytest.mark.parametrize("is_deleted", [False, True])
def test_mine_can_be_kept_over_a_file_that_cannot_be_read(is_deleted, tmp_path):
    bench = ac.Workbench(PATH)
    (tmp_path / PATH).write_text("<<<<<<< HEAD")
    bench.model.add("a")
    if is_deleted:
        (tmp_path / PATH).unlink()
    with pytest.raises(ac.FileError):
        bench.canvas.resolve(keep_mine=False)
    bench.canvas.resolve(keep_mine=True)
    assert names() == ["a"]
    kept = [path.read_text() for path in keeping.recovery_folder().iterdir()]
    assert kept == ([] if is_deleted else ["<<<<<<< HEAD"])


def test_restoring_keeps_the_file_that_it_overwrites():
    mine, theirs = ac.Workbench(PATH), ac.Workbench(PATH)
    theirs.model.add("b")
    mine.model.add("a")
    ac.Workbench(PATH).canvas.settle_draft(restore=True)
    assert names() == ["a"]
    assert [node.name for node in ac.Workbench(PATH).session.draft.snapshot.nodes] == ["b"]


def test_restoring_keeps_the_edits_made_while_it_was_on_offer():
    ac.Workbench().model.add("old")
    bench = ac.Workbench()
    bench.model.add("new")
    bench.canvas.settle_draft(restore=True)
    kept = {draft.snapshot.nodes[0].name for draft in ac.Workbench().session.keeper.drafts()}
    assert kept == {"old", "new"}


def test_a_failed_save_is_shown_and_goes_to_recovery(monkeypatch, shown):
    bench = ac.Workbench(PATH)

    def write(model, path):
        if path.name == PATH:
            raise ac.FileError("The disk is full.")
        ac.write(model, path)

    monkeypatch.setattr(keeping, "write", write)
    bench.model.add("seal")
    assert "disk is full" in shown(bench.canvas, "status")["saveFailure"]
    assert names(bench.session.keeper.recovery) == ["seal"]
    monkeypatch.setattr(keeping, "write", ac.write)
    bench.save()
    assert names() == ["seal"]


def test_save_as_overwrites_nothing_and_then_takes_the_edits(bench):
    ac.write(ac.Model(), "taken.anticip.json")
    with pytest.raises(ac.FileError, match="already exists"):
        bench.save("taken.anticip.json")
    bench.save(PATH)
    bench.model.add("hose")
    assert names()[-1] == "hose"


def test_python_exits_with_two_workbenches_open():
    script = f"""
import time
import anticip as ac
bench = ac.Workbench({PATH!r})
other = ac.Workbench(bench.model)
bench.model.add("seal")
time.sleep(0.5)
"""
    subprocess.run([sys.executable, "-c", script], timeout=60, check=True)
    assert names() == ["seal"]
