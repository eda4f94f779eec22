"""What every question about time starts from."""

import copy
import math
from typing import Self

import numpy as np

from anticip.errors import TooWide
from anticip.inference.conflict import impossible
from anticip.inference.evidence import Evidence
from anticip.inference.layout import Layout
from anticip.model import Model
from anticip.temporal.exact import Exact
from anticip.temporal.history import (
    Events,
    History,
    Observations,
    Seen,
    aligned,
    resets_of,
    sightings,
)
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
        self.seen, self._resets = aligned(
            sightings(observations), resets_of(repairs, replacements, punish)
        )
        self.history = self.history_of(self.seen)
        self.persistence.check(self.history)

    def history_of(self, seen: list[Seen], layout: Layout | None = None) -> History:
        return History(layout or self.layout, seen, self._resets)

    def with_findings(self, seen: list[Seen]) -> Self:
        story = copy.copy(self)
        story.seen, story.history = seen, self.history_of(seen)
        return story

    def until(self, time: float) -> Self:
        """With only what had been seen by a time."""
        seen = [each for each in self.seen if each.start < time or each.end == time]
        return self.with_findings([each._replace(end=min(each.end, time)) for each in seen])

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
