"""The part of the inspector that edits how the selected node changes with time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from anticip.errors import ModelError
from anticip.inference.layout import Layout
from anticip.model import Intensities, Lifetime, MarkovChain, Node, retiming
from anticip.model.curves import Curve
from anticip.model.dynamics import Dynamics
from anticip.temporal.persistence import Persistence
from anticip.ui import pasting, shaping
from anticip.ui.jobs import Job
from anticip.ui.moment import Moment
from anticip.ui.panel import command, json_trait
from anticip.ui.scene import title_of
from anticip.ui.session import Session
from anticip.ui.uploads import Receiver

_CALM = 0.3  # seconds without a change before a remaining life is worked out, so drags stay quick
_RIVALS = {"event": ["event", "censored"], "entry": ["entry", "lower"]}  # readings of one column


class TimingEditor(Receiver):
    """Attaches and shapes a node's dynamics, and shows its remaining life."""

    timing = json_trait()
    life = json_trait()

    def __init__(self, session: Session) -> None:
        self._given: dict[str, str] = {}  # the drivers' states for which rates are shown
        self._fit: tuple[Curve | None, dict[str, Any] | None] = None, None
        self._asked: tuple[str, Moment] | None = None
        self._calm_since: object = None
        self._life: tuple[object, dict[str, Any]] = None, {}
        self._living = Job(self._work_out_life, delay=_CALM, daemon=False)
        super().__init__(session)

    def show_timing(self, node: Node | None) -> None:
        moment = self.session.moment
        if node is None or node.dynamics is None:
            self._asked = None
            self.show(timing=None, life=None)
            return
        dynamics, asked = node.dynamics, self._asked
        if not (asked and asked[0] == node.name and asked[1].asks_as(moment)):
            if not asked or asked[0] != node.name:
                self._life, self._calm_since = (None, {}), None
            self._asked = node.name, moment
            self._living.request()
        if isinstance(dynamics, Lifetime):
            shown = {"lifetime": self._lifetime(dynamics)}
        else:
            shown = {"moves": self._moves(node, dynamics)}
        self.show(
            timing={"unit": moment.snapshot.time_unit, **shown},
            life={**self._life[1], "isStale": self._life[0] is not self._asked},
        )

    def _lifetime(self, life: Lifetime) -> dict[str, Any]:
        curve, last = life.curve, shaping.reach(life.curve, life.age)
        if curve is not self._fit[0]:
            self._fit = curve, curve.fit and _fit_summary(curve, last)
        return {
            "family": type(curve).__name__,
            "families": shaping.FAMILIES,
            "parameters": [pair for pair in curve.parameters.items() if type(pair[1]) is float],
            "age": life.age,
            "reach": last,
            "points": _points(curve, 1.5 * last),
            "handles": shaping.handles(curve),
            "fit": self._fit[1],
        }

    def _states_given(self, node: Node) -> list[int]:
        drivers = [self.session.model.nodes[name] for name in node.drivers]
        wanted = [(each, self._given.get(each.name)) for each in drivers]
        return [
            each.index(state if state in each.states else each.healthy) for each, state in wanted
        ]

    def _moves(self, node: Node, dynamics: MarkovChain | Intensities) -> dict[str, Any]:
        nodes, given = self.session.model.nodes, self._states_given(node)
        return {
            "matrix": shaping.moves_of(dynamics, given).tolist(),
            "step": dynamics.step if isinstance(dynamics, MarkovChain) else None,
            "drivers": [
                (name, title_of(nodes[name]), nodes[name].states, nodes[name].states[index])
                for name, index in zip(node.drivers, given, strict=True)
            ],
        }

    def _work_out_life(self) -> None:
        asked, before = self._asked, self._calm_since
        self._calm_since = asked
        if asked is None or asked is self._life[0]:
            return
        if before is not None and asked is not before:
            self._living.request()
            return
        try:
            found = _remaining_life(*asked)
        except Exception as error:  # on this thread it would be seen nowhere
            found = {"problem": self.session.explain_beside(error)}
        with self.session.lock:
            if self._asked and self._asked[0] == asked[0]:
                self._life = asked, found
                self.session.changed()

    def _set(self, name: str, dynamics: Dynamics | None, gesture: object = None) -> None:
        with self.session.step(gesture):
            self.session.model.update(name, dynamics=dynamics)

    def _lifetime_of(self, name: str) -> Lifetime:
        dynamics = self.session.model.nodes[name].dynamics
        if not isinstance(dynamics, Lifetime):
            raise ModelError(f"{name} has no lifetime. Give it one first.", name)
        return dynamics

    @command
    def attach(self, name: str, kind: str) -> None:
        """Give a node a "Lifetime", a "MarkovChain" or "Intensities", or with "" none."""
        model = self.session.model
        if kind in ("Lifetime", "MarkovChain") and (parents := model.nodes[name].parents):
            raise ModelError(
                f"Only a node without parents ages by itself. Select a cause of {name}, "
                f"such as {parents[0]}, or choose Rates.",
                name,
            )
        self._set(name, shaping.first_guess(kind, model.nodes[name], model) if kind else None)

    @command
    def set_family(self, name: str, family: str) -> None:
        life = self._lifetime_of(name)
        self._set(name, Lifetime(shaping.as_family(life.curve, family), life.age))

    @command
    def tune(self, name: str, key: str, text: str | float, gesture: object = None) -> None:
        """Set the "age", a parameter of the curve, or the "step" of a chain."""
        value = pasting.required(text, f"The {key} of {name}")
        if isinstance(chain := self.session.model.nodes[name].dynamics, MarkovChain):
            return self._set(name, MarkovChain(chain.matrix, value), gesture)
        life = self._lifetime_of(name)
        curve = life.curve if key == "age" else replace(life.curve, **{key: value})
        self._set(name, Lifetime(curve, value if key == "age" else life.age), gesture)

    @command
    def drag(
        self, name: str, handle: int, age: float, survival: float, gesture: object = None
    ) -> None:
        life = self._lifetime_of(name)
        curve = shaping.dragged(life.curve, handle, age, survival)
        self._set(name, Lifetime(curve, life.age), gesture)

    @command
    def fit(self, name: str, ticket: str, kind: str, reading: Mapping[str, Any]) -> object:
        """Fit a lifetime to an uploaded table, or return a question about how to read it."""
        from anticip.tables.sheet import Question
        from anticip.temporal.fitting import fit_lifetime

        try:
            curve = fit_lifetime(self.uploaded(ticket), kind, **reading)
        except Question as question:
            if not (question.keyword and question.choices):
                raise
            keywords = _RIVALS.get(question.keyword, [question.keyword])
            choices = [(keyword, each) for each in question.choices for keyword in keywords]
            return {"text": str(question), "choices": choices}
        old = self.session.model.nodes[name].dynamics
        self._set(name, Lifetime(curve, old.age if isinstance(old, Lifetime) else 0))
        return None

    @command
    def set_move(
        self, name: str, move: Sequence[int], text: str | float, gesture: object = None
    ) -> None:
        """Set the rate or the chance of a move, given as the positions of two states."""
        node = self.session.model.nodes[name]
        value = pasting.required(text, f"A move of {name}")
        self._set(
            name,
            shaping.with_move(node, self._states_given(node), move[0], move[1], value),
            gesture,
        )

    @command
    def suppose(self, driver: str, state: str) -> None:
        """Show the rates that hold while a driver is in a state."""
        self._given[driver] = state

    @command
    def drive(self, name: str, driver: str) -> None:
        """Let the rates depend on a node, or if they do already, no longer."""
        nodes = self.session.model.nodes
        if driver in nodes[name].drivers:
            return self._set(name, retiming.without(nodes[name], {driver}, nodes))
        with self.session.step():
            self._set(name, shaping.with_driver(nodes[name], nodes[driver]))
            Persistence(Layout(nodes.values()))  # refuses a driver that has no lasting state


