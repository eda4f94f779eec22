"""What a policy does in a position."""

import numpy as np

from anticip.circuit.swarm import generator
from anticip.model import Lifetime
from anticip.troubleshooting.actions import Action, upstream
from anticip.troubleshooting.look_ahead import Costs, next_step
from anticip.troubleshooting.pairs import pairs
from anticip.troubleshooting.policies import BLIND, CERTAIN, ageless, priorities
from anticip.troubleshooting.position import Position
from anticip.troubleshooting.repair import plan_repair
from anticip.troubleshooting.rules import least_repair

Suspects = dict[str, float]


def decide(position: Position, policy: str, horizon: float | None, punish: float) -> Action | None:
    own = _as_seen_by(policy, position)
    sure, suspects = _suspects(own)
    if sure:
        return _repair(position, sure[0], horizon, punish)
    if symptom := _to_check_again(position):
        return Action("sense", symptom)
    if not suspects:
        return None
    if policy != "look_ahead":
        return Action("sense", _to_inspect(own, policy, suspects))
    name, is_repair, _ = _look_ahead(own, suspects)
    return _repair(position, name, horizon, punish) if is_repair else Action("sense", name)


def estimate(position: Position) -> float:
    """What look-ahead expects to pay to find one fault and to repair it."""
    sure, suspects = _suspects(position)
    search = _look_ahead(position, suspects)[2] if suspects and not sure else 0.0
    shares = {sure[0]: 1.0} if sure else suspects
    repairs = [position.cost_of(_repair(position, name)) * p for name, p in shares.items()]
    return search + sum(repairs) / max(sum(shares.values()), 1)


def _as_seen_by(policy: str, position: Position) -> Position:
    job, actions, parts = position.job, position.actions, position.parts
    if policy == "network":
        return Position(job._replace(model=ageless(job.model)), actions)
    if policy in BLIND:
        evidence = {name: seen for name, seen in job.evidence.items() if name in parts}
        heeded = tuple(each for each in actions if each.node in parts or each.kind != "sense")
        return Position(job._replace(evidence=evidence), heeded)
    return position


def _suspects(position: Position) -> tuple[list[str], Suspects]:
    """The faults that are ripe for repair, and those in doubt. A sure fault's causes come first."""
    named = zip(position.faults, position.chances.tolist(), strict=True)
    possible = {node.name: chance for node, chance in named if chance > 0}
    sure = [name for name, chance in possible.items() if chance >= CERTAIN]
    causes = upstream(position.nodes, sure) if sure else possible
    ripe = [name for name in sure if len(upstream(position.nodes, [name]) & possible.keys()) == 1]
    return ripe, {name: p for name, p in possible.items() if name in causes and p < CERTAIN}


def _repair(
    position: Position, part: str, horizon: float | None = None, punish: float = 1
) -> Action:
    fix, new = (position.cost_of(Action(kind, part)) for kind in ("fix", "replace"))
    if horizon is None or not isinstance(position.nodes[part].dynamics, Lifetime):
        return Action("fix" if fix < new else "replace", part)
    model, at = position.job.model, position.job.at
    plan = plan_repair(model, part, horizon=horizon, punish=punish, fix=fix, replace=new, at=at)
    return Action(plan.action, part)


def _to_check_again(position: Position) -> str | None:
    """The cheapest stale symptom, unless another has shown that the trouble remains."""
    past = position.past_symptoms
    if not set(past).isdisjoint(position.symptoms) and position.chances.sum() > 0.5:
        return None
    stale = [name for name in past if name not in position.findings]
    return min(stale, key=lambda name: position.prices.of(position.nodes[name]), default=None)


def _to_inspect(position: Position, policy: str, suspects: Suspects) -> str:
    costs = np.array([position.prices.of(position.nodes[name]) for name in suspects])
    uniform = generator(position.job.seed).random(len(position.nodes))
    uniform = uniform[[position.layout.numbers[name] for name in suspects]]
    scores = priorities(policy, np.array(list(suspects.values())), costs, uniform)
    return list(suspects)[scores.argmax()]


def _look_ahead(position: Position, suspects: Suspects) -> tuple[str, bool, float]:
    """The node to turn to, whether to repair it rather than sense it, and the cost of the plan."""
    nodes, prices = position.nodes, position.prices
    parts, chances = [nodes[name] for name in suspects], np.array(list(suspects.values()))
    # A repair on suspicion needs a symptom, by which to tell whether it has worked.
    wasted, repairs = np.full(len(parts), np.inf), np.array([least_repair(n) for n in parts])
    for name in position.symptoms if np.isfinite(repairs).any() else ():
        shows = np.isin(list(suspects), list(upstream(nodes, [name])))
        wasted = np.minimum(wasted, np.where(shows, repairs + prices.of(nodes[name]), np.inf))
    question, offered = position.question, position.menu.tests.nodes
    left = [n for n in offered if n.name not in suspects and not position.is_seen(n.name)]
    tests = question.columns(left)
    inspections, others = (np.array([prices.of(node) for node in each]) for each in (parts, left))
    costs = Costs(inspections, wasted, others)
    joint = pairs(question, question.columns(parts), tests).with_fault()
    step, cost = next_step(chances, joint, tests, costs)
    is_repair = step < len(parts) and bool(costs.would_repair(step, chances[step]))
    return [*suspects, *tests.names][step], is_repair, cost
