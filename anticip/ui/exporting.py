"""The tab that hands over the results, and the model: to other tools, as Python or as C."""

import base64
import io
import tempfile
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import traitlets

from anticip.errors import AnticipError, AnticipWarning
from anticip.formats.files import write
from anticip.ui.canvas import Canvas
from anticip.ui.panel import Panel, command, json_trait
from anticip.ui.uploads import plain_name


def download(name: str, content: bytes, notes: str = "") -> tuple[str, str, str]:
    """A file, and what to say of it, as `saveReply` of controls.tsx takes them."""
    return plain_name(name), base64.b64encode(content).decode(), notes


class Exporter(Panel):
    """Sends files to the browser. Nothing is left on the server."""

    view = traitlets.Unicode("export").tag(sync=True)
    state = json_trait()

    def __init__(self, canvas: Canvas, panel: Callable[[str], Any]) -> None:
        self._canvas, self._panel = canvas, panel
        super().__init__(canvas.session)

    def refresh(self) -> None:
        session, snapshot = self.session, self.session.moment.snapshot
        tables = {
            "beliefs": bool(snapshot.nodes),
            "log": bool(session.moment.chronicle.steps),
            "events": bool(session.playback and snapshot.watch),
        }
        self.show(
            state={
                "isEmpty": not snapshot.nodes,
                "hasMonitors": bool(snapshot.watch),
                "tables": [what for what, exists in tables.items() if exists],
            }
        )

    @command
    def export_table(self, what: str) -> tuple[str, str, str]:
        """The "beliefs" at the cursor, the troubleshooting "log" or the replay's "events"."""
        from anticip.tables.writing import table_bytes

        session = self.session
        if session.is_solving or session.answering.is_stopped:
            raise AnticipError("The beliefs are not worked out yet. Export this after that.")
        if what == "beliefs":
            frame = session.beliefs.to_pandas().reset_index("state")
        elif what == "log":
            frame = self._panel("Diagnose").log.set_index("time")
        else:
            frame = self._panel("Monitors").result.events().set_index("monitor")
        return download(f"{session.model.name or 'model'} {what}.csv", table_bytes(frame, ".csv"))

    @command
    def export(self, suffix: str, period: str = "") -> tuple[str, str, str]:
        """The model in the format of a suffix. A ".zip" has the files of `export_c`."""
        model = self.session.model
        name = plain_name(f"{model.name or 'model'}{suffix}")
        if suffix == ".svg":
            return download(name, self._canvas.export().encode())
        if suffix == ".py":
            return download(name, self._canvas.python().encode())
        with tempfile.TemporaryDirectory(prefix="anticip-") as folder:
            if suffix == ".zip":
                return download(name, *self._as_c(Path(folder), period.strip()))
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", AnticipWarning)
                write(model, Path(folder, name))
            losses = (str(each.message) for each in caught if each.category is AnticipWarning)
            return download(name, Path(folder, name).read_bytes(), " ".join(losses))

    def _as_c(self, folder: Path, period: str) -> tuple[bytes, str]:
        from anticip.deployment.c_export import export_c

        moment = self.session.moment
        at = moment.time if moment.is_timed else None
        single_fault = moment.chronicle.single_fault
        with warnings.catch_warnings(action="ignore", category=AnticipWarning):
            made = export_c(
                self.session.model, folder, at=at, single_fault=single_fault, period=period or None
            )
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in made.files:
                archive.write(file, file.name)
        notes = repr(made).splitlines()[1:]  # the first line names the folder
        if at is not None:
            notes.append(f"The priors are those at {moment.snapshot.time_unit} {at:,.6g}.")
        return content.getvalue(), " ".join(notes + ["It assumes a single fault."] * single_fault)
