"""The panel that says what to test or repair next, and keeps the log."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import traitlets

from anticip.errors import AnticipError
from anticip.model import Model
from anticip.model.curves import positive
from anticip.troubleshooting.policies import POLICIES, Policy, one_of
from anticip.troubleshooting.repair import PUNISH, RepairPlan
from anticip.troubleshooting.rules import faults_of
from anticip.troubleshooting.session import Troubleshooter
from anticip.ui import pasting, visits
from anticip.ui.advice import Advice, Choices, log_of, plan_for
from anticip.ui.chronicle import Act
from anticip.ui.figures import Figures
from anticip.ui.findings import Finding
from anticip.ui.moment import Moment
from anticip.ui.panel import command, json_trait
from anticip.ui.scene import title_of
from anticip.ui.session import Session
from anticip.ui.slow import Question, SlowPanel, present_moment

_FAULTS, _TESTS = 5, 4  # listed at first
_COLUMNS = ["time", "action", "node", "outcome", "stale", "cost", "total"]


class Diagnose(SlowPanel[dict[str, Any]], Figures):
    """Troubleshoots the session's model. Each test and repair is a step to undo."""

    view = traitlets.Unicode("diagnosing").tag(sync=True)
    steps = json_trait()

    def __init__(self, session: Session) -> None:
        self._choices = Choices("look_ahead", PUNISH, None, None, (), _FAULTS, _TESTS, True)
        self._logged: Moment | None = None
        super().__init__(session)

    @property
    def troubleshooter(self) -> Troubleshooter:
        """The job at the time cursor, as a copy: what is done to it stays off the workbench."""
        with self.session.lock:
            moment, sought = present_moment(self.session), self.options().sought
        return visits.troubleshooter(Model.from_snapshot(moment.snapshot), moment, sought or None)

    @property
    def log(self) -> pd.DataFrame:
        """What was given, and each test and repair with its cost and the running total."""
        with self.session.lock:
            return pd.DataFrame(log_of(self.session.model, self.session.moment), columns=_COLUMNS)

    @property
    def cost(self) -> float:
        return float(self.log.cost.sum())

    @property
    def policy(self) -> Policy:
        """The policy whose next action is suggested."""
        return self._choices.policy

    @policy.setter
    def policy(self, name: str) -> None:
        self._choose(policy=one_of(name, POLICIES))

    @property
    def faults(self) -> tuple[str, ...]:
        """The faults that the tests are ranked for. None at all stands for every fault."""
        return self.options().sought

    @faults.setter
    def faults(self, names: Iterable[str] | str | None) -> None:
        chosen = faults_of(self.session.model, names) if names else []
        self._choose(sought=tuple(node.name for node in chosen))

    @property
    def horizon(self) -> float | None:
        """How long the system must still serve. `None` suits it to each part's life."""
        return self._choices.horizon

    @horizon.setter
    def horizon(self, time: float | None) -> None:
        self._choose(horizon=None if time is None else positive(time, "The horizon"))

    @property
    def punish(self) -> float:
        """After a fix, a part survives as S to this power. The timeline shares it."""
        shared = self.session.moment.chronicle.punish
        return self._choices.punish if shared == 1 else shared

    @punish.setter
    def punish(self, power: float) -> None:
        with self.session.lock:
            self._choose(punish=positive(power, "The punish factor"))
            if self.session.moment.is_timed:
                self.session.set_chronicle(punish=self._choices.punish)

    def plan(self, part: str) -> RepairPlan:
        """Whether to fix a part or replace it, with the panel's horizon and punish factor."""
        return plan_for(self.session.model.copy(), part, self.options())

    def _choose(self, **changes: Any) -> None:
        with self.session.lock:
            self._choices = self._choices._replace(**changes)
            self.session.changed()

    def options(self) -> Choices:
        session, choices = self.session, self._choices
        names = (session.present_name(name) for name in choices.sought)
        return choices._replace(
            punish=self.punish,
            part=choices.part and session.present_name(choices.part),
            sought=tuple(name for name in names if name in session.moment.nodes),
            can_repair=session.playback is None,
        )

    def work(self, question: Question) -> dict[str, Any]:
        if not any(node.is_health for node in question.moment.snapshot.nodes):
            return {"faults": []}
        return Advice(question.model, question.moment, question.options).shown()

    @command
    def assume_single_fault(self, assumed: bool) -> None:
        self.session.set_chronicle(single_fault=assumed)

    def refresh(self) -> None:
        session, moment = self.session, self.session.moment
        if moment is not self._logged:
            self._logged, rows = moment, log_of(session.model, moment)
            self.show(
                steps={
                    "rows": [row | {"title": title_of(moment.nodes[row["node"]])} for row in rows],
                    "unit": moment.snapshot.time_unit,
                    "canUndo": session.can_undo,
                }
            )
        super().refresh()

    @command
    def sense(self, name: str, state: Any) -> None:
        """Record what a test or an inspection showed, at its cost."""
        with self.session.lock:
            finding = Finding.of(self.session.model.nodes[name], state)
            self.session.revise(lambda moment: visits.sensed(moment, name, finding))
            self._choose(part=None)

    @command
    def fix(self, name: str) -> None:
        """Make a part healthy. What was seen downstream of it goes stale."""
        with self.session.step():
            self._repair(name, "repair")
            if self.session.model.nodes[name].dynamics:
                self.session.set_chronicle(punish=self.punish)

    @command
    def replace(self, name: str) -> None:
        """As `fix`, with a new part."""
        self._repair(name, "replacement")

    def _repair(self, name: str, act: Act) -> None:
        if self.session.playback:
            raise AnticipError("A replay has no repairs. Leave the replay first.")
        self.session.revise(lambda moment: visits.repaired(moment, name, act))
        self._choose(part=None)

    @command
    def start_over(self) -> None:
        """Take back the tests and repairs at the time cursor. What was given stays."""
        self.session.revise(visits.afresh)

    @command
    def open_part(self, name: str) -> None:
        """Show a part's costs and plan; with "", those of none."""
        self._choose(part=name)
        if name:
            self.session.select([name], reveal=True)

    @command
    def seek(self, name: str | None = None) -> None:
        """Add a fault to those that the tests are ranked for, or take it out; with no name, all."""
        sought = self.faults
        self.faults = [n for n in (*sought, name) if (n in sought) != (n == name)] if name else None

    @command
    def list_more(self, what: str) -> None:
        self._choose(**{what: 4 * getattr(self._choices, what)})

    @command
    def choose(self, option: str, text: str) -> None:
        if option == "policy":
            self.policy = text
        elif option == "horizon":
            self.horizon = pasting.optional_number(text, "The horizon")
        else:
            self.punish = pasting.required(text, "The punish factor")

    @command
    def reveal(self, name: str) -> None:
        self.session.select([name], reveal=True)
