"""The lessons as files: finding them, filling in their solutions, and copying them out."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from anticip.errors import FileError

_SOLUTION = re.compile(r"^## (\S+)\n+(.*?)\n+```python\n(.*?)\n```", re.DOTALL | re.MULTILINE)


class Solution(NamedTuple):
    why: str
    code: str


def notebooks() -> Path:
    """The folder of notebooks: in the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "notebooks"
    return installed if installed.exists() else package.parent / "notebooks"


def lessons() -> list[Path]:
    return sorted((notebooks() / "course").glob("*.ipynb"))


def solutions(lesson: Path) -> dict[str, Solution]:
    """A lesson's solutions, by exercise. Each stands in for the cell that `exercise_of` names."""
    text = (notebooks() / "solutions" / f"{lesson.stem}.md").read_text("utf-8")
    return {name: Solution(why, code) for name, why, code in _SOLUTION.findall(text)}


def exercise_of(cell: dict[str, Any]) -> str | None:
    exercise: str | None = cell["metadata"].get("exercise")
    return exercise


def _solved(lesson: Path) -> str:
    notebook, known, cells = json.loads(lesson.read_bytes()), solutions(lesson), []
    for cell in notebook["cells"]:
        if name := exercise_of(cell):
            why, code = known[name]
            note = {"cell_type": "markdown", "id": f"{cell['id']}-why", "metadata": {}}
            cells += [note | {"source": f"*Solution.* {why}"}, cell | {"source": code}]
        else:
            cells.append(cell)
    return json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False) + "\n"


def create(path: Path, text: str) -> bool:
    """Write a file, unless something has that name already. Returns whether it did."""
    try:
        if not path.parent.exists():
            path.parent.mkdir()
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        if isinstance(error, FileExistsError) and path.parent.is_dir():
            return False
        remedy = "Start from a folder of your own"
        if path.parent.is_file():
            remedy = f"Rename the file {path.parent.name}, or start from another folder"
        raise FileError(f"Cannot create {path}: {error.strerror}. {remedy}.") from None
    return True


def copy_course(folder: Path, *, solved: bool = False) -> list[Path]:
    """Copy the lessons that a folder lacks into it, and return those."""
    return [
        folder / lesson.name
        for lesson in lessons()
        if create(folder / lesson.name, _solved(lesson) if solved else lesson.read_text("utf-8"))
    ]
