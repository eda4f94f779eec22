"""One node from two accounts of it. Both have the same name, states and healthy state."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from anticip.errors import listing
from anticip.model import reshape, retiming
from anticip.model.distributions import Floats, Gate, NoisyOr, Table
from anticip.model.node import Costs, Node, Ratings
from anticip.model.report import Remark, RemarkKind

_ROLE_RANK = ("test", "fault", "cause", "effect", "other")  # the more telling role wins
_OR = Gate("or")


class Joiner:
    """Joins further accounts into `nodes`, and keeps a remark on each choice."""

    def __init__(self, nodes: dict[str, Node]) -> None:
        self.nodes = nodes
        self.remarks: list[Remark] = []
        self.place = ""
        """Where the account being joined comes from."""
        self._priors: dict[str, tuple[Floats, str]] = {}

    def say(self, kind: RemarkKind, text: str, *names: str) -> None:
        self.remarks.append(Remark(kind, text, self.place, names))

    def free_name(self, name: str, tag: str, taken: Iterable[str] = ()) -> str:
        new, count, taken = f"{name} ({tag})", 1, set(taken)
        while new in self.nodes or new in taken:
            count += 1
            new = f"{name} ({tag} {count})"
        return new

    def ancestry(self, names: Iterable[str]) -> set[str]:
        """These nodes and all that they depend on."""
        found, waiting = set[str](), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self.nodes[name].parents
        return found

    def join(self, other: Node) -> None:
        first = self.nodes[other.name]
        usable = self._without_loops(other)
        chosen = first if usable is None else self._numbers(first, usable)
        self.nodes[first.name] = replace(
            chosen, **self._description(first, other, prefer_other=chosen is usable)
        )

    def _without_loops(self, node: Node) -> Node | None:
        if node.name not in self.ancestry(node.parents):
            return node
        loops = [parent for parent in node.parents if node.name in self.ancestry([parent])]
        if others := [parent for parent in loops if parent != node.name]:
            text = f"The arcs from {listing(others)} to {node.name} would close a cycle: left out."
            self.say("conflict", text, node.name, *others)
        old = [self.nodes[parent] for parent in node.parents]
        new = [parent for parent in old if parent.name not in loops]
        if not new and not node.dynamics:
            return None
        parents = tuple(parent.name for parent in new)
        distribution = reshape.with_parents(node, old, new)
        return replace(retiming.pinned(node), parents=parents, distribution=distribution)

    def _numbers(self, first: Node, other: Node) -> Node:
        """The parents and distribution of the joined node."""
        best, rest = (other, first) if first.placeholder > other.placeholder else (first, other)
        if best.dynamics or rest.dynamics:
            return self._process(*((best, rest) if best.dynamics else (rest, best)))
        if self._agree(best, rest):
            return best
        if bool(best.parents) != bool(rest.parents):
            caused, root = (best, rest) if best.parents else (rest, best)
            if not root.placeholder:
                self._priors.setdefault(root.name, (self._prior(root), self.place))
            return caused
        noisy = [isinstance(node.distribution, NoisyOr) for node in (best, rest)]
        if best.parents and (all(noisy) or best.distribution == rest.distribution == _OR):
            return self._united(best, rest)
        if best.parents and any(noisy):
            logic, links = (rest, best) if noisy[0] else (best, rest)
            if len(logic.states) == 2 and not logic.placeholder:
                return self._logic_and_links(logic, links)
            best, rest = links, logic
        if lost := [parent for parent in rest.parents if parent not in best.parents]:
            text = (
                f"{best.name} is defined twice. It keeps the parents {listing(best.parents)}, "
                f"and the arcs from {listing(lost)} are left out."
            )
            self.say("conflict", text, best.name, *lost)
        elif not rest.placeholder:
            text = f"{best.name} is defined twice, with different numbers. The first are kept."
            if not best.parents:
                kept, dropped = (self._spelt(node, self._prior(node)) for node in (best, rest))
                text = f"{best.name} has two priors. {kept} is kept, and {dropped} is left out."
            self.say("conflict", text, best.name)
        return best

    def _process(self, process: Node, other: Node) -> Node:
        """Dynamics stand whole, with their node's parents and table, or give way to real causes."""
        name, kind = process.name, type(process.dynamics).__name__
        lost = [parent for parent in other.parents if parent not in process.parents]
        guessed = other.placeholder or any(self.nodes[n].placeholder for n in self.ancestry(lost))
        drives = any(name in node.drivers for node in self.nodes.values())
        if lost and not (process.parents or other.dynamics or guessed or drives):
            text = f"{name} follows from {listing(lost)}, so its dynamics ({kind}) are left out."
            self.say("conflict", text, name)
            return other
        left = [f"the arcs from {listing(lost)}"] * bool(lost)
        if other.dynamics and retiming.pinned(other).dynamics != retiming.pinned(process).dynamics:
            left.append(f"the other dynamics ({type(other.dynamics).__name__})")
        elif not (lost or other.placeholder or self._agree(process, other)):
            left.append(
                "the other table" if other.parents else self._spelt(other, self._prior(other))
            )
        if left:
            text = f"{name} keeps its dynamics ({kind}). Left out: {'; '.join(left)}."
            self.say("conflict", text, name, *lost)
        return process

    def _agree(self, one: Node, other: Node) -> bool:
        if set(one.parents) != set(other.parents):
            return False
        old, new = ([self.nodes[parent] for parent in node.parents] for node in (other, one))
        return one.distribution == reshape.with_parents(other, old, new)

    def _prior(self, root: Node) -> Floats:
        return root.distribution.expand([], root.axis)

    def _spelt(self, node: Node, prior: Floats) -> str:
        pairs = zip(node.states, prior, strict=True)
        return ", ".join(f"P({state}) = {p:.6g}" for state, p in pairs if state != node.healthy)

    def _links(self, node: Node) -> dict[str, Floats]:
        if isinstance(node.distribution, NoisyOr):
            return dict(zip(node.parents, node.distribution.strengths, strict=True))
        return {parent: self.nodes[parent].axis.active.astype(float) for parent in node.parents}

    def _united(self, best: Node, rest: Node) -> Node:
        """Each account lists some of the causes, so the node gets them all."""
        name, ours, theirs = best.name, self._links(best), self._links(rest)
        gained = {parent: link for parent, link in theirs.items() if parent not in ours}
        if gained:
            text = f"{name} gains the causes {listing(gained)} beside {listing(ours)}."
            self.say("assumed", text, name)
        joined = replace(
            best,
            parents=(*ours, *gained),
            placeholder=best.placeholder or (rest.placeholder and bool(gained)),
        )
        one, other = best.distribution, rest.distribution
        if not (isinstance(one, NoisyOr) and isinstance(other, NoisyOr)):
            return joined
        leak = one.leak if rest.placeholder > best.placeholder else max(one.leak, other.leak)
        if not rest.placeholder:
            pairs = {f"strength of {p}": (ours[p], theirs[p]) for p in ours if p in theirs}
            for what, (kept, dropped) in pairs.items():
                if not np.array_equal(kept, dropped):
                    self._conflict(name, what, f"{kept.max():.6g}", f"{dropped.max():.6g}")
            if one.miss != other.miss:
                self._conflict(name, "miss", one.miss, other.miss)
            if one.leak != other.leak:
                text = f"{name} takes the larger of its leaks, {one.leak:.6g} and {other.leak:.6g}."
                self.say("assumed", text, name)
        return replace(
            joined, distribution=NoisyOr((*ours.values(), *gained.values()), leak, one.miss)
        )

    def _logic_and_links(self, logic: Node, noisy: Node) -> Node:
        """A gate or table says how its inputs combine; a list of causes only adds to them.

        A direct link from an input would bypass the logic, and make a redundant part fatal.
        """
        name, covered, links = logic.name, self.ancestry(logic.parents), self._links(noisy)
        extra = {parent: link for parent, link in links.items() if parent not in covered}
        known = [parent for parent in links if parent in covered]
        dropped = (
            f"the leak and the direct links from {listing(known)} are" if known else "the leak is"
        )
        text = (
            f"{name} is both a gate or table and a noisy-OR. The former stands; {dropped} left out."
        )
        self.say("conflict", text, name, *known)
        if not extra:
            return logic
        self.say("assumed", f"{name} gains the further causes {listing(extra)}.", name)
        if logic.distribution == _OR:
            ours = self._links(logic)
        else:
            inner = self.free_name(name, "logic")
            self.nodes[inner] = Node(
                inner,
                logic.states,
                logic.parents,
                logic.distribution,
                logic.healthy,
                group=logic.group,
                source=logic.source,
            )
            ours = {inner: logic.axis.active.astype(float)}
        distribution = NoisyOr((*ours.values(), *extra.values()))
        return replace(noisy, parents=(*ours, *extra), distribution=distribution)

    def settle_priors(self) -> None:
        """Deal with each real prior whose node has been given causes by another account."""
        for name, (prior, place) in self._priors.items():
            self.place = place
            node, spelt = self.nodes[name], self._spelt(self.nodes[name], prior)
            parents = [self.nodes[parent] for parent in node.parents]
            guessed = any(self.nodes[each].placeholder for each in self.ancestry([name]))
            target, found = float(prior[node.axis.active].sum()), node.distribution
            how = "its parents have no effect until it is given numbers"
            if node.dynamics:
                self.say("conflict", f"{name} has dynamics, so its {spelt} is left out.", name)
                continue
            if isinstance(found, NoisyOr) and guessed:
                # Such parents may depend on each other, or have no one prior.
                if any(parent.parents or parent.dynamics for parent in parents):
                    found = NoisyOr(tuple(link * 0 for link in found.strengths), target)
                else:
                    found = _fitted(found, [self._prior(parent) for parent in parents], target)
                    how = "its links and leak are set to fit"
            elif isinstance(found, Table) and node.placeholder:
                found = Table(np.broadcast_to(prior, found.values.shape).copy())
            else:
                text = f"{name} follows from {listing(node.parents)}, so its {spelt} is left out."
                self.say("conflict", text, name)
                continue
            self.nodes[name] = replace(node, distribution=found, placeholder=True)
            self.say("assumed", f"{name} keeps {spelt} over placeholders: {how}.", name)

    def _conflict(self, name: str, what: str, kept: object, dropped: object) -> None:
        text = f"{name}: the {what} is given as {kept} and as {dropped}. The first is kept."
        self.say("conflict", text, name)

    def _figures(self, name: str, what: str, *accounts: dict[str, Any]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for account in accounts:
            for key, value in account.items():
                if value is not None and found.setdefault(key, value) != value:
                    self._conflict(name, f"{what} {key!r}", found[key], value)
        return found

    def _description(self, first: Node, other: Node, *, prefer_other: bool) -> dict[str, Any]:
        name, both = first.name, (first, other)
        role, lesser = sorted((first.role, other.role), key=_ROLE_RANK.index)
        if role == "test" and lesser in ("fault", "cause"):
            self._conflict(name, "role", role, lesser)
        severities = [node.severity for node in both if node.severity is not None]
        if len(set(severities)) > 1:
            self._conflict(name, "severity", max(severities), min(severities))
        # A rate or an occurrence belongs with the probability that was chosen.
        rated = both[::-1] if prefer_other else both
        return {
            "role": role,
            "label": first.label or other.label,
            "position": first.position or other.position,
            "group": first.group or other.group,
            "notes": "\n".join(dict.fromkeys(node.notes for node in both if node.notes)),
            "source": "; ".join(dict.fromkeys(node.source for node in both if node.source)),
            "severity": max(severities, default=None),
            "costs": Costs(**self._figures(name, "cost to", *(vars(n.costs) for n in both))),
            "ratings": Ratings(self._figures(name, "rating", *(dict(n.ratings) for n in rated))),
        }


def _fitted(noisy: NoisyOr, priors: list[Floats], target: float) -> NoisyOr:
    """Weaken the links, or else add a leak, so that independent parents give P(active) = target."""
    chances = [float(prior @ link) for prior, link in zip(priors, noisy.strengths, strict=True)]

    def active(scale: float) -> float:
        fired = 0.0
        for chance in chances:
            fired += (1 - fired) * scale * chance
        return fired

    if (most := active(1)) <= target:
        return NoisyOr(noisy.strengths, float((target - most) / (1 - most)) if most < 1 else 0.0)
    # active() is concave and increasing, so the scale is within a small factor of target / most.
    low, high = target / sum(chances), target / most
    for _ in range(80):
        middle = (low + high) / 2
        low, high = (middle, high) if active(middle) < target else (low, middle)
    return NoisyOr(tuple(link * high for link in noisy.strengths))
