"""The rows of a timeline: what any row must do, and the row of forecast beliefs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from anticip.ui.chronicle import Line, Window
from anticip.ui.horizon import times_in
from anticip.ui.lines import candidates, label_of, lines_of, trace, usual_lines
from anticip.ui.moment import Moment
from anticip.ui.plots import style
from anticip.ui.plots.embedding import Sources
from anticip.ui.plots.thinning import thinned
from anticip.ui.readings import probability
from anticip.ui.session import Session

if TYPE_CHECKING:
    from anticip.ui.monitoring.watched import Watched


class Key(msgspec.Struct):
    """A line of a row's legend, with its `value` at the cursor."""

    label: str
    colour: str
    value: str = ""
    node: str = ""
    """The node that a click on it selects."""
    action: str = ""
    """"remove" or "keep", for a button that calls `Row.toggle`. With "open" or "opened", the
    label is that button."""


class Handle(msgspec.Struct):
    """A level that can be dragged, by `step`s, on a row whose y axis covers `span`."""

    name: str
    operator: str
    value: float
    span: tuple[float, float]
    step: float


@dataclass(frozen=True)
class Drawing:
    """A figure from `style.row_figure`, and the columns of its named sources.

    Give the same figure again, and only the columns are sent. `note` says what is approximate.
    """

    figure: Any
    sources: Sources
    y_range: tuple[float, float] | None = None
    note: str = ""


class Row(ABC):
    """A plot under the timeline's axis and cursor. Only `draw` runs without the session's lock."""

    title = ""
    height = 132
    kind = ""
    """For the style sheet."""
    caption = ""

    @abstractmethod
    def question(self, window: Window) -> object:
        """All that the picture depends on, to be compared with `==`. `None` hides the row."""

    @abstractmethod
    def draw(self, question: Any) -> Drawing:
        """Called in the background for each new question. An error shows in the row."""

    def legend(self, time: float) -> Sequence[Key]:
        return ()

    def handles(self) -> Sequence[Handle]:
        return ()

    def dragged(self, index: int, value: float) -> None:  # noqa: B027
        """A handle was let go at a value."""

    def extent(self) -> Window | None:
        """The times that the axis should cover by default, if the row has data of its own."""
        return None

    def toggle(self, index: int) -> None:  # noqa: B027
        """The button on a key of the legend was pressed."""

    def clicked(self, time: float, y: float) -> None:  # noqa: B027
        """The plot was clicked, which also moves the cursor. `y` is on the figure's own axis."""


@dataclass(frozen=True, eq=False)
class _Question:
    moment: Moment
    window: Window
    selected: tuple[Line, ...]
    watched: "Watched | None" = None

    def _view(self) -> object:
        chronicle = self.moment.chronicle
        return self.window, self.selected, chronicle.lines, chronicle.log_scale, self.watched

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, _Question)
            and self._view() == other._view()
            and self.moment.tells_as(other.moment)
        )


