"""`decision_tree`: the order in which to run the tests, settled beforehand."""

import json
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anticip.errors import AnticipError, EvidenceError, ImpossibleEvidence, listing
from anticip.inference.evidence import Evidence, describe
from anticip.inference.static import check_question
from anticip.model import Model
from anticip.model.curves import positive
from anticip.model.distributions import Floats
from anticip.saving import replace_file
from anticip.tables import table_bytes
from anticip.troubleshooting import tree_search
from anticip.troubleshooting.rules import Chosen
from anticip.troubleshooting.testability import percent
from anticip.troubleshooting.testability_responses import Responses, Weights, responses
from anticip.troubleshooting.tree_drawing import Step, to_dot, to_svg

NO_FAULT = "no fault"
SUFFIXES = (".svg", ".dot", ".json", ".csv", ".tsv", ".xlsx")
_EFFORT = 3000  # points looked at to improve the first tree
SHOWN_TESTS = 25
_UNCONFIRMED = "No test is run twice, so one false alarm or miss can lead to a wrong conclusion."
_CONFIRMED = "An outcome marked 'twice' counts only if the test fails again within two more runs."
_WORTH_NAMING = 0.2  # the probability from which a leaf names a fault that the plan had cleared


@dataclass(frozen=True, repr=False, eq=False)
class DecisionTree:
    """Tests to run, one after another, until the fault is found or no test can say more."""

    steps: tuple[Step, ...]
    """`steps[0]` comes first. The tests come before the conclusions."""
    expected_cost: float
    """Of the tests on the way to a conclusion, with their false alarms and misses."""
    expected_tests: float
    accuracy: float
    """The probability that the conclusion names the true fault among its suspects."""
    optimal: bool
    """Whether the search has shown that no tree is cheaper, on the outcomes that it plans for."""
    exact: bool
    notes: tuple[str, ...]
    """What was assumed."""

    @property
    def expected_suspects(self) -> float:
        """How many faults the conclusion names, on average."""
        return sum(step.probability * len(step.suspects) for step in self.steps)

    @property
    def depth(self) -> int:
        """The most tests on a path, not counting repeats."""
        return max(step.depth for step in self.steps)

    def follow(self, outcomes: Mapping[str, str] | None = None) -> Step:
        """Where these outcomes lead: to a conclusion, or to the first test that has none yet."""
        step, outcomes = self.steps[0], outcomes or {}
        while step.test is not None and (outcome := outcomes.get(step.test)) is not None:
            if str(outcome) not in step.next:
                raise EvidenceError(
                    f"{step.test} has no outcome {outcome!r}. They are {listing(step.next)}."
                )
            step = self.steps[step.next[str(outcome)]]
        return step

    def to_pandas(self) -> pd.DataFrame:
        """A procedure to follow: a row for each outcome of each step, numbered from 1."""
        rows: list[tuple[Any, ...]] = []
        for number, step in enumerate(self.steps, 1):
            for outcome, place in step.next.items():
                after = self.steps[place]
                then = (None, after.conclusion) if after.test is None else (place + 1, "")
                rows.append(
                    (number, step.test, step.cost, step.said(outcome), *then, after.probability)
                )
        rows = rows or [(1, "", 0.0, "", None, self.steps[0].conclusion, 1.0)]
        columns = ["step", "test", "cost", "outcome", "go_to", "conclusion", "probability"]
        return pd.DataFrame(rows, columns=columns).astype({"go_to": "Int64"}).set_index("step")

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as in the JSON file. `next` holds places in `steps`, from 0."""
        return {**vars(self), "notes": [*self.notes], "steps": [x._asdict() for x in self.steps]}

    def to_svg(self, most: int | None = None) -> str:
        """The picture. With `most`, only that many of the likeliest tests are drawn."""
        return to_svg(self.steps, most)

    def to_bytes(self, suffix: str) -> bytes:
        """What `save` writes to a file with this suffix."""
        match suffix.lower():
            case ".svg":
                return self.to_svg().encode()
            case ".dot":
                return to_dot(self.steps).encode()
            case ".json":
                return json.dumps(self.to_dict(), indent=1).encode()
            case ".csv" | ".tsv" | ".xlsx":
                return table_bytes(self.to_pandas().astype(object), suffix)
        raise AnticipError(f"A tree cannot be saved as {suffix!r}. It takes {listing(SUFFIXES)}.")

    def save(self, path: str | Path) -> None:
        """Write a picture (.svg, .dot), a procedure (.csv, .tsv, .xlsx) or data (.json)."""
        replace_file(path, self.to_bytes(Path(path).suffix))

    @property
    def summary(self) -> str:
        return (
            f"expected cost {self.expected_cost:.4g} in {self.expected_tests:.3g} runs "
            f"(depth {self.depth:,}); ends at {self.expected_suspects:.3g} suspects on average, "
            f"which include the fault {percent(self.accuracy)} of the time"
        ) + ("" if self.exact else " (approximate)")

    def __repr__(self) -> str:
        first = self.steps[0].test
        start = "with no test worth running" if first is None else f"from {first!r}"
        return f"<DecisionTree {start}: {self.summary}>"

    def _repr_svg_(self) -> str:
        return self.to_svg(SHOWN_TESTS)

    def _repr_html_(self) -> str:
        return (
            f"<p><b>Decision tree:</b> {escape(self.summary)}.</p>"
            f'<div style="overflow:auto">{to_svg(self.steps, SHOWN_TESTS, themed=True)}</div>'
            f"<p><small>{escape(' '.join(self.notes))}</small></p>"
        )


def decision_tree(
    model: Model,
    evidence: Evidence | None = None,
    *,
    faults: Chosen = None,
    tests: Chosen = None,
    weights: Weights | None = None,
    no_fault: float = 0.0,
    confirm: bool = False,
    noise: float = 0.15,
    effort: float = 1.0,
    at: float | None = None,
) -> DecisionTree:
    """A tree of tests that narrows one fault down as far as they can, at a low expected cost.

    It assumes exactly one fault, or none with probability `no_fault`, and tests that err
    independently. `evidence` is what is known at the start. Faults weigh as their probabilities of
    being the only one at the time `at`; `faults`, `tests` and `weights` are as in `testability`.

    An outcome clears a fault if it is under `noise` times as likely as with some other fault.
    Likelier outcomes are planned for, so a fault can end at several leaves. `expected_cost` and
    `accuracy` count every error. `effort` scales the search; with 0 the tree is greedy.

    With `confirm`, a test that gives false alarms counts as failed only if it then fails again,
    within two more runs. That helps long paths a lot, if the runs do err independently.
    """
    check_question("decision_tree", model)
    if not isinstance(evidence, Mapping | None):
        raise EvidenceError("decision_tree takes one case. Pass its findings as a dict.")
    if positive(no_fault, "no_fault=", or_zero=True) >= 1 or positive(noise, "noise=") >= 1:
        raise AnticipError("no_fault= and noise= are probabilities below 1.")
    effort, evidence = positive(effort, "effort=", or_zero=True), evidence or {}
    seen = responses(model, evidence, faults, tests, weights, ("single_fault", "rate"), at)
    seen, runs, repeated = _confirming(seen, confirm)
    rows = slice(len(seen.modes) + (no_fault > 0))
    findings = seen.findings[rows]
    with np.errstate(divide="ignore"):
        fits = np.log(findings).sum(axis=1)
        masses = fits + np.log(np.append(seen.weights * (1 - no_fault), no_fault)[rows])
    if masses.max() == -np.inf:
        told = ", ".join(describe(name, finding) for name, finding in evidence.items())
        raise ImpossibleEvidence(f"No single fault explains {told}. Retract a finding.", evidence)
    masses = np.exp(masses - masses.max())
    masses /= masses.sum()
    suspects = np.flatnonzero((fits > fits[masses > 0].max() + np.log(noise)) | (masses > noise))
    # A fault that weighs nothing is still told apart, after the others.
    search = tree_search.Search(
        tree_search.planned(seen.outcomes[rows], noise), masses.clip(1e-12), seen.costs, noise
    )
    root = search.run(suspects, effort * _EFFORT)
    steps, figures = _steps(root, seen, masses, runs, repeated)
    assumed = "one fault or none" if no_fault else "exactly one fault"
    return DecisionTree(
        steps,
        *figures,
        root.proven and not repeated.any(),  # the search does not price the repeats
        seen.exact,
        (
            f"It assumes {assumed}, weighted by {seen.basis}, and tests that err independently.",
            _CONFIRMED if repeated.any() else _UNCONFIRMED,
            *seen.notes,
        ),
    )


def _confirming(seen: Responses, confirm: bool) -> tuple[Responses, Floats, NDArray[np.bool_]]:
    """The responses once failures are confirmed, the mean runs, and which tests are repeated."""
    shape = seen.outcomes.shape
    if not confirm:
        return seen, np.broadcast_to(1.0, shape[:2]), np.zeros(shape[1], bool)
    passes = np.arange(shape[2]) == np.array([t.axis.healthy for t in seen.tests]).reshape(-1, 1)
    fails = (seen.outcomes * ~passes).sum(axis=2)
    repeated = (fails[-1] > 0) & (fails[-1] < 0.5)
    overturned = ((1 - fails) ** 2 * repeated)[..., None]
    outcomes = seen.outcomes + overturned * np.where(passes, fails[..., None], -seen.outcomes)
    return replace(seen, outcomes=outcomes), 1 + repeated * fails * (2 - fails), repeated


def _steps(
    root: tree_search.Point,
    seen: Responses,
    masses: Floats,
    runs: Floats,
    repeated: NDArray[np.bool_],
) -> tuple[tuple[Step, ...], tuple[float, float, float]]:
    """The tree level by level, with the true probabilities; and its cost, runs and accuracy."""
    labels = [*(mode.label for mode in seen.modes), NO_FAULT]
    nodes = [*(mode.node.name for mode in seen.modes), None]
    tests: list[Step] = []
    leaves: list[Step] = []
    cost = count = accuracy = 0.0
    # Each entry ends with the branches of its parent and its outcome, to be told where it went.
    waiting = deque[tuple[tree_search.Point | None, Floats, int, dict[str, int], str]]()
    waiting.append((root, masses, 0, {}, ""))
    while waiting:
        point, here, depth, before, outcome = waiting.popleft()
        total = float(here.sum())
        if point is not None and point.test is not None:
            if len(tests) == tree_search.MOST_STEPS:
                raise tree_search.too_large()
            before[outcome], test = len(tests), seen.tests[point.test]
            price, times = (
                float(seen.costs[point.test]),
                float(here @ runs[: len(here), point.test]),
            )
            cost, count = cost + price * times, count + times
            twice = [x for x in test.states if repeated[point.test] and x != test.healthy]
            step = Step(test.name, price, {}, twice, {}, {}, {}, total, depth)
            tests.append(step)
            for index, state in enumerate(test.states):
                after = here * seen.outcomes[: len(here), point.test, index]
                branch = point.branches[point.test].get(index)
                waiting.append((branch, after, depth + 1, step.next, state))
            continue
        before[outcome], shares = ~len(leaves), here / (total or 1)
        likely = np.flatnonzero(shares >= _WORTH_NAMING).tolist()
        named = likely if point is None else point.rows.tolist()
        accuracy += float(here[named].sum())
        suspects, others = (
            {labels[row]: float(shares[row]) for row in sorted(rows, key=(-shares).__getitem__)}
            for rows in (named, [row for row in likely if row not in named])
        )
        where = {labels[row]: name for row in (*named, *likely) if (name := nodes[row])}
        leaves.append(Step(None, 0.0, {}, [], suspects, others, where, total, depth))
    for step in tests:
        step.next.update({k: len(tests) + ~to for k, to in step.next.items() if to < 0})
    return (*tests, *leaves), (cost, count, min(accuracy, 1.0))
