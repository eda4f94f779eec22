"""Every notebook runs as a student gets it, and then every solution passes."""

import json
import re

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

import anticip as ac
from anticip.course.files import copy_course, exercise_of, lessons, notebooks, solutions
from anticip.course.lessons import EXERCISES

# One kernel serves them all, since starting it and JAX takes longer than a lesson.
NOTEBOOKS = [notebooks() / "start.ipynb", *lessons()]

# A workbench shows its errors in the page, where no exception would tell of them.
TROUBLE = """
import gc
from anticip.ui.session import Session
for session in [each for each in gc.get_objects() if type(each) is Session]:
    assert session.wait(60)
    assert session.notice is None or session.notice.kind != "error", session.notice
    assert session.answer.error is None or not session.model.nodes, session.answer.error
"""


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    home = tmp_path_factory.mktemp("kernel")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "ANTICIP_RECOVERY_DIR"):
            patch.setenv(name, str(home / name))
        manager, client = start_new_kernel(startup_timeout=120, cwd=str(home))
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run(kernel, code):
    """Run a cell, which must neither raise nor warn, and return its result as text."""
    messages = []
    reply = kernel.execute_interactive(code, output_hook=messages.append, timeout=300)["content"]
    assert reply["status"] == "ok", "\n".join([code, *reply["traceback"]])
    contents = [message["content"] for message in messages]
    assert [each["text"] for each in contents if each.get("name") == "stderr"] == []
    results = [m["content"] for m in messages if m["msg_type"] == "execute_result"]
    return "".join(result["data"]["text/plain"] for result in results)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_unanswered_and_its_solutions_pass(kernel, path, tmp_path):
    run(kernel, f"%reset -f\n__import__('os').chdir({str(tmp_path)!r})")
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    for cell in cells:
        shown = run(kernel, cell.source)
        if name := exercise_of(cell):
            assert shown.startswith(f"Exercise {name}: No answer yet.")
    if path in lessons():
        known = solutions(path)
        assert shown == f"0 of {len(known)} exercises passed."
        for name, solution in known.items():
            assert run(kernel, solution.code).startswith(f"Exercise {name}: Right.")
        assert run(kernel, cells[-1].source) == f"{len(known)} of {len(known)} exercises passed."
    run(kernel, TROUBLE)


def test_each_exercise_has_one_cell_and_one_solution():
    cells = [cell for path in lessons() for cell in nbformat.read(path, 4).cells]
    assert list(filter(None, map(exercise_of, cells))) == list(EXERCISES)
    assert [name for path in lessons() for name in solutions(path)] == list(EXERCISES)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_valid_and_has_no_outputs_or_broken_links(path):
    notebook = json.loads(path.read_bytes())
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook["cells"])
    for link in re.findall(r"\]\(([\w./-]+)\)", path.read_text("utf-8")):
        assert (path.parent / link).exists()


def test_a_solved_lesson_is_the_lesson_with_its_solutions_filled_in(tmp_path):
    for lesson, copy in zip(lessons(), copy_course(tmp_path, solved=True), strict=True):
        plain, solved = (nbformat.read(path, 4) for path in (lesson, copy))
        nbformat.validate(solved)
        answers = {name: solution.code for name, solution in solutions(lesson).items()}
        kept = [cell.source for cell in solved.cells if not cell.source.startswith("*Solution.*")]
        assert kept == [answers.get(exercise_of(cell), cell.source) for cell in plain.cells]


def test_what_the_lessons_say_of_seeded_data_still_holds():
    records = ac.sample(ac.examples.load("cooling"), 2000, seed=0)
    assert set(records["Bearing"].head(3)) == {"ok"}
    accuracy = ac.evaluate_recall(ac.examples.load("drilling")).accuracy
    assert accuracy["fused"] <= accuracy["network"]
    flight = ac.examples.signals("powertrain", "bearing first")
    starts = ac.replay(ac.examples.load("powertrain"), flight).events().set_index("monitor").start
    assert (starts["current_high"], starts["motor_hot"]) == (730, 1010)
