"""What the editor and the rows share: the chosen formula, the verdicts and the reason for one."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from anticip.model.watch import Watch
from anticip.monitors.editing import Threshold, thresholds
from anticip.monitors.explaining import Reason
from anticip.monitors.program import Program
from anticip.monitors.syntax import quote
from anticip.ui.chronicle import Window
from anticip.ui.horizon import times_in
from anticip.ui.jobs import Job
from anticip.ui.moment import Moment
from anticip.ui.monitoring.watched import Watched, signal_free
from anticip.ui.plots.bands import is_condition
from anticip.ui.session import Session

MOST_PLOTS = 4
_OF_A_FORMULA = 2  # plots; a laptop's screen has room for no more


class Limit(NamedTuple):
    formula: str
    threshold: Threshold


class Quantity(NamedTuple):
    """What a signal row plots: a part of the formula named `inside`, or with "" a signal."""

    text: str
    inside: str


class Why(NamedTuple):
    watched: Watched
    name: str
    reason: Reason


class Watcher:
    """The session's lock guards it. `window` gives the times of the forecast, if there is one."""

    def __init__(
        self, session: Session, window: Callable[[], Window], reveal: Callable[[], None]
    ) -> None:
        self.session, self._window, self.reveal = session, window, reveal
        self.chosen = ""
        """The monitor or binding that is open in the editor."""
        self.pinned: tuple[str, ...] = ()
        """Signals that are plotted whatever is chosen."""
        self.explaining = False
        self.why: Why | None = None
        self.problem: Exception | None = None
        self._forecast: Watched | None = None
        self._asked: tuple[Moment, Window | None] | None = None
        self._answered: object = None
        self._wanted: tuple[Watched, str, int] | None = None
        self._job = Job(self._work, daemon=False)  # JAX aborts if Python exits under it

    @property
    def watched(self) -> Watched | None:
        """The latest verdicts, which may lag behind an edit."""
        session = self.session
        if session.playback is None:
            return self._forecast
        return session.answer.watched if session.answer else None

    @property
    def watch(self) -> Watch:
        return self.session.moment.snapshot.watch

    def update(self) -> None:
        """Start the work that the session's state calls for."""
        moment, before = self.session.moment, self._asked
        if self.session.playback or not _has_signal_free(_Same(self.watch)):
            self._asked = self._forecast = None
            self.problem = None
        else:
            window = self._window() if moment.is_timed else None
            if not (
                before
                and (before[0].snapshot.watch, before[1]) == (self.watch, window)
                and before[0].tells_as(moment)
            ):
                self._asked = moment, window
        wanted, watched = None, self.watched
        if self.explaining and watched and self.has_reason(watched, self.chosen):
            wanted = watched, self.chosen, watched.sample_at(self.session.time)
        if wanted != self._wanted or self._asked is not before:
            self._wanted = wanted
            self._job.request()

    @staticmethod
    def has_reason(watched: Watched, name: str) -> bool:
        return name in (watched.watch.formulas() if watched.replay else watched.verdicts)

    def wait(self, timeout: float | None = None) -> bool:
        return self._job.wait(timeout)

    def _work(self) -> None:
        asked, wanted, why = self._asked, self._wanted, None
        forecast, problem = self._forecast, self.problem
        if asked and asked is not self._answered:
            try:
                forecast, problem = self._along(*asked), None
            except Exception as error:  # on this thread it would be seen nowhere
                # Without a forecast nobody has asked for verdicts, so their lack is no error.
                forecast, problem = None, error if asked[1] else None
        failure = None
        if wanted:
            try:
                why = Why(wanted[0], wanted[1], wanted[0].explain(*wanted[1:]))
            except Exception as error:
                failure = error
        with self.session.reporting(clear=False):
            if self._asked:
                self._forecast, self.problem = forecast, problem
            self._answered, self.why = asked, why
            if failure:
                raise failure

    def _along(self, moment: Moment, window: Window | None) -> Watched:
        times = np.array([moment.time]) if window is None else times_in(window, moment)
        if window and window[0] > 0:  # looking closer must not cut the past off a formula
            times = np.union1d(times_in((0, window[0]), moment), times)
        watch = moment.snapshot.watch
        asked = [key.node for key in self.program_of(watch).inputs if not isinstance(key, str)]
        return Watched.of_forecast(
            watch, (moment.around(asked) if asked else moment).forecast(times)
        )

    def followed(self) -> str:
        """The formula whose signals are plotted: the chosen one, or else one that changes."""
        watched = self.watched
        if watched is None or self.has_reason(watched, self.chosen):
            return self.chosen
        if watched.replay is None or self.pinned or not watched.conditions:
            return ""
        return _first_on_signals(_Same(watched.watch), tuple(watched.conditions))

    def quantities(self) -> list[Quantity]:
        watched, name = self.watched, self.followed()
        if watched is None:
            return []
        found: list[Quantity] = []
        if name:
            found = list(_quantities(_Same(watched.watch), name))
            if name in watched.verdicts and not is_condition(watched.verdicts[name]):
                found.insert(0, Quantity(watched.watch.monitors[name], name))
        pinned = [Quantity(quote(signal), "") for signal in self.pinned if watched.replay]
        distinct = {each.text: each for each in (*found[:_OF_A_FORMULA], *pinned)}
        return list(distinct.values())[:MOST_PLOTS]

    def limits(self, quantity: Quantity) -> list[Limit]:
        """The thresholds on a quantity: those of the followed formula, or for a pinned one all."""
        formulas, name = self.watch.formulas(), self.followed()
        names = (
            _below(_Same(self.watch), name) if quantity.inside and name in formulas else formulas
        )
        return [
            Limit(each, threshold)
            for each in names
            for threshold in _thresholds(formulas[each])
            if threshold.quantity == quantity.text
        ]

    @staticmethod
    def program_of(watch: Watch) -> Program:
        return _program(_Same(watch))

    def rewrite(self, name: str, formula: str) -> None:
        """Give a monitor or a binding another formula."""
        model = self.session.model
        for node, state in self.bound(name):
            return model.bind(node, {**model.bindings[node], state: formula})
        model.update_monitor(name, formula)

    def bound(self, name: str) -> list[tuple[str, str]]:
        """The node and the state that a name stands for, if it is a binding's."""
        watch = self.watch
        names = list(watch.formulas())[len(watch.monitors) :]
        pairs = zip(names, watch.bound(), strict=True)
        return [(node, state) for each, (node, state, _) in pairs if each == name]


