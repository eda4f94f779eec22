"""The game's debrief: the player's path beside the coach's, and what was luck."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple, Self

import pandas as pd

from anticip.markup import shielded
from anticip.troubleshooting import display
from anticip.troubleshooting.coach import Choice, Coach, Move, chances

_SOUND = 0.02  # of par; a smaller loss is within the error of the estimates
_FLUKE = 0.1  # of par; less luck than this is not worth a word


class Review(NamedTuple):
    """What a move added to the bill on average, and the coach's move there if that is better."""

    loss: float
    better: Choice | None


def money(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


@dataclass(frozen=True, repr=False)
class Debrief:
    """`cost` is `par + loss + luck`. All three are estimates; the costs themselves are not."""

    fault: str
    state: str
    chance: float
    """The probability of that part, given only the symptoms."""
    moves: tuple[Move, ...]
    reviews: tuple[Review, ...]
    coach_moves: tuple[Move, ...]
    par: float
    """What the coach expects to pay, given only the symptoms."""

    @classmethod
    def of(cls, coach: Coach, moves: Sequence[Move]) -> Self:
        job = start = coach.start
        par, reviews = coach.expects(start, *coach.choose(start)), []
        for move in moves:
            best, own = coach.choose(job), (move.kind, move.node)
            loss = 0 if own == best else coach.expects(job, *own) - coach.expects(job, *best)
            reviews.append(Review(loss, best) if loss > _SOUND * par else Review(0.0, None))
            job = coach.take(job, move.kind, move.node)[1]
        fault, state = moves[-1].node, moves[-1].state
        chance = float(chances(start.beliefs, {fault: coach.parts[fault]})[0])
        return cls(fault, state, chance, (*moves,), (*reviews,), (*coach.finish(start),), par)

    @property
    def cost(self) -> float:
        return sum(move.cost for move in self.moves)

    @property
    def coach_cost(self) -> float:
        return sum(move.cost for move in self.coach_moves)

    @property
    def loss(self) -> float:
        """What the player's choices cost on average, each judged by what was known at the time."""
        return sum(review.loss for review in self.reviews)

    @property
    def luck(self) -> float:
        """The rest of the difference from par. Below 0, the player was lucky."""
        return self.cost - self.par - self.loss

    @property
    def headline(self) -> str:
        if self.moves[-1].by_coach:
            return "The coach finished this one for you"
        if not self.loss:
            is_unlucky = self.luck > _FLUKE * self.par and self.cost > self.coach_cost
            return "Well played, and unlucky" if is_unlucky else "Well played"
        if self.cost <= self.coach_cost:
            return f"You {'beat' if self.cost < self.coach_cost else 'tied'} the coach, with luck"
        return "Fixed, and close to the best" if self.loss < self.par / 5 else "Fixed, at a price"

    @property
    def remarks(self) -> list[str]:
        slips, fluke = sum(each.better is not None for each in self.reviews), _FLUKE * self.par
        choices = "None of your moves was worse than the coach's, given what you knew."
        if slips:
            choices = (
                f"Given what you knew, {slips} of your moves had a better alternative. Play that "
                f"way often, and you pay about {money(self.loss)} more each time."
            )
        luck = "Luck played little part."
        if abs(self.luck) > fluke:
            way, verb = ("for", "saved") if self.luck < 0 else ("against", "cost")
            luck = f"Chance went {way} you, and {verb} you about {money(abs(self.luck))}."
        return [
            f"{choices} {luck}",
            "Par is what the coach expects to pay for these symptoms. The coach does not know the "
            "fault, and gets the same readings as you. Par, choices and luck are estimates.",
        ]

    def to_pandas(self) -> pd.DataFrame:
        """A row for each move of each player."""
        sound = [Review(0.0, None)] * len(self.coach_moves)
        paths = {"you": (self.moves, self.reviews), "coach": (self.coach_moves, sound)}
        rows = [
            (who, step, move.kind, move.node, move.outcome, move.cost, loss, " ".join(better or ()))
            for who, path in paths.items()
            for step, (move, (loss, better)) in enumerate(zip(*path, strict=True), 1)
        ]
        columns = ["player", "step", "move", "node", "outcome", "cost", "loss", "better"]
        return pd.DataFrame(rows, columns=columns).set_index(["player", "step"])

    def _title(self) -> str:
        return (
            f"{self.headline}. It was {self.fault}. You paid {money(self.cost)} and the coach "
            f"{money(self.coach_cost)}; par is about {money(self.par)}."
        )

    def __repr__(self) -> str:
        return f"<{self._title()}>"

    def _repr_html_(self) -> str:
        title, *remarks = (f"<p>{escape(text)}</p>" for text in (self._title(), *self.remarks))
        return shielded(title, display.table(self.to_pandas().droplevel("step")), *remarks)
