"""The rules of the troubleshooting game: one hidden fault, and moves that cost."""

import statistics
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from anticip.circuit.swarm import generator
from anticip.errors import (
    AnticipError,
    EvidenceError,
    ImpossibleEvidence,
    ModelError,
    listing,
    suggestion,
)
from anticip.inference.evidence import Evidence, likelihood
from anticip.inference.static import check_question
from anticip.model import Costs, Model, Node
from anticip.temporal.look import infer
from anticip.troubleshooting.actions import upstream
from anticip.troubleshooting.coach import Choice, Coach, Kind, Move, chances
from anticip.troubleshooting.debrief import Debrief
from anticip.troubleshooting.question import one_case
from anticip.troubleshooting.rules import Chosen, Prices, faults_of, is_assumed, tests_of
from anticip.troubleshooting.session import Troubleshooter

# Stand-ins for a model with no such costs. With all of them alike, no test would be worth running.
_TESTS_AN_INSPECTION = 5
_INSPECTIONS_A_REPAIR = 2
_SYMPTOMS_TRIED = 8


class Round:
    """One case. Exactly one part is faulty, and the round is over when that part is repaired.

    The symptom comes first, and the fault is then drawn given it, so the odds are true to the deal.
    """

    def __init__(
        self,
        model: Model,
        evidence: Evidence | None = None,
        *,
        faults: Chosen = None,
        tests: Chosen = None,
        at: float | None = None,
        seed: int = 0,
    ) -> None:
        check_question("Game", model)
        random, self.seed = generator(seed).spawn(1)[0], seed
        self.parts = _parts(model, faults)
        self.tests = {n.name: n for n in tests_of(model, tests) if n.name not in self.parts}
        self.prices, self.has_stand_ins = _prices(model, self.parts, self.tests)
        parts = list(self.parts)
        try:
            infer(model, at=at, single_fault=parts)
        except ImpossibleEvidence:
            raise ModelError(
                f"The game needs exactly one of {listing(parts)} to be faulty, and that cannot be. "
                "If they are all new, give a later time with at=; or choose others with faults=."
            ) from None
        given = one_case("Game", model, evidence)
        self.symptoms = _states(model, given) or self._symptom(model, at, random)
        self.model = _priced(model, self.prices, self.symptoms)
        self._job = Troubleshooter(
            self.model,
            self.symptoms,
            faults=parts,
            tests=[*parts, *self.tests],
            at=at,
            single_fault=parts,
            truth={},
            seed=seed,
        )
        self._coach = Coach(self._job, self.parts, self.prices)
        self.ages = self._job.ages
        self.moves: tuple[Move, ...] = ()
        self._debrief: Debrief | None = None

    def _symptom(
        self, model: Model, at: float | None, random: np.random.Generator
    ) -> dict[str, str]:
        """A sign that the faults often cause, and that leaves much doubt about which one did."""
        parts = list(self.parts)
        faulty = infer(model, at=at, single_fault=parts)
        sound = infer(model, at=at, do={name: node.healthy for name, node in self.parts.items()})
        signs = {
            (name, state): excess
            for name, node in model.nodes.items()
            if name in self.tests or (node.role == "effect" and name not in self.parts)
            for state, excess in zip(node.states, faulty.of(name) - sound.of(name), strict=True)
            if state != node.healthy and excess > 1e-9
        }
        if not signs:
            return {}
        weights = np.array(list(signs.values()))
        tried = np.argsort(random.exponential(size=len(signs)) / weights)[:_SYMPTOMS_TRIED]
        cases = [dict([sign]) for sign in map(list(signs).__getitem__, tried)]
        odds = chances(infer(model, pd.DataFrame(cases), at=at, single_fault=parts), self.parts)
        worth = weights[tried] * np.maximum(1 / (odds**2).sum(axis=-1) - 1, 1e-9)
        return cases[random.choice(len(cases), p=worth / worth.sum())]

    @property
    def cost(self) -> float:
        return sum((move.cost for move in self.moves), 0.0)

    @property
    def is_over(self) -> bool:
        return bool(self.moves) and self.moves[-1].is_cure

    @property
    def findings(self) -> Evidence:
        """The symptoms, and all that the moves have shown."""
        return self._job.findings

    @property
    def odds(self) -> "pd.Series[float]":
        """The probability of each part being the faulty one, given the findings."""
        beliefs = self._job.beliefs
        odds = pd.Series(chances(beliefs, self.parts), list(self.parts), name="probability")
        odds.attrs["exact"] = beliefs.exact
        return odds

    def play(self, kind: Kind, name: str) -> Move:
        """Pay for a move, and see what comes of it."""
        self._check_open()
        offered, what = (self.tests, "test") if kind == "test" else (self.parts, "part")
        if not isinstance(name, str) or name not in offered:
            known = f"The {what}s are {listing(offered)}." if offered else "This game has none."
            raise AnticipError(f"There is no {what} {name!r}. {known}{suggestion(name, offered)}")
        seen = self.findings.get(name)
        if seen is not None and (kind != "repair" or seen == offered[name].healthy):
            raise AnticipError(f"You already know that {name} is {seen!r}. Choose another move.")
        move, self._job = self._coach.take(self._job, kind, name)
        self.moves += (move,)
        return move

    def give_up(self) -> None:
        """Have the coach finish the job, on your bill."""
        self._check_open()
        self.moves += tuple(replace(move, by_coach=True) for move in self._coach.finish(self._job))

    def _check_open(self) -> None:
        if self.is_over:
            raise AnticipError("This case is closed. Read its debrief(), or go to the next_case().")

    def debrief(self) -> Debrief:
        if not self.is_over:
            raise AnticipError("The debrief tells the fault. Repair it first, or give_up().")
        if self._debrief is None:
            self._debrief = Debrief.of(self._coach, self.moves)
        return self._debrief