class _Same:
    """A watch as the key of a cache."""

    def __init__(self, watch: Watch) -> None:
        self.watch = watch

    def __hash__(self) -> int:
        return id(self.watch)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.watch is self.watch


# These are asked for at each move of the cursor.
_thresholds = lru_cache(1024)(thresholds)


@lru_cache(16)
def _has_signal_free(key: _Same) -> bool:
    return bool(key.watch.monitors and signal_free(key.watch))


@lru_cache(4)
def _program(key: _Same) -> Program:
    return key.watch.program()


@lru_cache(16)
def _first_on_signals(key: _Same, names: tuple[str, ...]) -> str:
    needs = _program(key).needs
    return next((name for name in names if needs(name).signals), names[0])


@lru_cache(16)
def _below(key: _Same, name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([name, *_program(key).needs(name).formulas]))


@lru_cache(16)
def _quantities(key: _Same, name: str) -> tuple[Quantity, ...]:
    formulas, program = key.watch.formulas(), _program(key)
    found: dict[str, Quantity] = {}
    for each in _below(key, name):
        for threshold in _thresholds(formulas[each]):
            found.setdefault(threshold.quantity, Quantity(threshold.quantity, each))
    signals = [each for each in program.needs(name).signals if each in program.numeric]
    return tuple(found.values()) or tuple(Quantity(quote(each), "") for each in signals)
