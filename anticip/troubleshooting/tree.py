"""`decision_tree`: the order in which to run the tests, settled beforehand."""

import json
import math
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
from anticip.inference.one_case import one_case
from anticip.inference.static import check_question
from anticip.markup import shielded
from anticip.model import Model
from anticip.model.curves import positive
from anticip.model.distributions import Floats
from anticip.progress import shown
from anticip.saving import replace_file
from anticip.tables import table_bytes
from anticip.troubleshooting import tree_search
from anticip.troubleshooting.rules import Chosen
from anticip.troubleshooting.testability import percent, suffix_of
from anticip.troubleshooting.testability_responses import Responses, Weights, responses
from anticip.troubleshooting.tree_drawing import Step, to_dot, to_svg
from anticip.troubleshooting.tree_steps import Walker

SUFFIXES = (".svg", ".dot", ".json", ".csv", ".tsv", ".xlsx")
_EFFORT = 3000  # points looked at to improve the first tree
SHOWN_TESTS = 25
_CONFIDENCE = 0.95
_UNSURE = "False alarms and misses can lead to a wrong conclusion, so read the figure beside it."
_UNREPEATED = "If a second run of a test can come out differently, confirming failures may help."
_REJOINED = "After a false alarm, a path rejoins another branch. A test met again is run again."
_CONFIRMED = "An outcome marked 'twice' counts only if the test fails again within two more runs."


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
        """The most tests on a path that rejoins no other, not counting repeats."""
        return max(step.depth for step in self.steps)

    def follow(self, outcomes: Mapping[str, str] | None = None) -> Step:
        """Where these outcomes lead: to a conclusion, or to the first test that has none yet."""
        if not isinstance(outcomes, Mapping | None):
            raise EvidenceError(
                f"follow takes a dict from tests to outcomes, not {outcomes!r:.80}."
            )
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
        joined = [0.0] * len(self.steps)
        for step in self.steps:
            for outcome, chance in step.rejoins.items():
                joined[step.next[outcome]] += chance
        for number, step in enumerate(self.steps, 1):
            for outcome, place in step.next.items():
                after = self.steps[place]
                then = (None, after.conclusion) if after.test is None else (place + 1, "")
                chance = step.rejoins.get(outcome, after.probability - joined[place])
                rows.append((number, step.test, step.cost, step.said(outcome), *then, chance))
        rows = rows or [(1, "", 0.0, "", None, self.steps[0].conclusion, 1.0)]
        columns = ["step", "test", "cost", "outcome", "go_to", "conclusion", "probability"]
        return pd.DataFrame(rows, columns=columns).astype({"go_to": "Int64"}).set_index("step")

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as in the JSON file. `next` holds places in `steps`, from 0."""
        return {**vars(self), "notes": [*self.notes], "steps": [x._asdict() for x in self.steps]}

    def to_svg(self, most: int | None = None) -> str:
        """The picture. With `most`, only that many of the likeliest tests are drawn."""
        return to_svg(self.steps, None if most is None else math.ceil(positive(most, "most=")))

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
        replace_file(path, self.to_bytes(suffix_of(path)))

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
        return shielded(
            f"<p><b>Decision tree:</b> {escape(self.summary)}.</p>"
            f'<div style="overflow:auto">{to_svg(self.steps, SHOWN_TESTS, themed=True)}</div>'
            f"<p><small>{escape(' '.join(self.notes))}</small></p>"
        )


@shown()
def decision_tree(
    model: Model,
    evidence: "Evidence | pd.Series | None" = None,
    *,
    faults: Chosen = None,
    tests: Chosen = None,
    weights: Weights | None = None,
    no_fault: float = 0.0,
    confidence: float = _CONFIDENCE,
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

    A conclusion that is less probable than `confidence` is checked by other tests, if any can. If
    they refute it, the search for the fault goes on.

    With `confirm`, a test that gives false alarms counts as failed only if it then fails again,
    within two more runs. That helps long paths a lot, if the runs do err independently.
    """
    check_question("decision_tree", model)
    evidence = one_case("decision_tree", model, evidence)
    if positive(no_fault, "no_fault=", or_zero=True) >= 1 or positive(noise, "noise=") >= 1:
        raise AnticipError("no_fault= and noise= are probabilities below 1.")
    if positive(confidence, "confidence=", or_zero=True) > 1:
        raise AnticipError(f"confidence= is a probability from 0 to 1, not {confidence!r}.")
    effort = positive(effort, "effort=", or_zero=True)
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
    plan = tree_search.planned(seen.outcomes[rows], noise)
    search = tree_search.Search(plan, masses.clip(1e-12), seen.costs, noise)
    walker, root = Walker(seen, plan, runs, repeated, confidence), search.greedy(suspects)
    found, planned_cost = walker.walk(root, masses), root.cost
    search.improve(root, effort * _EFFORT)
    optimal = root.proven
    # The search prices neither errors nor checks, so its saving may be lost, or not worth a walk.
    if root.cost < planned_cost * (0.99 if found.checks else 1):
        searched = walker.walk(root, masses)
        optimal &= searched.cost <= found.cost
        found = min(searched, found, key=lambda each: each.cost)
    assumed = "one fault or none" if no_fault else "exactly one fault"
    is_unsure = found.accuracy < max(confidence, _CONFIDENCE) * (1 - 1e-9)
    notes = {
        f"It assumes {assumed}, weighted by {seen.basis}, and tests that err independently.": True,
        _CONFIRMED: repeated.any(),
        _REJOINED: any(step.rejoins for step in found.steps),
        _UNSURE: is_unsure,
        _UNREPEATED: is_unsure and not confirm,
    }
    return DecisionTree(
        found.steps,
        found.cost,
        found.runs,
        found.accuracy,
        optimal and not found.checks and not repeated.any(),
        seen.exact and seen.independent,
        (*filter(notes.get, notes), *seen.notes),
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