def _points(curve: Curve, last: float) -> list[tuple[float, float]]:
    ages, values = shaping.outline(curve, last, 100)
    return [
        (float(f"{a:.5g}"), round(s, 4))
        for a, s in zip(ages.tolist(), values.tolist(), strict=True)
    ]


def _figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.9g}"


def _fit_summary(curve: Curve, last: float) -> dict[str, Any]:
    fit, data = curve.fit, shaping.observed(curve.fit)
    counts = ", ".join(f"{count:,.0f} {kind}" for kind, count in fit.counts.items() if count)
    lines = [f"Fitted to {fit.data.source}: {counts}.", fit.data.reading]
    if fit.aic is not None:
        rows = fit.intervals.itertuples()
        ranges = (f"{key} {_figure(low)} to {_figure(high)}" for key, _, low, high in rows)
        lines.append(f"{fit.confidence:.0%} intervals: {', '.join(ranges)}. AIC {fit.aic:.1f}.")
    return {
        "text": " ".join(filter(None, [*lines, fit.caution])),
        "points": _points(data, min(last, data.ages[-1])) if data else [],
    }


def _remaining_life(name: str, moment: Moment) -> dict[str, Any]:
    """Quantiles of the life left at the cursor, from what is known by then."""
    from anticip.temporal.passage import remaining_life

    time = moment.time
    past = (e._replace(end=min(e.end, time)) for e in moment.entries if e.start <= time)
    model, keywords = moment.changed(entries=past).around([name]).question()
    waits = remaining_life(model, name, at=time, **keywords).quantile([0.05, 0.5, 0.95])
    texts = [_figure(wait) if wait < math.inf else "never" for wait in waits]
    return {"quantiles": texts, "time": moment.visit_time}
