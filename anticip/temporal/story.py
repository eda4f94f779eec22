"""What every question about time starts from."""

import math

import numpy as np

from anticip.errors import TooWide
from anticip.inference.conflict import impossible
from anticip.inference.evidence import Evidence
from anticip.inference.layout import Layout
from anticip.model import Model
from anticip.temporal.exact import Exact
from anticip.temporal.history import Events, History, Observations, Seen, sightings
from anticip.temporal.persistence import Persistence
from anticip.temporal.problem import Problem


class Story:
    """A model at this moment, with what was seen of it and done to it."""

    def __init__(
        self,
        model: Model,
        observations: Observations,
        repairs: Events = None,
        replacements: Events = None,
        punish: float = 1.0,
    ) -> None:
        snapshot = model.snapshot()
        self.time_unit, self.now = snapshot.time_unit, snapshot.now
        self.layout = Layout(snapshot.nodes)
        self.persistence = Persistence(self.layout)
        self.seen = sightings(observations)
        self._events = list(repairs or ()), list(replacements or ()), punish
        self.history = self.history_of(self.seen)
        self.persistence.check(self.history)

    def history_of(self, seen: list[Seen], layout: Layout | None = None) -> History:
        return History(layout or self.layout, seen, *self._events)

    def impossible(self) -> Exception:
        """The error that names the findings at fault."""
        labelled: dict[str, Seen] = {}
        for each in self.seen:
            labelled[each.label + " again" * (each.label in labelled)] = each

        def is_impossible(findings: Evidence) -> bool:
            history = self.history_of([labelled[label] for label in findings])
            try:
                exact = Exact(Problem(self.persistence, history), np.zeros(1), False, math.inf)
            except TooWide:
                return False
            return exact.log_evidence == -np.inf

        return impossible({label: seen.finding for label, seen in labelled.items()}, is_impossible)
