"""The rules of the troubleshooting game: one hidden fault, and moves that cost."""

from dataclasses import replace

import pandas as pd

from anticip.circuit.swarm import generator
from anticip.errors import AnticipError, ImpossibleEvidence, ModelError, listing, suggestion
from anticip.inference.evidence import Evidence
from anticip.inference.one_case import one_case
from anticip.inference.static import check_question
from anticip.model import Model
from anticip.temporal.look import infer
from anticip.troubleshooting import dealing
from anticip.troubleshooting.actions import upstream
from anticip.troubleshooting.coach import Coach, Kind, Move, chances
from anticip.troubleshooting.debrief import Debrief
from anticip.troubleshooting.rules import Chosen, tests_of
from anticip.troubleshooting.session import Troubleshooter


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
        given = dealing.as_states(model, one_case("Game", model, evidence))
        self.all_parts = list(dealing.parts_of(model, faults))
        self.all_tests = [n.name for n in tests_of(model, tests) if n.name not in self.all_parts]
        model, parts = dealing.corner(model, self.all_parts, list(given), self.all_tests, random)
        self.parts = {name: model.nodes[name] for name in parts}
        self.tests = {name: model.nodes[name] for name in self.all_tests if name in model.nodes}
        self.sees = {name: upstream(model.nodes, [name]) & {*parts} for name in self.tests}
        """The parts that can affect each test."""
        self.prices, self.has_stand_ins = dealing.prices_of(model, self.parts, self.tests)
        try:
            infer(model, at=at, single_fault=parts)
        except ImpossibleEvidence:
            raise ModelError(
                f"The game needs exactly one of {listing(parts)} to be faulty, and that cannot be. "
                "If they are all new, give a later time with at=; or choose others with faults=."
            ) from None
        self.symptoms = given or dealing.symptom(model, self.parts, self.tests, at, random)
        self.model = dealing.priced(model, self.prices, self.symptoms)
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
