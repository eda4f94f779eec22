"""Temporal diagnoses: the most probable sequences of modes at the observed times."""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from numbers import Integral, Real
from typing import TYPE_CHECKING, Literal

import numpy as np

from anticip.circuit.factors import Floats, log
from anticip.errors import AnticipError, EvidenceError, TooWide
from anticip.inference.static import check_question
from anticip.markup import shielded
from anticip.model import Model
from anticip.temporal.history import ROUNDING, Observations
from anticip.temporal.joint import log_likelihood
from anticip.temporal.problem import Problem
from anticip.temporal.story import Story

if TYPE_CHECKING:
    import pandas as pd

_Options = Iterator[tuple[int, float]]  # next states with their steps, the most promising first
_MOST_STATES = 2**20
_MOST_MATRIX = 2**11
_MOST_MERGED = 2**10  # joint states for which a whole step is written out as one matrix
_MOST_SEARCHED = 2**28  # joint states × expansions


@dataclass(frozen=True)
class Trajectory:
    """One diagnosis: the state of each component at each of `times`.

    - `steps`: the probability of each transition between them, before any evidence.
    - `joint`: P(trajectory, observations). `probability`: P(trajectory | observations).
    - `revised`: its share among the plausible trajectories; None if they are too many to total.
    """

    times: tuple[float, ...]
    states: dict[str, tuple[str, ...]]
    steps: tuple[float, ...]
    joint: float
    probability: float
    revised: float | None


class Trajectories(tuple[Trajectory, ...]):
    """Diagnoses, the most probable first. There are none if no trajectory is plausible."""

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each (rank, time), with the components' states and the probability."""
        import pandas as pd

        frames = {
            rank: pd.DataFrame(each.states, each.times).assign(
                **{"P(trajectory)": each.probability}
            )
            for rank, each in enumerate(self, 1)
        }
        return pd.concat(frames, names=["rank", "time"]) if frames else pd.DataFrame()

    def __repr__(self) -> str:
        return repr(self.to_pandas()) if self else "No trajectory is plausible."

    def _repr_html_(self) -> str:
        return shielded(self.to_pandas().to_html()) if self else repr(self)


def trajectories(
    model: Model,
    observations: Observations,
    k: int = 3,
    plausibility: float = 0.0,
    *,
    per: Literal["assignment", "component"] = "assignment",
) -> Trajectories:
    """The `k` most probable sequences of the components' states, one for each observed time.

    The components are the processes, and the unchanging nodes that bear on the observations. Every
    step must have probability `plausibility` at least: `per` whole assignment, or per component
    (processes that are coupled by their rates count as one).
    """
    check_question("trajectories", model)
    if not isinstance(k, Integral) or k < 1:
        raise AnticipError(f"k= must be a whole number, 1 or more, not {k!r}.")
    if not isinstance(plausibility, Real) or not 0 <= plausibility <= 1:
        raise AnticipError(f"plausibility= must be from 0 to 1, not {plausibility!r}.")
    if per not in ("assignment", "component"):
        raise AnticipError(f"per= must be 'assignment' or 'component', not {per!r}.")
    story = Story(model, observations)
    if story.history.records or not story.history.looks:
        raise EvidenceError("trajectories takes observations at instants, one at least.")
    lattice = _Lattice(Problem(story.persistence, story.history))
    total = lattice.total(lattice.steps)
    if total + lattice.constant == -np.inf:
        raise story.impossible()
    least = math.log(plausibility) - ROUNDING if plausibility else -math.inf
    steps = lattice.steps
    whole = per == "assignment" and plausibility > 0
    if whole and lattice.size <= _MOST_MERGED:
        steps, whole = [[reduce(_side_by_side, each, np.zeros((1, 1)))] for each in steps], False
    # If the whole step is still to be tested, testing its parts gives a bound for the search.
    steps = [[np.where(matrix >= least, matrix, -np.inf) for matrix in each] for each in steps]
    plausible = None if whole else lattice.total(steps)
    best = itertools.islice(lattice.best(steps, least if whole else -math.inf), k)
    return Trajectories(
        Trajectory(
            tuple(lattice.times),
            lattice.names(path),
            tuple(np.exp(lattice.step_logs(path)).tolist()),
            math.exp(joint) if (joint := score + lattice.constant) < 709 else math.inf,
            math.exp(score - total),
            None if plausible is None else math.exp(score - plausible),
        )
        for score, path in best
    )


def _side_by_side(a: Floats, b: Floats) -> Floats:
    return (a[:, None, :, None] + b[None, :, None, :]).reshape(len(a) * len(b), -1)


