"""The base of the widgets that show a session and act on it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import anywidget
import ipywidgets
import msgspec
import traitlets

from anticip.errors import AnticipError
from anticip.ui.grids import cell_of
from anticip.ui.marks import Mark
from anticip.ui.session import Session

STATIC = Path(__file__).parent / "static"
_Method = TypeVar("_Method", bound=Callable[..., Any])


def command(method: _Method) -> _Method:
    """Let the front end call a method of a panel, by name and with keywords."""
    method.is_command = True  # type: ignore[attr-defined]
    return method


def file_command(method: _Method) -> _Method:
    """A command that writes files, and so can't be taken back if the session is locked."""
    method.edits = True  # type: ignore[attr-defined]
    return command(method)


def json_trait() -> Any:
    """A trait for `Panel.show`. It is JSON text, since ipywidgets is slow on nested data."""
    return traitlets.Unicode("null").tag(sync=True)


class _Carrier(anywidget.AnyWidget):
    """Never shown, it holds the front end's code and styles for all the panels; see loader.ts."""

    _esm = "export default {}"
    value = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        self._css = (STATIC / "workbench.css").read_text("utf-8")
        super().__init__(value=(STATIC / "workbench.js").read_text("utf-8"))


_carriers: list[_Carrier] = []


def _carrier() -> _Carrier:
    if not _carriers or _carriers[0].comm is None:
        _carriers[:] = [_Carrier()]
    return _carriers[0]


class Panel(anywidget.AnyWidget):
    """A widget on a session.

    A subclass names its React component in `view`, sets its traits from the session in `refresh`,
    and marks with `@command` what the front end may call. Both run with the session's lock held,
    and their errors are shown in the workbench. A panel that is out of view is not refreshed.
    """

    view = traitlets.Unicode().tag(sync=True)
    locked = json_trait()
    carrier = traitlets.Instance(_Carrier).tag(sync=True, **ipywidgets.widget_serialization)

    def __init__(self, session: Session) -> None:
        try:
            self._esm = (STATIC / "loader.js").read_text("utf-8")
        except FileNotFoundError:
            raise AnticipError(
                "The front end is not built. Run `npm ci && npm run build` in widgets/."
            ) from None
        super().__init__(carrier=_carrier())
        self.session = session
        self.is_visible = True
        self._marks: tuple[Mark, ...] = ()
        self.add_class("anticip-panel")
        self.on_msg(self._received)
        with session.lock:
            self._stop: Callable[[], None] | None = session.observe(self._keep_up)
            self._refresh()

    def refresh(self) -> None:
        """Bring the traits up to date with the session."""
        raise NotImplementedError

    def show(self, **values: object) -> None:
        """Set traits made by `json_trait`. Those that have not changed are not sent."""
        for name, value in values.items():
            setattr(self, name, msgspec.json.encode(value).decode())

    def set_visible(self, is_visible: bool) -> None:
        """Come into view, or leave it."""
        with self.session.lock:
            self.is_visible = is_visible
            self.mark(*self._marks)
            self._keep_up()

    def mark(self, *marks: Mark) -> None:
        """Point out nodes on the canvas while this panel is in view; with no marks, stop."""
        self._marks, shown = marks, marks if self.is_visible else ()
        if self.session.marks.get(self, ()) != shown:
            self.session.marks[self] = shown
            self.session.changed()

    @command
    def bring_up(self, title: str) -> None:
        """Show a tab or a sheet of the workbench, as `Workbench.show` does."""
        self.session.bring_up(title)

    @command
    def show_parameter(
        self, name: str, given: Mapping[str, str] | str | None = None, state: str | None = None
    ) -> None:
        """Select a node, and put the inspector's cursor in one of its numbers; see `cell_of`."""
        session = self.session
        with session.lock:
            cell = cell_of(session.model, name, given or {}, state)
            session.select([name], reveal=True)
            session.cell = cell and (name, *cell)
            session.bring_up("Inspector")

    @command
    def undo(self) -> None:
        self.session.undo()

    @command
    def redo(self) -> None:
        self.session.redo()

    def _keep_up(self) -> None:
        if self.is_visible:
            self._refresh()

    def _refresh(self) -> None:
        with self.hold_sync():
            self.show(locked=self.session.locked)
            self.refresh()

    def _received(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        with self.session.untold():  # the panel that was clicked is drawn first
            self._obey(message, buffers)

    def _obey(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        session, reply = self.session, {"id": message.get("id"), "ok": False}
        # Leaving a field sends its text and then a selection, which must not hide an error.
        with session.reporting(clear=message["command"] != "select"):
            method = getattr(self, message["command"], None)
            if not getattr(method, "is_command", False) or method is None:
                raise AnticipError(f"This panel has no command {message['command']!r}.")
            keywords = message.get("keywords", {}) | ({"buffers": buffers} if buffers else {})
            with session.guarding(edits=getattr(method, "edits", False)):
                result = method(**keywords)
            reply |= {"result": result, "ok": True}
        session.answering.linger()
        # The front end drops what it showed in hope when the reply comes, so state goes first.
        with session.lock:
            try:
                self._refresh()
            finally:
                self.send(reply)

    def __del__(self) -> None:
        """Nothing: only Python's exit deletes an open widget, and closing it then would hang."""

    def close(self) -> None:
        if stop := getattr(self, "_stop", None):
            stop()
            self._stop = None
        super().close()
