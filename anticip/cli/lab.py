"""`anticip lab`: open a model, or the tour and the course, in JupyterLab."""

import argparse
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import nbformat

from anticip.course.files import copy_course, create, notebooks
from anticip.errors import FileError, amount
from anticip.formats.files import is_sheet, read
from anticip.saving import expanded
from anticip.tables import read_sheets
from anticip.ui.keeping import is_native

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def _mentions(notebook: Path, code: str) -> bool:
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        return any(code in "".join(cell["source"]) for cell in cells)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _settle(folder: Path, stem: str, text: str, mark: str) -> Path:
    """The notebook that an earlier run made, known by the code `mark`, or else a new one."""
    for number in itertools.count(1):
        path = folder / (f"{stem}.ipynb" if number == 1 else f"{stem}-{number}.ipynb")
        if create(path, text) or _mentions(path, mark):
            break
    return path


def notebook_for(model: Path | None, folder: Path) -> Path:
    """A notebook in `folder` that opens the model, or the tour. No file is ever overwritten."""
    if model is None:
        tour = (notebooks() / "start.ipynb").read_text("utf-8")
        return _settle(folder, "start", tour, "import anticip")
    model = folder / expanded(model)
    if model.suffix == ".ipynb":
        if not model.is_file():
            raise FileError(f"There is no notebook {model}. Check the name.")
        return model
    if model.exists() or not is_native(model) or not model.parent.is_dir():
        # A bad file is better refused here than in the browser.
        (read_sheets if is_sheet(model) else read)(model)
    path = model.relative_to(folder) if model.is_relative_to(folder) else model
    call = f"ac.Workbench({path.as_posix()!r})"
    cell = nbformat.v4.new_code_cell(f"import anticip as ac\n\nworkbench = {call}\nworkbench")  # type: ignore[no-untyped-call]
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": _KERNEL})  # type: ignore[no-untyped-call]
    return _settle(
        folder, model.stem.removesuffix(".anticip"), json.dumps(notebook, indent=1), call
    )


def _launch(command: list[str]) -> int:
    if os.name == "posix":
        os.execv(command[0], command)  # so that Ctrl+C and signals reach JupyterLab itself
    return subprocess.call(command)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Open a notebook in JupyterLab, making it in this folder if need be. With no model, "
        "that is the tour, and the lessons are copied to course/. No file is overwritten."
    )
    parser.epilog = "Other options, such as --port=8890 or --no-browser, are passed to JupyterLab."
    parser.add_argument(
        "model", nargs="?", type=Path, help="a model's file, old or new, or a notebook"
    )
    parser.add_argument(
        "--solutions",
        action="store_true",
        help="also write the solved lessons to course-solutions/",
    )
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    parser.set_defaults(others=[])


def _copy(folder: str, *, solved: bool) -> None:
    if made := copy_course(Path.cwd() / folder, solved=solved):
        print(f"Copied {amount(len(made), 'lesson')} to {folder}{os.sep}.")


def run(options: argparse.Namespace) -> int:
    notebook, others = notebook_for(options.model, Path.cwd()), options.others
    if options.model is None:
        _copy("course", solved=False)
    if options.solutions:
        _copy("course-solutions", solved=True)
    if options.copy_only:
        print(f"{notebook.name} is ready.")
        return 0
    print(f"Opening {notebook.name}. Run its cells with Shift+Enter.", flush=True)
    root = Path.cwd() if notebook.is_relative_to(Path.cwd()) else notebook.parent
    command = [sys.executable, "-m", "jupyterlab", str(notebook)]
    if not any("root_dir" in other or "notebook-dir" in other for other in others):
        # The second makes the address that JupyterLab prints lead to the notebook too.
        page = quote(notebook.relative_to(root).as_posix())
        command += [f"--ServerApp.root_dir={root}", f"--LabApp.default_url=/lab/tree/{page}"]
    return _launch([*command, *others])
