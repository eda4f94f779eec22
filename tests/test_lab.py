import json

import pytest

import anticip as ac
from anticip import cli
from anticip.cli import lab
from anticip.course.files import lessons


@pytest.fixture
def launched(tmp_path, monkeypatch):
    """The commands that would have started JupyterLab."""
    commands = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab, "_launch", lambda command: commands.append(command) or 0)
    return commands


def test_lab_copies_the_tour_once_and_passes_options_on(launched, tmp_path):
    assert cli.main(["lab", "--no-browser"]) == 0
    tour = tmp_path / "start.ipynb"
    tour.write_text(edited := tour.read_text("utf-8").replace("five", "ten"), "utf-8")
    cli.main(["lab"])
    assert tour.read_text("utf-8") == edited
    assert [command[3] for command in launched] == [str(tour)] * 2
    assert launched[0][-1] == "--no-browser"


def test_lab_opens_a_model_without_touching_a_notebook_of_that_name(launched, tmp_path):
    ac.write(ac.examples.load("car"), "bob's car.anticip.json")
    (tmp_path / "bob's car.ipynb").write_text("mine")
    cli.main(["lab", "bob's car.anticip.json"])
    assert (tmp_path / "bob's car.ipynb").read_text() == "mine"
    made = tmp_path / "bob's car-2.ipynb"
    assert launched[0][3] == str(made)
    assert (
        """Workbench("bob's car.anticip.json")"""
        in json.loads(made.read_text())["cells"][0]["source"]
    )


@pytest.mark.parametrize("name", ["missing.bif", "missing.ipynb", "model.txt"])
def test_lab_refuses_what_it_cannot_open(launched, tmp_path, capsys, name):
    assert cli.main(["lab", name]) == 1
    assert name in capsys.readouterr().err
    assert not launched
    assert not list(tmp_path.iterdir())


def test_lab_opens_a_sheet_for_import(launched, tmp_path):
    (tmp_path / "pump.csv").write_text("Failure mode,Effect\nLeak,Puddle\n")
    cli.main(["lab", "pump.csv"])
    assert "Workbench('pump.csv')" in (tmp_path / "pump.ipynb").read_text()


def test_lab_copies_the_lessons_that_are_missing_and_no_solutions(launched, tmp_path):
    cli.main(["lab"])
    first, second, *_ = copies = sorted((tmp_path / "course").iterdir())
    assert [copy.read_bytes() for copy in copies] == [path.read_bytes() for path in lessons()]
    first.write_text("my answers")
    second.unlink()
    cli.main(["lab"])
    assert first.read_text() == "my answers"
    assert second.exists()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["course", "start.ipynb"]


def test_a_teacher_gets_the_solutions_without_starting_jupyter(launched, tmp_path):
    assert cli.main(["lab", "--solutions", "--copy-only"]) == 0
    solved = sorted((tmp_path / "course-solutions").iterdir())
    assert [path.name for path in solved] == [path.name for path in lessons()]
    assert "Solution." in solved[0].read_text("utf-8")
    assert "Solution." not in (tmp_path / "course" / solved[0].name).read_text("utf-8")
    assert not launched


def test_a_file_in_the_way_of_the_course_is_kept(launched, tmp_path, capsys):
    (tmp_path / "course").write_text("mine")
    assert cli.main(["lab"]) == 1
    assert "Rename the file course" in capsys.readouterr().err
    assert (tmp_path / "course").read_text() == "mine"