class BeliefRow(Row):
    """The forecast of the chosen beliefs, and of the selected node."""

    title = "Beliefs over time"

    def __init__(self, session: Session) -> None:
        self.session = session
        self.drawn: tuple[tuple[Line, ...], tuple[Line, ...]] = (), ()
        """The lines that were last drawn: those that stay, and those of the selection."""
        self._replayed: _Question | None = None
        self._figures: dict[bool, Any] = {}

    def question(self, window: Window) -> object:
        moment, selection = self.session.moment, self.session.selection
        selected = lines_of(moment.nodes[selection[0]]) if len(selection) == 1 else []
        if self.session.playback:
            answer = self.session.answer
            if not (answer and answer.watched):
                return None
            # The lines are of the model as it is now, which the replay may not have caught up with.
            if answer.moment.has_numbers_of(moment):
                self._replayed = _Question(moment, window, tuple(selected), answer.watched)
            return self._replayed
        self._replayed = None
        return _Question(moment, window, tuple(selected)) if moment.is_timed else None

    def draw(self, question: _Question) -> Drawing:
        moment, log = question.moment, question.moment.chronicle.log_scale
        if watched := question.watched:
            times, beliefs = watched.x, watched.beliefs
        else:
            times = times_in(question.window, moment)
            names = {line.node for line in (*question.selected, *(moment.chronicle.lines or ()))}
            names |= {node.name for node in candidates(moment.nodes)}
            beliefs = self.session.solver.course(moment, times, names)
        if (kept := moment.chronicle.lines) is None:
            kept = watched.lines if watched else usual_lines(beliefs)
        plotted = {line.node for line in kept}
        passing = tuple(line for line in question.selected if line.node not in plotted)
        lines, selected = kept + passing, {line.node for line in question.selected}
        traces = [trace(beliefs, line) for line in lines]
        bands = [style.band(values, error) for values, error in traces if error is not None]
        curves = [thinned(times, values, question.window) for values, _ in traces]
        sides = [[thinned(times, side, question.window) for side in band] for band in bands]
        y_range = style.probability_range([np.nan_to_num(y) for _, y in curves], log)
        colours = [style.colour(index) for index in range(len(lines))]
        floor = y_range[0] / 100  # a log scale has no place for 0
        self.drawn = kept, passing
        if log not in self._figures:
            self._figures[log] = self._figure(log)
        sources: Sources = {
            "lines": {
                "xs": [x for x, _ in curves],
                "ys": [np.maximum(values, floor) for _, values in curves],
                "colour": colours,
                "width": [3 if line.node in selected else 1.6 for line in lines],
            },
            "bands": {
                "xs": [np.r_[x, x[::-1]] for (x, _), _ in sides],
                "ys": [np.maximum(np.r_[low, high[::-1]], floor) for (_, low), (_, high) in sides],
                "colour": colours[: len(bands)],
            },
        }
        note = "" if beliefs.exact else f"approximate; bands are ±{style.BAND} standard errors"
        return Drawing(self._figures[log], sources, y_range, note)

    def _figure(self, log: bool) -> Any:
        from bokeh.models import ColumnDataSource

        axis = "log" if log else "linear"
        plot = style.row_figure(self.height, y_axis_type=axis, y_range=(0.1, 1))
        style.in_percent(plot.yaxis)
        columns: dict[str, Any] = {name: [] for name in ("xs", "ys", "colour", "width")}
        bands, lines = (ColumnDataSource(columns, name=name) for name in ("bands", "lines"))
        plot.patches("xs", "ys", source=bands, fill_color="colour", fill_alpha=0.2, line_width=0)
        plot.multi_line("xs", "ys", source=lines, line_color="colour", line_width="width")
        return plot

    def legend(self, time: float) -> Sequence[Key]:
        answer, nodes, keys = self.session.answer, self.session.moment.nodes, []
        beliefs, (kept, passing) = answer.beliefs if answer else None, self.drawn
        for index, line in enumerate(kept + passing):
            key = Key("…", style.colour(index), "–", "", "remove" if line in kept else "keep")
            if _fits(line, nodes):  # the drawing may be of the model before an edit
                key.label, key.node = label_of(line, nodes), line.node
            if beliefs is not None and _fits(line, beliefs.nodes):
                values, weights = beliefs.of(line.node), np.array(line.finding.weights)
                key.value = probability(float(values @ weights), float(values @ (1 - weights)))
            keys.append(key)
        return keys

    def lines(self) -> tuple[Line, ...]:
        """The lines that stay plotted."""
        moment = self.session.moment
        if moment.chronicle.lines is not None:
            return moment.chronicle.lines
        return tuple(line for line in self.drawn[0] if _fits(line, moment.nodes))

    def toggle(self, index: int) -> None:
        kept, nodes = self.lines(), self.session.moment.nodes
        for line in (self.drawn[0] + self.drawn[1])[index : index + 1]:
            if _fits(line, nodes):
                rest = tuple(each for each in kept if each != line)
                self.session.set_chronicle(lines=rest if line in kept else (*kept, line))


def _fits(line: Line, nodes: Any) -> bool:
    return line.node in nodes and len(nodes[line.node].states) == len(line.finding.weights)
