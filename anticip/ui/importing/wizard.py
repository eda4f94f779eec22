"""The panel that leads from a file to a model."""

import base64
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import traitlets

from anticip.errors import FileError
from anticip.formats.fmea.preview import Kind
from anticip.model import Model, Remark, Report
from anticip.model.merging import merge
from anticip.saving import expanded
from anticip.ui import picture, uploads
from anticip.ui.importing import form
from anticip.ui.importing.recipe import SUFFIXES, Reader, Recipe, check_readable
from anticip.ui.importing.sources import remember
from anticip.ui.notices import Notice
from anticip.ui.panel import command, file_command, json_trait
from anticip.ui.scene import FOLD_ABOVE, compose, opening_view
from anticip.ui.session import Session
from anticip.ui.solver import Moment

_MOST_DRAWN, _MOST_LISTED = 150, 300


class Wizard(uploads.Receiver):
    """Previews a file, takes corrections, and imports it as one step to undo."""

    view = traitlets.Unicode("wizard").tag(sync=True)
    state = json_trait()
    trial = json_trait()

    def __init__(
        self, session: Session, on_import: Callable[[Reader], None] = lambda _: None
    ) -> None:
        self._on_import = on_import
        self._folder_shown: dict[str, Any] | None = None  # None while the wizard is closed
        self._recipe: Recipe | None = None
        self._home = Path()  # where Python code will find the file
        self._shown: tuple[object, object] = (None, None)
        super().__init__(session)

    def refresh(self) -> None:
        session, is_open = self.session, self._folder_shown is not None
        error = session.notice and session.notice.kind == "error" and session.notice.text
        state = {
            "folder": self._folder_shown,
            "suffixes": SUFFIXES,
            "error": error or "",
            "present": len(session.model.nodes),
            "hasDraft": is_open and session.draft is not None,
        }
        self.show(state=state if is_open else None)
        shown = self._recipe, self._recipe and session.moment.snapshot
        if any(a is not b for a, b in zip(shown, self._shown, strict=True)):
            self._shown = shown
            self.show(trial=self._recipe and self._describe(self._recipe))

    def _describe(self, recipe: Recipe) -> dict[str, Any]:
        trial, model = recipe.trial, recipe.trial.model
        main, more = form.options(recipe)
        return {
            "file": recipe.path.name,
            "reader": trial.reader,
            "options": main,
            "more": more,
            "sheet": trial.sheet and form.sheet_of(trial.sheet),
            "problem": trial.problem and form.question_of(recipe, trial.problem),
            "outcome": model and form.outcome_of(model, self.session.model),
            "report": model and model.report,
            "picture": _picture(model) if model and not trial.sheet else "",
            "call": recipe.code(self._home),
        }

    @file_command
    def browse(self, path: str = ".") -> None:
        """Open the wizard on a file or a folder of the machine that runs Python."""
        place = expanded(path.strip() or ".")
        if self._folder_shown is None:
            self._folder_shown = _listing(Path())
        if place.is_dir():
            self._folder_shown, self._recipe = _listing(place), None
        elif place.is_file():
            self._start(place, place)
        else:
            raise FileError(f"There is no file {place}. Paths start from {Path.cwd()}.")
        self.session.changed()

    @file_command
    def begin_upload(self, name: str, size: int) -> str:
        if self._folder_shown is None:
            self.browse()
        check_readable(name)
        ticket = super().begin_upload(name, size)
        self._recipe = None  # only now, so that a refused file costs no corrections
        return ticket

    @command
    def open_upload(self, ticket: str) -> None:
        file = self.uploaded(ticket)
        self._start(file, uploads.home_for(file))

    def _start(self, path: Path, home: Path) -> None:
        check_readable(path.name)
        self._recipe, self._home = Recipe(path), home
        trial = self._recipe.trial
        if (
            trial.reader == "read_fault_tree"
            and trial.model
            and len(trial.model.nodes) > FOLD_ABOVE
        ):
            self._recipe = self._recipe.stating("branches", True)

    @property
    def recipe(self) -> Recipe:
        if self._recipe is None:
            raise FileError("No file is open for import. Choose one.")
        return self._recipe

    @command
    def read_as(self, kind: Kind) -> None:
        self._recipe = self.recipe.read_as(kind)

    @command
    def enter(self, keyword: str, text: str) -> None:
        self._recipe = form.entered(self.recipe, keyword, text)

    @command
    def assign(self, column: int, field: str) -> None:
        self._recipe = self.recipe.assigning(column, field)

    @command
    def rescale(self, rating: str, step: str, text: str) -> None:
        self._recipe = form.rescaled(self.recipe, rating, step, text)

    @file_command
    def finish(self, merging: bool = False) -> None:
        """Put the import in the present model's place, or merge the two by name."""
        with self.session.lock:
            self._finish(merging)

    def _finish(self, merging: bool) -> None:
        session, model = self.session, self.session.model
        recipe, imported = self._kept()
        code = "model = " + recipe.code(recipe.path)
        if merging:
            code = f"model = ac.merge(model, {recipe.code(recipe.path)})"
            imported = merge(model, imported)
        elif model.nodes:
            session.keeper.set_aside()
        snapshot = imported.snapshot()
        report = snapshot.report or Report(recipe.path.name)
        remarks = (*report.remarks, Remark("summary", code, "In Python"))
        with session.step():
            if not merging:
                session.set_findings(dict.fromkeys(session.moment.findings))
                session.select([])
            model.restore(replace(snapshot, report=replace(report, remarks=remarks)))
        remember(model, recipe)
        self.cancel()
        self._on_import(recipe.trial.reader)

    def _kept(self) -> tuple[Recipe, Model]:
        """The recipe and its model, once an upload lies where the Python call looks for it."""
        recipe = self.recipe
        if recipe.trial.model is not None and recipe.path != self._home:
            try:
                recipe = replace(recipe, path=uploads.keep(recipe.path))
            except FileError as error:
                self.session.notice = Notice("info", f"The file is imported. {error}")
        if recipe.trial.model is None:
            raise recipe.trial.problem or AssertionError
        return recipe, recipe.trial.model

    @file_command
    def restore_draft(self) -> None:
        self.session.settle_draft(restore=True)
        self.cancel()

    @command
    def cancel(self) -> None:
        self._folder_shown = self._recipe = None
        self.session.changed()


def _picture(model: Model) -> str:
    nodes = model.snapshot().nodes
    if len(nodes) > _MOST_DRAWN:
        return ""
    svg = picture.draw(compose(nodes, opening_view(nodes)), Moment(model.snapshot()), None)
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _listing(folder: Path) -> dict[str, Any]:
    """A folder's folders, and the files in it that can be imported."""
    folder = Path(os.path.normpath(folder))
    try:
        with os.scandir(folder) as entries:
            found = sorted(
                (not each.is_dir(), each.name.casefold(), each.name)
                for each in entries
                if each.name.isprintable()
                and not each.name.startswith((".", "~$", "__"))
                and (each.is_dir() or each.name.lower().endswith(SUFFIXES))
            )
    except OSError as error:
        raise FileError(f"Cannot list {folder}: {error.strerror}. Choose another.") from None
    listed = [(False, "", ".."), *found[:_MOST_LISTED]]
    return {
        "path": str(folder),
        "entries": [(name, str(folder / name), is_file) for is_file, _, name in listed],
        "unlisted": len(found[_MOST_LISTED:]),
    }
