"""What the Why panel says, as data for Why.tsx. A part that is too wide is a message instead."""

import math
from collections.abc import Callable
from typing import Any

from anticip.errors import TooWide
from anticip.explanation.conflict import conflict
from anticip.explanation.diagnoses import diagnoses
from anticip.explanation.impact import explain
from anticip.explanation.parameters import Parameter
from anticip.explanation.sensitivity import sensitivity
from anticip.explanation.separation import connected
from anticip.explanation.tuning import Tuning
from anticip.inference.choices import Target
from anticip.ui.marks import Mark
from anticip.ui.readings import probability
from anticip.ui.scene import title_of
from anticip.ui.slow import Question
from anticip.ui.wording import fault_title, rise, times

FINDINGS, DIAGNOSES, SWINGS, CHANGES = 8, 4, 6, 3


def terms(question: Question) -> dict[str, Any]:
    return {"at": question.at, "do": question.do, "single_fault": question.single_fault}


def _part(make: Callable[..., object], *arguments: object) -> object:
    try:
        return make(*arguments)
    except TooWide:
        return "The model is too wide for an exact answer to this."


def _times(factor: float) -> str:
    if factor in (0, math.inf):
        return "proves it" if factor else "rules it out"
    return times(factor)


def _finding(question: Question, name: str) -> str:
    node = question.model.nodes[name]
    return f"{title_of(node)}: {question.findings[name].words(node)}"


def of_case(question: Question) -> dict[str, Any]:
    found = _part(_conflict, question)
    is_possible = not (isinstance(found, dict) and found["impossible"])
    has_faults = any(node.is_health for node in question.model.nodes.values())
    combinations = _part(_diagnoses, question) if is_possible and has_faults else None
    return {"conflict": found, "diagnoses": combinations}


def _conflict(question: Question) -> dict[str, Any] | None:
    found = conflict(question.model, question.evidence, **terms(question))
    if found.suspect is None:
        return None
    return {
        "name": found.suspect,
        "finding": _finding(question, found.suspect),
        "impossible": found.measure == math.inf,
        "expected": probability(found.expected[0]),
        "prior": probability(found.prior[0]),
        "others": [_finding(question, name) for name in found.suspects[1:4]],
    }


def _diagnoses(question: Question) -> dict[str, Any]:
    nodes = question.model.nodes
    found = diagnoses(question.model, question.evidence, k=DIAGNOSES, **terms(question))
    rows = [
        {
            "faults": [(term[0], fault_title(nodes, term)) for term in each.faults.items()],
            "value": each.probability,
            "text": probability(each.probability),
            "ratio": rise(each.ratio),
        }
        for each in found
    ]
    return {"rows": rows, "exact": found.exact, "covered": probability(found.covered)}


def of_target(question: Question, target: Target, state: str | None) -> dict[str, Any]:
    node, aim = target.node, (target.node.name, target.finding)
    faults = [each for each in node.states if each != node.healthy]
    if len(faults) == 1:
        states = [("", faults[0]), (node.healthy, node.healthy)]
    else:
        states = [("", f"not {node.healthy}"), *zip(node.states, node.states, strict=True)]
    is_chosen = node.name == question.options.name
    return {
        "target": {
            "title": title_of(node),
            "role": node.role,
            "states": states,
            "state": state if is_chosen and state in node.states else "",
            "chosen": is_chosen,
        },
        "impact": _part(_impact, question, aim),
        "tornado": _part(_tornado, question, aim),
    }


def _impact(question: Question, aim: tuple[str, object]) -> dict[str, Any]:
    found = explain(question.model, question.evidence, target=aim, **terms(question))
    columns = zip(found.findings, found.factor.tolist(), found.without, found.alone, strict=True)
    moving = [row for row in columns if row[1] != 1]
    weights = [math.log(x) if x else -math.inf for _, x, _, _ in moving[:FINDINGS]]
    widest = max([math.log(4), *(abs(each) for each in weights if math.isfinite(each))])
    rows = [
        {
            "label": _finding(question, name),
            "size": max(-1, min(weight / widest, 1)),
            "text": _times(factor),
            "hint": f"Without it: {probability(without)}. With it alone: {probability(alone)}.",
        }
        for (name, factor, without, alone), weight in zip(moving, weights, strict=False)
    ]
    return {
        "belief": probability(found.belief),
        "prior": probability(found.prior),
        "rows": rows,
        "weaker": len(moving) - len(rows),
        "idle": len(found.findings) - len(moving),
    }


def _parameter(question: Question, parameter: Parameter) -> dict[str, Any]:
    nodes = question.model.nodes
    titled = {title_of(nodes[name]): state for name, state in parameter.given.items()}
    given = parameter.kind if parameter.kind in ("leak", "miss") else parameter.given
    return {
        "label": str(parameter._replace(node=title_of(nodes[parameter.node]), given=titled)),
        "value": f"{parameter.value:.4g}",
        "place": {"name": parameter.node, "given": given, "state": parameter.state},
    }


def _tornado(question: Question, aim: tuple[str, object]) -> dict[str, Any]:
    found = sensitivity(question.model, question.evidence, target=aim, **terms(question))
    swings, belief = found.top(SWINGS), found.belief
    ends = [belief, *(end for swing in swings for end in (swing.lowered, swing.raised))]
    low, high = min(ends), max(ends)

    def place(value: float) -> float:
        return (value - low) / (high - low or 1)

    rows = [
        _parameter(question, swing.parameter)
        | {
            "lowered": place(swing.lowered),
            "raised": place(swing.raised),
            "hint": f"At {swing.low:.4g}: {probability(swing.lowered)}. "
            f"At {swing.high:.4g}: {probability(swing.raised)}.",
        }
        for swing in swings
    ]
    return {"rows": rows, "centre": place(belief), "span": [probability(low), probability(high)]}


def of_tuning(question: Question, found: Tuning) -> dict[str, Any]:
    changes = (found[rank] for rank in range(min(len(found), CHANGES)))
    rows = [_parameter(question, x.parameter) | {"new": f"{x.new:.4g}"} for x in changes]
    low, high = map(probability, found.reach)
    note = f"No one number does that. One can give from {low} to {high}."
    return {"rows": rows, "note": "" if rows else "It is there." if found.is_met else note}


def separation(question: Question, target: Target) -> tuple[Mark, ...]:
    model, name = question.model, target.node.name
    reached, known = connected(model, name, question.evidence, **terms(question))
    others = [each for each in model.nodes if each != name]
    bearing = [each for each in others if each in reached]
    return (
        Mark("explained", [name], "orange"),
        Mark("findings that count", [each for each in bearing if each in known], "green"),
        Mark("could move it", [each for each in bearing if each not in known], "blue"),
        Mark("d-separated", [each for each in others if each not in reached], "dim"),
    )
