"""The workbench: the canvas and its panels, arranged around one session."""

import os
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import ipywidgets
from IPython.display import DisplayHandle, display

from anticip.errors import FileError
from anticip.formats.files import is_sheet
from anticip.model import Model
from anticip.saving import expanded
from anticip.ui import picture
from anticip.ui.canvas import Canvas
from anticip.ui.desk import Desk, Place
from anticip.ui.exporting import Exporter
from anticip.ui.importing.recipe import Reader
from anticip.ui.importing.wizard import Wizard
from anticip.ui.inspector import Inspector
from anticip.ui.jobs import Job
from anticip.ui.keeping import Keeper
from anticip.ui.matrix import Matrix
from anticip.ui.remarks import Remarks
from anticip.ui.risk import Risk, has_severities
from anticip.ui.scene import FOLD_ABOVE
from anticip.ui.session import Session, Source

if TYPE_CHECKING:
    from anticip.inference.beliefs import Beliefs
    from anticip.monitors.stream import Samples
    from anticip.monitors.telemetry import Signals
    from anticip.ui.monitoring.editor import Monitors
    from anticip.ui.timeline import Timeline

_STILL_DELAY = 1.5  # seconds between updates of the static picture


class Workbench(ipywidgets.VBox):  # type: ignore[misc]
    """Draw a model, click evidence and read the beliefs.

    `source` is a `Model`, which the workbench then shares with your code; or a file's path; or
    nothing, for a new model. A `.anticip.json` file is created if need be, and saved after each
    edit. Edits to any other model go to a recovery file. A spreadsheet opens in the import
    wizard. `height` is the canvas's, in pixels.

    In a `locked` workbench, clicks give findings and ask questions, but edit nothing. By default
    that is as `model.locked` says.
    """

    def __init__(
        self,
        source: Source = None,
        evidence: Mapping[str, Any] | None = None,
        *,
        do: Mapping[str, Any] | None = None,
        height: int | None = None,
        locked: bool | None = None,
    ) -> None:
        super().__init__()
        sheet = Path(source) if isinstance(source, str | os.PathLike) and is_sheet(source) else None
        if sheet and (evidence or do):
            raise FileError(f"{sheet.name} is not imported yet. Set the evidence after that.")
        if sheet and locked:
            raise FileError(f"{sheet.name} is not imported yet. Lock the model that it gives.")
        source = Keeper.awaiting(sheet).model if sheet else source
        self.session = Session(source, evidence, do, locked=locked)
        self._height = height
        self._timeline: Timeline | None = None
        self._monitors: Monitors | None = None
        self._has_monitor_rows = False
        self.canvas = Canvas(self.session)
        self._desk = desk = Desk(self.canvas)
        self._furnish()
        self.inspector: Inspector = self.show("Inspector")
        self.matrix: Matrix = desk.widget("D-matrix")
        self.wizard = Wizard(self.session, on_import=self._show_import)
        self._main = ipywidgets.HBox([desk.centre, desk.side, desk, self.wizard])
        self._main.add_class("anticip-main")
        self.children = [self._main]
        self._leave_room()
        self.add_class("anticip-workbench")
        self._stills: list[Any] = []
        self._still_of: tuple[str, str] | None = None
        self._photographer = Job(self._update_stills, delay=_STILL_DELAY)
        with self.session.lock:
            self.session.observe(self._arrange)
            self._arrange()
        if sheet:
            self.wizard.browse(str(sheet))

    def _furnish(self) -> None:
        session = self.session

        def later(module: str, name: str) -> Callable[[], ipywidgets.Widget]:
            return lambda: getattr(import_module(f"anticip.ui.{module}"), name)(session)

        self._desk.places |= {
            "Inspector": Place(lambda: Inspector(session)),
            "Diagnose": Place(later("diagnosing", "Diagnose")),
            "Why": Place(later("why", "Why")),
            "Cases": Place(later("cases", "Cases")),
            "Monitors": Place(self._make_monitors),
            "Risk": Place(lambda: Risk(session), lambda: has_severities(self.model.nodes.values())),
            "Report": Place(lambda: Remarks(session), lambda: bool(self.model.report)),
            "Check": Place(later("checking", "Checker"), lambda: not session.locked),
            "Export": Place(lambda: Exporter(self.canvas, self._desk.widget)),
            "D-matrix": Place(lambda: Matrix(self.canvas), is_sheet=True),
            "Testability": Place(later("testability", "Testability"), is_sheet=True),
            "Circuit": Place(later("arithmetic", "Arithmetic"), is_sheet=True),
        }

    def show(self, title: str) -> Any:
        """Bring a panel into view, and return it.

        The tabs are "Inspector", "Diagnose", "Why", "Cases", "Monitors", "Risk", "Report", "Check"
        and "Export". The sheets "D-matrix", "Testability" and "Circuit" cover the canvas, until
        "Network" is shown.
        """
        return self._desk.turn_to(title)

    @property
    def model(self) -> Model:
        """The model on the canvas. An edit on either side shows on the other."""
        return self.session.model

    @property
    def evidence(self) -> MutableMapping[str, Any]:
        """The findings, as `infer` takes them. Change an item, or assign a new dict."""
        return self.session.evidence

    @evidence.setter
    def evidence(self, findings: Mapping[str, Any] | None) -> None:
        self.session.evidence = findings

    @property
    def do(self) -> MutableMapping[str, Any]:
        """The states that nodes are forced into. Change an item, or assign a new dict."""
        return self.session.do

    @do.setter
    def do(self, states: Mapping[str, Any] | None) -> None:
        self.session.do = states

    @property
    def beliefs(self) -> "Beliefs":
        """The beliefs that the bars show."""
        return self.session.beliefs

    @property
    def single_fault(self) -> bool:
        """Whether exactly one root cause or fault is assumed to be present."""
        return self.session.moment.chronicle.single_fault

    @single_fault.setter
    def single_fault(self, assumed: bool) -> None:
        self.session.set_chronicle(single_fault=bool(assumed))

    @property
    def timeline(self) -> "Timeline":
        """The cursor, observations and repairs. It is made when first needed."""
        with self.session.lock:
            if self._timeline is None:
                from anticip.ui.timeline import Timeline

                self._timeline = Timeline(self.session)
                self.add_panel("Timeline", self._timeline, below=True)
                self._leave_room()
            return self._timeline

    @property
    def monitors(self) -> "Monitors":
        """The formula editor, which holds the telemetry. It is made when first needed."""
        return cast("Monitors", self._desk.widget("Monitors"))

    def _make_monitors(self) -> "Monitors":
        from anticip.ui.monitoring.editor import Monitors
        from anticip.ui.monitoring.watcher import Watcher

        session = self.session
        watcher = Watcher(session, lambda: self.timeline.window, lambda: self.show("Monitors"))
        self._monitors = Monitors(watcher)
        return self._monitors

    def replay(self, signals: "Signals | Iterable[Samples]", **options: Any) -> "Workbench":
        """Replay the monitors on a table, a file or a live iterable, with `replay`'s keywords.

        It returns the workbench at once, and a live source is read in the background.
        """
        self.monitors.load(signals, **options)
        with self.session.lock:
            self._arrange()
            self.show("Monitors")
        return self

    def select(self, *names: str) -> None:
        """Select nodes and bring them into view."""
        self.session.select(names, reveal=True)

    def undo(self) -> None:
        """Take back the last edit or change of evidence."""
        self.session.undo()

    def redo(self) -> None:
        self.session.redo()

    def restore_findings(self, index: int = 0) -> None:
        """Bring back the findings, timeline and log of the last workbench on this model.

        Those of the one before it are `index` 1, and so on.
        """
        self.canvas.restore_findings(index)

    def save(self, path: str | os.PathLike[str] | None = None) -> None:
        """Finish saving; or write a new file, which gets later edits too if it is .anticip.json."""
        keeper = self.session.keeper
        if path is not None and expanded(path).resolve() != keeper.path:
            keeper.save_as(Path(path))
            self.session.changed()
            return
        keeper.flush()
        if keeper.path is None:
            raise FileError(f"This model has no file. Call save('{self.model.name}.anticip.json').")
        if keeper.conflict:
            raise FileError(f"Someone else has changed {keeper.path.name}. Save to another name.")
        if keeper.failure:
            raise FileError(keeper.failure)

    def to_svg(self) -> str:
        """The canvas as an SVG picture."""
        self.session.solved()  # waited for before the lock is taken
        with self.session.lock:
            return self.canvas.svg()

    def add_panel(
        self,
        title: str,
        panel: ipywidgets.Widget,
        *,
        below: bool = False,
        when: Callable[[], bool] = lambda: True,
    ) -> None:
        """Add a widget `below` the canvas, or as a tab beside it while `when()` holds."""
        with self.session.lock:
            if below:
                self.children = [*self.children, panel]
            else:
                self._desk.places[title] = Place(lambda: panel, when)
                self._desk.widget(title)
                self.session.changed()

    def _arrange(self) -> None:
        session = self.session
        if self._monitors is None and session.moment.snapshot.watch:
            _ = self.monitors
        if self._timeline is None and (session.moment.is_timed or session.playback):
            _ = self.timeline
        if self._timeline and self._monitors and not self._has_monitor_rows:
            from anticip.ui.monitoring.rows import rows_of

            self._has_monitor_rows = True
            for index, row in enumerate(rows_of(self._monitors.watcher)):
                self._timeline.add_row(row, index)
        if self._stills:
            self._photographer.request()

    def _leave_room(self) -> None:
        """Unless told its height, the canvas shares a laptop's screen with a timeline."""
        moment = self.session.moment
        usual = 400 if self._timeline or moment.is_timed or moment.snapshot.watch else 560
        self._main.layout.height = f"{self._height or usual}px"

    def _show_import(self, reader: Reader) -> None:
        self._leave_room()
        # As a drawing, a large matrix is a tangle of arcs.
        self.matrix.cover(reader == "read_dmatrix" and len(self.model.nodes) > FOLD_ABOVE)
        self.canvas.start_afresh()
        self._arrange()
        self.show("Report")

    def _still(self) -> dict[str, str]:
        with self.session.lock:
            self.canvas.refresh()
            self._still_of = self.canvas.scene, self.canvas.readings
            scene, moment, answer = self.canvas.drawn(), self.session.moment, self.session.answer
        svg = picture.draw(scene, moment, answer, key="anticip-still")
        return {"image/svg+xml": svg, "text/plain": repr(self)}

    def _update_stills(self) -> None:
        if self._still_of != (self.canvas.scene, self.canvas.readings):
            still = self._still()
            for handle in self._stills:
                handle.update(still, raw=True)

    def _repr_mimebundle_(self, **keywords: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**keywords), "image/svg+xml": self.to_svg()}

    def _ipython_display_(self) -> None:
        # The picture is an output of its own, because updating an output draws its widget anew.
        # The style sheet hides it while the widget above it is alive.
        display(super()._repr_mimebundle_(), raw=True)  # type: ignore[no-untyped-call]
        self.session.wait(3)
        handle: DisplayHandle = display(self._still(), raw=True, display_id=True)  # type: ignore[no-untyped-call]
        self._stills = [*self._stills[-3:], handle] if handle else []

    def __del__(self) -> None:
        """Nothing: only Python's exit deletes an open widget, and closing it then would hang."""

    def close(self) -> None:
        """Take the workbench off the page. The model's edits are still saved."""
        if hasattr(self, "_photographer"):
            self._stills = []
            self.session.close()
            for panel in (self.canvas, self.wizard, self._desk):
                panel.close()
            if self._timeline:
                self._timeline.close()
        super().close()

    def __repr__(self) -> str:
        return f"<Workbench on {self.model!r}>"