def _states(model: Model, evidence: Evidence) -> dict[str, str]:
    found = {}
    for name, finding in evidence.items():
        node = model.nodes[name]
        (possible,) = likelihood(node, finding).nonzero()
        if len(possible) != 1:
            raise EvidenceError(
                f"A symptom is one state, not {finding!r}. Those of {name} are "
                f"{listing(node.states)}."
            )
        found[name] = node.states[possible[0]]
    return found


def _parts(model: Model, faults: Chosen) -> dict[str, Node]:
    """The chosen nodes, or else the health nodes that no other one causes."""
    found = {node.name: node for node in faults_of(model, faults)}
    if faults is not None:
        return found
    nodes = model.nodes
    return {
        name: node
        for name, node in found.items()
        if not node.parents or upstream(nodes, node.parents).isdisjoint(found)
    }


def _prices(
    model: Model, parts: Mapping[str, Node], tests: Mapping[str, Node]
) -> tuple[dict[Choice, float], bool]:
    """The price of each move, and whether any is a stand-in."""
    given = Prices(model)
    found: dict[Choice, float] = {("test", n): given.of(tests[n]) for n in tests}
    usual = _TESTS_AN_INSPECTION * statistics.median([p for p in found.values() if p] or [1])
    unsensed = [is_assumed(node) for node in (*parts.values(), *tests.values())]
    unmended = [is_assumed(node, "fix") and is_assumed(node, "replace") for node in parts.values()]
    no_inspections, no_repairs = all(unsensed[: len(parts)]), all(unmended)
    for name, node in parts.items():
        look = found["inspect", name] = usual if no_inspections else given.of(node)
        cheaper = min(given.of(node, "fix"), given.of(node, "replace"))
        found["repair", name] = _INSPECTIONS_A_REPAIR * look if no_repairs else cheaper
    return found, any(unsensed) or any(unmended)


def _priced(model: Model, prices: Mapping[Choice, float], symptoms: Evidence) -> Model:
    """A copy with the game's prices. To see whether a repair has cured the symptoms is free."""

    def priced(node: Node) -> Node:
        name = node.name
        look = 0 if name in symptoms else prices.get(("inspect", name), prices.get(("test", name)))
        return replace(node, costs=Costs(look, replace=prices.get(("repair", name))))

    snapshot = model.snapshot()
    return Model.from_snapshot(replace(snapshot, nodes=tuple(map(priced, snapshot.nodes))))