def _pull(logs: Floats, matrices: Sequence[Floats], add: np.ufunc) -> Floats:
    """For each state, the sum or the best, over the next states, of the step times `logs`."""
    for matrix in matrices:
        columns = logs.reshape(len(matrix), -1)
        logs = reduce(add, (columns[to, :, None] + matrix[:, to] for to in range(len(matrix))))
    return logs.ravel()


def _row(matrices: Sequence[Floats], state: int) -> Floats:
    parts = np.unravel_index(state, [len(matrix) for matrix in matrices])
    rows = (matrix[part] for matrix, part in zip(matrices, parts, strict=True))
    return reduce(np.add.outer, rows, np.zeros(1)).ravel()


class _Lattice:
    """In logs: the weight of each joint state at each observed time, and each unit's steps."""

    def __init__(self, problem: Problem) -> None:
        self.constant, self._units = problem.constant, problem.units
        self.size = math.prod(unit.size for unit in self._units)
        if not self._units:
            raise EvidenceError("No node that lasts bears on these observations. Add dynamics.")
        if self.size > _MOST_STATES or max(unit.size for unit in self._units) > _MOST_MATRIX:
            raise TooWide(
                f"The components have over {_MOST_STATES:,} joint states, or coupled ones over "
                f"{_MOST_MATRIX:,}. Use forecast, which gives each one's beliefs.",
                min(self.size, 1e30),
            )
        scope = tuple(number for unit in self._units for number in unit.numbers)
        looks, self.times = problem.as_one_block().looks, sorted(problem.history.looks)
        times = sorted({0.0, *self.times})
        self._weights = [log_likelihood(looks.get(t, []), scope, problem.sizes) for t in times]
        self.steps = [
            [log(unit.ahead(start, np.array([end]))[0]) for unit in self._units]
            for start, end in itertools.pairwise(times)
        ]
        if self.times[0]:  # time 0 is not part of a trajectory, so it is summed out
            backward = [matrix.T for matrix in self.steps.pop(0)]
            start = _pull(self._weights.pop(0), backward, np.logaddexp)
            self._weights[0] = self._weights[0] + start

    def _ahead(self, steps: list[list[Floats]], add: np.ufunc) -> list[Floats]:
        found = [self._weights[-1]]
        for matrices, weights in zip(steps[::-1], self._weights[-2::-1], strict=True):
            found.append(weights + _pull(found[-1], matrices, add))
        return found[::-1]

    def total(self, steps: list[list[Floats]]) -> float:
        return float(np.logaddexp.reduce(self._ahead(steps, np.logaddexp)[0]))

    def best(
        self, steps: list[list[Floats]], least: float
    ) -> Iterator[tuple[float, tuple[int, ...]]]:
        """Paths by falling score: a best-first search, with a bound on what each can gain."""
        bounds = self._ahead(steps, np.maximum)
        queue: list[tuple[float, int, tuple[int, ...], float, float, _Options]] = []

        def offer(path: tuple[int, ...], score: float, options: _Options) -> None:
            for state, step in itertools.islice(options, 1):
                bound = score + step + bounds[len(path)][state]
                # Of equal bounds the longest path goes first, or ties would all be explored.
                entry = -round(bound, 9), -len(path), (*path, state), step, score, options
                heapq.heappush(queue, entry)

        def expand(path: tuple[int, ...], score: float) -> None:
            row = _row(steps[len(path) - 1], path[-1]) if path else np.zeros(self.size)
            gains = np.where(row >= least, row + bounds[len(path)], -np.inf)
            states = np.flatnonzero(gains > -np.inf)
            states = states[np.argsort(-gains[states], kind="stable")]
            offer(path, score, zip(map(int, states), row[states], strict=True))

        expand((), 0.0)
        searched = 0
        while queue:
            _, _, path, step, before, options = heapq.heappop(queue)
            offer(path[:-1], before, options)
            score = float(before + step + self._weights[len(path) - 1][path[-1]])
            if len(path) == len(self.times):
                yield score, path
            elif (searched := searched + max(self.size, 256)) > _MOST_SEARCHED:
                raise TooWide("The search for trajectories is too long. Lower k or plausibility.")
            else:
                expand(path, score)

    def step_logs(self, path: tuple[int, ...]) -> list[float]:
        moves = zip(self.steps, itertools.pairwise(path), strict=True)
        return [_row(matrices, here)[there] for matrices, (here, there) in moves]

    def names(self, path: tuple[int, ...]) -> dict[str, tuple[str, ...]]:
        pairs = [pair for u in self._units for pair in zip(u.numbers, u.nodes, strict=True)]
        indices = np.unravel_index(path, [len(node.states) for _, node in pairs])
        found = sorted(zip(pairs, indices, strict=True), key=lambda each: each[0][0])
        return {node.name: tuple(node.states[i] for i in own) for (_, node), own in found}
