"""`Game`: the troubleshooting game, played by clicks or from Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import traitlets

from anticip.errors import AnticipError
from anticip.inference.evidence import Evidence
from anticip.model import Model
from anticip.troubleshooting.coach import Choice, Kind, Move
from anticip.troubleshooting.debrief import Debrief, money
from anticip.troubleshooting.game import Round
from anticip.troubleshooting.rules import Chosen
from anticip.ui.panel import Panel, command, json_trait
from anticip.ui.readings import probability
from anticip.ui.scene import title_of
from anticip.ui.session import Session

if TYPE_CHECKING:
    import pandas as pd


class Game(Panel):
    """Find one hidden fault and repair it, as cheaply as you can; then compare with the coach.

    `seed` chooses the symptom, the fault and what each test will read. `evidence` sets the symptoms
    instead. `faults` are the parts, by default the health nodes that no other one causes; `tests`
    and `at` are as in `recommend`. The model is copied, and the page is told nothing about the
    fault before the debrief.
    """

    view = traitlets.Unicode("game").tag(sync=True)
    board = json_trait()
    verdict = json_trait()
    problem = json_trait()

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
        first = Round(model, evidence, faults=faults, tests=tests, at=at, seed=seed)
        self._deal = partial(
            Round, model.copy(), evidence, faults=first.all_parts, tests=first.all_tests, at=at
        )
        self._round, self._shows_odds = first, False
        self.history: list[Debrief] = []
        """The debrief of each case that has been played to its end."""
        super().__init__(Session(Model("game")))  # it only lends its lock, and keeps errors

    @property
    def symptoms(self) -> Evidence:
        return dict(self._round.symptoms)

    @property
    def prices(self) -> dict[Choice, float]:
        """The price of each move: `("test", name)`, `("inspect", part)` or `("repair", part)`."""
        return dict(self._round.prices)

    @property
    def odds(self) -> "pd.Series[float]":
        """The probability of each part being the faulty one, given what you have seen."""
        return self._round.odds

    @property
    def cost(self) -> float:
        return self._round.cost

    @property
    def is_over(self) -> bool:
        return self._round.is_over

    def test(self, name: str) -> str:
        """Run a test, and return its reading."""
        return self._play("test", name).state

    def inspect(self, part: str) -> str:
        """Return a part's true state."""
        return self._play("inspect", part).state

    def repair(self, part: str) -> bool:
        """Repair a part, and return whether it was the faulty one. If so, the case is over."""
        return self._play("repair", part).is_cure

    def give_up(self) -> None:
        """Have the coach finish the job, on your bill."""
        with self._turn():
            self._round.give_up()

    def debrief(self) -> Debrief:
        """Your path beside the coach's, once the case is over."""
        with self.session.lock:
            return self._round.debrief()

    def next_case(self) -> None:
        """Start the case that has the next seed."""
        with self._turn():
            self._round = self._deal(seed=self._round.seed + 1)

    def _play(self, kind: Kind, name: str) -> Move:
        with self._turn():
            return self._round.play(kind, name)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self.session.lock:
            yield
            if self.is_over:
                self.history.append(self._round.debrief())
            self.session.notice = None
            self._refresh()

    @command
    def clicked(self, button: Kind | Literal["odds", "give up", "next"], name: str = "") -> None:
        if button == "odds":
            self._shows_odds = not self._shows_odds
        elif button == "give up":
            self.give_up()
        elif button == "next":
            self.next_case()
        elif button in ("test", "inspect", "repair"):
            self._play(button, name)
        else:
            raise AnticipError(f"The game has no button {button!r}.")

    def refresh(self) -> None:
        notice = self.session.notice
        self.show(
            board=self._board(),
            verdict=self._verdict(self._round.debrief()) if self.is_over else None,
            problem=notice and notice.text,
        )

    def _label(self, name: str) -> str:
        return title_of(self._round.model.nodes[name])

    def _line(self, move: Move) -> dict[str, Any]:
        return {
            "kind": move.kind,
            "label": self._label(move.node),
            "outcome": move.outcome,
            "alarming": move.is_healthy == (move.kind == "repair"),
            "cost": move.cost,
        }

    def _board(self) -> dict[str, Any]:
        case = self._round
        known = case.findings
        repaired = {move.node for move in case.moves if move.kind == "repair"}
        odds = case.odds if self._shows_odds else None
        sign = "≈ " if odds is not None and not odds.attrs["exact"] else ""
        bars = {} if odds is None else {n: (p, sign + probability(p)) for n, p in odds.items()}
        tests = [
            {
                "name": name,
                "label": title_of(node),
                "cost": case.prices["test", name],
                "reading": known.get(name),
                "alarming": known.get(name, node.healthy) != node.healthy,
                "sees": [place for place, part in enumerate(case.parts) if part in case.sees[name]],
            }
            for name, node in case.tests.items()
        ]
        parts = [
            {
                "name": name,
                "label": title_of(node),
                "age": case.ages.get(name),
                "inspect": case.prices["inspect", name],
                "repair": case.prices["repair", name],
                "status": "repaired"
                if name in repaired
                else _status(known.get(name), node.healthy),
                "odds": bars.get(name),
            }
            for name, node in case.parts.items()
        ]
        return {
            "title": case.model.name,
            "seed": case.seed,
            "unit": case.model.time_unit,
            "symptoms": [(self._label(name), seen) for name, seen in case.symptoms.items()],
            "tests": tests,
            "parts": parts,
            "moves": list(map(self._line, case.moves)),
            "odds": self._shows_odds,
            "footnote": self._footnote(),
        }

    def _footnote(self) -> str:
        case, notes = self._round, []
        if (shown := len(case.parts)) < (every := len(case.all_parts)):
            notes.append(f"This case has {shown} of the model's {every:,} parts.")
        if case.has_stand_ins:
            notes.append("Some prices are stand-ins: the model does not give them.")
        if len(cases := self.history) > 1:
            own, coach = sum(each.cost for each in cases), sum(each.coach_cost for each in cases)
            notes.append(f"After {len(cases)} cases: you {money(own)}, the coach {money(coach)}.")
        return " ".join(notes)

    def _verdict(self, debrief: Debrief) -> dict[str, Any]:
        reviews = [
            (loss, better and f"{better[0]} {self._label(better[1])}")
            for move, (loss, better) in zip(debrief.moves, debrief.reviews, strict=True)
            if not move.by_coach
        ]
        return {
            "headline": debrief.headline,
            "flawless": not debrief.loss and not debrief.moves[-1].by_coach,
            "culprit": f"{self._label(debrief.fault)}: {debrief.state}. "
            f"From the symptoms alone, its chance was {probability(debrief.chance)}.",
            "remarks": debrief.remarks,
            "par": debrief.par,
            "yours": list(map(self._line, debrief.moves)),
            "coach": list(map(self._line, debrief.coach_moves)),
            "reviews": reviews,
            "sums": [
                ("You", debrief.loss, debrief.luck, debrief.cost),
                ("Coach", 0, debrief.coach_cost - debrief.par, debrief.coach_cost),
            ],
        }

    def close(self) -> None:
        super().close()
        if hasattr(self, "session"):
            self.session.close()

    def __repr__(self) -> str:
        case = self._round
        state = "over" if case.is_over else f"symptoms {case.symptoms}"
        return f"<Game on {case.model.name!r}, case {case.seed}: {state}; {money(case.cost)} spent>"


def _status(state: str | None, healthy: str) -> str:
    return "" if state is None else "cleared" if state == healthy else "faulty"
