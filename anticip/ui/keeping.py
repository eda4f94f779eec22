"""Keeping every edit on disk: in the model's own file, or else in a recovery file."""

import hashlib
import os
import shutil
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from anticip.errors import AnticipError, FileError
from anticip.formats.dmatrix import write_dmatrix
from anticip.formats.files import is_sheet, read, write
from anticip.model import Model, Snapshot, Table
from anticip.saving import expanded
from anticip.ui.jobs import Job

SUFFIX = ".anticip.json"
_SAVED_AT_ONCE = 4_000  # numbers; a larger model is saved in the background
_MOST_OFFERS = 5
_DISCARDED_DAYS = 30


def recovery_folder() -> Path:
    chosen = os.environ.get("ANTICIP_RECOVERY_DIR")
    return Path(chosen) if chosen else platformdirs.user_state_path("anticip") / "recovery"


def is_native(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIX)


def _digest(path: Path) -> bytes | None:
    try:
        return hashlib.sha256(path.read_bytes()).digest()
    except FileNotFoundError:
        return None


@dataclass(frozen=True)
class Draft:
    """Unsaved work found in recovery files. Several files can hold the same model."""

    snapshot: Snapshot
    written: float
    paths: list[Path]


class Keeper:
    """Saves a model after each edit. A model has one keeper, however many workbenches show it.

    `path` is the file that it saves to, and `origin` the file that the model was read from.
    """

    def __init__(self, model: Model, origin: Path | None = None, seen: bytes | None = None) -> None:
        self.model, self.origin = model, origin
        self.path = origin if origin and is_native(origin) else None
        self.conflict = False
        """Whether someone else has changed the file, so that edits go to a recovery file."""
        self.failure = ""
        """Why the last save failed, if it did."""
        self.listeners: list[Job] = []
        self._seen = seen
        self._kept: Snapshot | None = model.snapshot()
        self._writing = threading.RLock()
        self._job = Job(self.flush, delay=0.2, daemon=False)
        self._name_recovery()
        model.derived["keeper"] = self
        model.observe(self._edited)

    @classmethod
    def of(cls, model: Model) -> "Keeper":
        with model.lock:
            return model.derived.get("keeper") or cls(model)

    @classmethod
    def open(cls, path: Path) -> "Keeper":
        """Read a model, or create its file if that is of our own format."""
        path = expanded(path).resolve()
        if is_native(path) and not path.exists():
            write(Model(path.name[: -len(SUFFIX)] or "model"), path)
        seen = _digest(path) if path.is_file() else None
        return cls(read(path), path, seen)

    @classmethod
    def awaiting(cls, sheet: Path) -> "Keeper":
        """An empty model for a sheet to be imported into. Its unsaved work goes by that sheet."""
        return cls(Model(sheet.stem), expanded(sheet).resolve())

    def _name_recovery(self) -> None:
        owner = str(self.origin or (Path.cwd(), self.model.name))
        self.key = hashlib.sha256(os.fsencode(owner)).hexdigest()[:16]
        self.recovery = self._new_recovery_path()

    def _new_recovery_path(self) -> Path:
        return recovery_folder() / f"{self.key}-{uuid.uuid4().hex[:12]}{SUFFIX}"

    def _edited(self) -> None:
        size = sum(
            20 + (node.distribution.values.size if isinstance(node.distribution, Table) else 0)
            for node in self.model.nodes.values()
        )
        if size + 20 * len(self.model.cases) <= _SAVED_AT_ONCE:
            self.flush()
        else:
            self._job.request()

    def flush(self) -> None:
        """Write now what is not written yet. A failure is kept in `failure`, not raised."""
        with self.model.lock:
            snapshot = self.model.snapshot()
            self._writing.acquire()  # under the model's lock, so that saves keep their order
        try:
            if snapshot != self._kept or self.failure:
                self._store(snapshot)
        finally:
            self._writing.release()
        for listener in self.listeners:
            listener.request()

    def _store(self, snapshot: Snapshot) -> None:
        model, failure = Model.from_snapshot(snapshot), ""
        if self.path:
            try:
                self.conflict = _digest(self.path) not in (self._seen, None)
                if not self.conflict:
                    write(model, self.path)
                    self._seen, self._kept, self.failure = _digest(self.path), snapshot, ""
                    self.recovery.unlink(missing_ok=True)
                    return
            except (AnticipError, OSError) as error:
                failure = f"{error} Your edits are in a recovery file."
        try:
            _write_recovery(model, self.recovery)
            self._kept = snapshot
        except (AnticipError, OSError) as error:
            failure = f"Your edits are not saved. {error} Save the model to another folder."
        self.failure = failure

    def save_as(self, path: Path) -> None:
        """Write a new file. If it is of our own format, later edits are saved there."""
        path = expanded(path).resolve()
        with self.model.lock, self._writing:
            if path.exists():
                raise FileError(f"{path.name} already exists. Choose another name.")
            (write_dmatrix if is_sheet(path) else write)(self.model, path)
            if is_native(path):
                self.recovery.unlink(missing_ok=True)
                self.path = self.origin = path
                self._seen, self._kept = _digest(path), self.model.snapshot()
                self.conflict, self.failure = False, ""
                self._name_recovery()

    def set_aside(self) -> None:
        """Keep the model as unsaved work, before another takes its place: undo ends with Python."""
        _write_recovery(self.model, self._new_recovery_path())

    def resolve(self, *, keep_mine: bool) -> None:
        """End a conflict. The version that loses stays in a recovery file."""
        with self.model.lock, self._writing:
            if self.path is None:
                return
            seen = _digest(self.path)
            if keep_mine:
                # Copied and not read: it may be broken, as by a merge, or gone.
                if seen is not None:
                    recovery_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
                    shutil.copyfile(self.path, self._new_recovery_path())
                self._seen, self._kept = seen, None
            else:
                theirs = read(self.path).snapshot()
                self.set_aside()
                self._seen, self._kept, self.conflict = seen, theirs, False
                self.recovery.unlink(missing_ok=True)
                self.model.restore(theirs)
            self.flush()

    def drafts(self) -> list[Draft]:
        """The unsaved work that earlier workbenches left for this model, the newest first."""
        dated = []
        for path in recovery_folder().glob(f"{self.key}-*{SUFFIX}"):
            with suppress(OSError):
                dated.append((path.stat().st_mtime, path))
        found: list[Draft] = []
        for written, path in sorted(dated, reverse=True):
            if path == self.recovery or len(found) == _MOST_OFFERS:
                continue
            try:
                snapshot = read(path).snapshot()
            except AnticipError:
                continue  # perhaps of a newer version, so it is left alone
            if twin := next((draft for draft in found if draft.snapshot == snapshot), None):
                twin.paths.append(path)
            elif snapshot.nodes:
                found.append(Draft(snapshot, written, [path]))
        return found

    def restore(self, draft: Draft) -> None:
        """Put a draft in the model's place. The file or the edits that it overwrites are kept."""
        with self.model.lock:
            self.flush()
            if self.model.nodes and (self.path or self.recovery.exists()):
                self.set_aside()
            self.model.restore(draft.snapshot)
            self.flush()

    def discard(self, draft: Draft) -> None:
        """Stop offering a draft. Its files stay for a while, in case that was a slip."""
        folder = recovery_folder() / "discarded"
        folder.mkdir(exist_ok=True)
        for path in draft.paths:
            with suppress(FileNotFoundError):
                path.replace(folder / path.name).touch()
        for path in folder.glob(f"*{SUFFIX}"):
            if time.time() - path.stat().st_mtime > _DISCARDED_DAYS * 86_400:
                path.unlink(missing_ok=True)


def _write_recovery(model: Model, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    write(model, path)
