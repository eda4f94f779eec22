"""From the verdicts of the bindings to evidence. Few patterns of it occur, so each has a number."""

import copy

import numpy as np

from anticip.circuit.factors import Floats
from anticip.errors import EvidenceError
from anticip.inference.evidence import Evidence, Not, encode
from anticip.inference.layout import Layout
from anticip.model.watch import Watch
from anticip.monitors.tape import Array, Tape


class Patterns:
    """Verdicts come with a row for each binding, in the order of `Watch.bound`."""

    def __init__(self, layout: Layout, watch: Watch) -> None:
        self.layout, self._bound = layout, list(watch.bindings)
        rows = {(node, state): row for row, (node, state, _) in enumerate(watch.bound())}
        counts = np.array([len(binding) for binding in watch.bindings.values()], np.intp)
        self._starts = np.cumsum(counts) - counts
        states = [
            (layout.span(name).start + index, owner, rows.get((name, state), -1))
            for owner, name in enumerate(self._bound)
            for index, state in enumerate(layout.nodes[name].states)
        ]
        self._places, self._owners, self._rows = np.array(states, np.intp).reshape(-1, 3).T
        self._complete = counts == [len(layout.nodes[name].states) for name in self._bound]
        self.forget()
        self.override({})

    def forget(self) -> None:
        """Start numbering again. The numbers given so far mean nothing afterwards."""
        self.weights = Tape()
        """The likelihood of every state, for each pattern."""
        self.log_scales = Tape()
        """What each pattern's likelihoods were divided by."""
        self._verdicts = Tape()
        self._overrides: list[dict[str, object]] = []
        self._numbers: dict[bytes, int] = {}

    def override(self, evidence: Evidence) -> None:
        """In the patterns to come, these findings stand in place of their nodes' bindings."""
        if not hasattr(evidence, "items"):
            raise EvidenceError(
                f"evidence= must be a dict from nodes to findings: {evidence!r:.80}."
            )
        self._given, self._scale = encode(self.layout, evidence)
        self._override = copy.deepcopy(dict(evidence))
        self._overridden = np.array([name in evidence for name in self._bound], bool)
        self._numbers = {}

    def numbers(self, verdicts: Array) -> Array:
        """The number of each sample's pattern."""
        changed = np.ones(verdicts.shape[1], bool)
        (verdicts[:, 1:] != verdicts[:, :-1]).any(axis=0, out=changed[1:])
        starts = np.flatnonzero(changed)
        keys = list(map(bytes, np.ascontiguousarray(verdicts[:, starts].T)))
        if new := [key for key in dict.fromkeys(keys) if key not in self._numbers]:
            count = self.weights.stop
            rows = np.frombuffer(b"".join(new), np.int8).reshape(len(new), len(verdicts))
            self.weights = self.weights.extended(self._likelihoods(rows))
            self.log_scales = self.log_scales.extended(np.full(len(new), self._scale))
            self._verdicts = self._verdicts.extended(rows)
            self._overrides += [self._override] * len(new)
            self._numbers.update(zip(new, range(count, count + len(new)), strict=True))
        found = np.array([self._numbers[key] for key in keys], np.int32)
        return found if len(found) == len(changed) else found[np.cumsum(changed) - 1]

    def _likelihoods(self, verdicts: Array) -> Floats:
        weights = np.tile(self._given, (len(verdicts), 1))
        if self._bound:
            trues, unknowns = (
                np.add.reduceat(verdicts == value, self._starts, axis=1, dtype=np.intp)
                for value in (1, 0)
            )
            silent = ((trues == 0) & ((unknowns > 0) | self._complete)) | self._overridden
            trues = trues[:, self._owners]
            holds = (verdicts[:, self._rows] > 0) & (trues == 1)
            named = np.where(self._rows < 0, trues == 0, holds)
            weights[:, self._places] *= named | silent[:, self._owners]
        return weights

    def allows(self, number: int, name: str) -> bool:
        """Whether a pattern leaves a node any state."""
        return bool(self.weights.view(number, number + 1)[0, self.layout.span(name)].any())

    def verdicts(self, numbers: Array) -> Array:
        """The verdicts that have these numbers."""
        return self._verdicts.take(numbers).T

    def findings(self, number: int) -> dict[str, object]:
        """A pattern as `infer` takes it. A node with two true formulas is in no state."""
        weights, found = self.weights.view(number, number + 1)[0], dict[str, object]()
        for name in self._bound:
            states, own = self.layout.nodes[name].states, weights[self.layout.span(name)].tolist()
            if sum(own) == 1:
                found[name] = states[own.index(max(own))]
            elif not all(own):
                found[name] = Not(*(s for s, weight in zip(states, own, strict=True) if not weight))
        found |= self._overrides[number]
        return {name: finding for name, finding in found.items() if finding is not None}
