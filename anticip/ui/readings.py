"""What the bars of a scene say: beliefs in words and numbers, and the marks of findings."""

import heapq
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from anticip.errors import ImpossibleEvidence
from anticip.model import Node
from anticip.ui.findings import Finding
from anticip.ui.scene import Card, title_of
from anticip.ui.solver import Answer, Moment

Solved = tuple[Node, list[float], list[float]]


class Bar(msgspec.Struct, array_like=True):
    """One row of a card. `key` is the state, or the node if the card is a collapsed group."""

    key: str
    label: str
    value: float = 0
    prior: float = 0
    text: str = "–"
    prior_text: str = ""
    trend: int = 0
    mark: str = ""


class Reading(msgspec.Struct, omit_defaults=True):
    """The bars of a card, the kind of its finding, and whether that is in conflict."""

    bars: list[Bar]
    finding: str = ""
    conflict: bool = False


def probability(value: float, rest: float | None = None) -> str:
    """`12.3%`, `0.25%`, `3e-7` or `1−3e-7`. Only what is impossible or certain is 0% or 100%.

    `rest` is the probability of the other states, which keeps digits that `1 - value` has lost.
    """
    rest = 1 - value if rest is None else rest
    if value <= 0 or rest <= 0:
        return "0%" if value <= 0 else "100%"
    if value < 1e-4:
        return _scientific(value, 1)
    if rest < 1e-4:
        return "1−" + _scientific(rest, 0)
    if value < 0.00995:
        return f"{100 * value:.2g}%"
    return f"{100 * value:.{2 if rest < 0.00995 else 1}f}%"


def _scientific(value: float, decimals: int) -> str:
    digits, exponent = f"{value:.{decimals}e}".split("e")
    return f"{digits.removesuffix('.0')}e{int(exponent)}"


def _bar(key: str, label: str, now: tuple[float, float], before: tuple[float, float]) -> Bar:
    """A bar from (probability, probability of the rest), now and before the findings."""
    text = probability(*now)
    if now == before:
        return Bar(key, label, round(now[0], 4), round(now[0], 4), text)
    # A change counts if it is a point, or doubles or halves the odds: so it shows for rare faults.
    odds, old_odds = now[0] * before[1], before[0] * now[1]
    notable = abs(now[0] - before[0]) >= 0.01 or (
        now[0] < 0.5 and max(odds, old_odds) > 2 * min(odds, old_odds)
    )
    trend = notable * (1 if odds > old_odds else -1)
    return Bar(key, label, round(now[0], 4), round(before[0], 4), text, probability(*before), trend)


def _split(values: Sequence[float], index: int) -> tuple[float, float]:
    value = values[index]
    return value, 1 - value if value < 0.5 else sum(values[:index]) + sum(values[index + 1 :])


def _mark(finding: Finding, index: int) -> str:
    weight = finding.weights[index]
    if finding.kind == "likelihood":
        return f"×{weight:.2g}"
    return finding.kind if bool(weight) != (finding.kind == "not") else ""


def state_bars(
    states: Sequence[str], solved: Solved | None, finding: Finding | None, most: int
) -> list[Bar]:
    """A bar for each state, or for the `most` likeliest."""
    shown: Sequence[int] = range(min(len(states), most))
    if solved is None or solved[0].states != states:
        bars = [Bar(states[index], states[index]) for index in shown]
    else:
        _, now, before = solved
        if len(states) > most:
            shown = sorted(heapq.nlargest(most, range(len(now)), lambda i: (now[i], before[i])))
        bars = [_bar(states[i], states[i], _split(now, i), _split(before, i)) for i in shown]
    if finding:
        for index, bar in zip(shown, bars, strict=True):
            bar.mark, bar.trend = _mark(finding, index), 0
    return bars


def suspects(candidates: Iterable[Solved], most: int) -> list[Bar]:
    """The nodes likeliest to be out of their healthy state."""

    def unhealthy(node: Node, values: list[float]) -> tuple[float, float]:
        return _split(values, node.states.index(node.healthy))[::-1]

    ranked = heapq.nlargest(most, candidates, lambda each: unhealthy(each[0], each[1])[0])
    return [
        _bar(node.name, title_of(node), unhealthy(node, now), unhealthy(node, before))
        for node, now, before in ranked
    ]


def movers(candidates: Iterable[Solved], most: int) -> list[Bar]:
    """The nodes that the findings have moved most, each by the state that has gained most."""
    gains = []
    for node, now, before in candidates:
        gain, index = max((a - b, i) for i, (a, b) in enumerate(zip(now, before, strict=True)))
        if gain >= 0.01:
            gains.append((gain, node, index, now, before))
    return [
        _bar(node.name, f"{title_of(node)}: {node.states[i]}", _split(now, i), _split(before, i))
        for _, node, i, now, before in heapq.nlargest(most, gains, lambda each: each[0])
    ]


def conflict_of(answer: Answer | None) -> list[str]:
    error = answer and answer.error
    return list(error.conflict) if isinstance(error, ImpossibleEvidence) else []


def readings(cards: Iterable[Card], moment: Moment, answer: Answer | None) -> dict[str, Reading]:
    """The reading of each card. The answer may be to an earlier moment."""
    solved, findings = answer.by_node() if answer else {}, moment.findings
    findings = {**answer.monitored, **findings} if answer else findings
    conflict = set(conflict_of(answer)) & findings.keys()
    found = {}
    for card in cards:
        if card.members:
            held = [solved[name] for name in card.members if name in solved]
            bars = suspects([each for each in held if each[0].is_health] or held, card.rows)
            kind = next((findings[name].kind for name in card.members if name in findings), "")
        else:
            finding = findings.get(card.id)
            bars = state_bars(card.states, solved.get(card.id), finding, card.rows)
            kind = finding.kind if finding else ""
            kind = kind if card.id in moment.findings else kind and "monitored"
        found[card.id] = Reading(bars, kind, not conflict.isdisjoint(card.members or [card.id]))
    return found


def approximation(answer: Answer | None) -> str:
    """The words of the badge on an approximate answer; nothing for an exact one."""
    beliefs = answer.beliefs if answer else None
    if beliefs is None or beliefs.exact:
        return ""
    if beliefs.error is None:
        return "approximate"
    return f"approximate, ±{probability(float(np.max(beliefs.error)))}"
