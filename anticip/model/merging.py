"""Merging models by name, and merging duplicate nodes within a model."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from anticip.errors import ModelError, listing
from anticip.model import edits, experience_merging, keywords, reshape, retiming
from anticip.model.distributions import Deterministic, Gate, NoisyOr, Table, check_table_size
from anticip.model.dynamics import Lifetime
from anticip.model.experience import Experience
from anticip.model.joining import Joiner
from anticip.model.model import Model, Nodes, Snapshot
from anticip.model.node import HEALTHY_NAMES, Node
from anticip.model.report import Report
from anticip.model.watch import Watch
from anticip.model.watch_merging import followed, fused, joined

_TIMED = {"rate", "mtbf", "mttf", "mttr"}
_GAP = 300.0  # between the drawings of merged models


def merge(*models: Model) -> Model:
    """Make one model of several accounts of a system. Nodes with the same name are joined.

    Real numbers beat placeholders, causes and dynamics beat a bare prior, and otherwise the earlier
    model wins. Where both give a node causes, noisy-OR links are united, and a gate keeps its
    logic.
    The new model's `report` lists every conflict and choice. The models are not changed.
    """
    if not models or not all(isinstance(model, Model) for model in models):
        raise ModelError("merge takes one or more models, as in merge(tree, matrix, fmea).")
    snapshots = [model.snapshot() for model in models]
    joiner, watch, experience = Joiner({}), Watch(), Experience()
    for snapshot in snapshots:
        joiner.place = snapshot.name
        _check_time_unit(snapshots[0], snapshot)
        its_watch, its_experience = _add(joiner, snapshot)
        watch = joined(watch, its_watch, joiner)
        experience = experience_merging.joined(experience, its_experience, joiner)
    joiner.settle_priors()
    joiner.place = ""
    now = _now(joiner, snapshots)
    _suggest(joiner)
    shared = sum(len(each.nodes) for each in snapshots) - len(joiner.nodes)
    conflicts = sum(remark.kind == "conflict" for remark in joiner.remarks)
    own, joiner.remarks = joiner.remarks, []
    joiner.say(
        "summary",
        f"{len(models)} models give {len(joiner.nodes):,} nodes, {max(shared, 0):,} fewer than "
        f"apart. Conflicts: {conflicts:,}.",
    )
    inherited = (
        replace(remark, place=", ".join(filter(None, [each.report.source, remark.place])))
        for each in snapshots
        if each.report
        for remark in each.report.remarks
    )
    name = " + ".join(dict.fromkeys(each.name for each in snapshots))
    notes = "\n\n".join(dict.fromkeys(each.notes for each in snapshots if each.notes))
    report = Report(name, (*joiner.remarks, *own, *inherited))
    nodes = tuple(joiner.nodes.values())
    unit, watch = snapshots[0].time_unit, watch.checked(Nodes(joiner.nodes))
    merged = Snapshot(name, unit, notes, nodes, report, now, watch, experience, snapshots[0].locked)
    return Model.from_snapshot(merged)


def merge_nodes(model: Model, names: Iterable[str], into: str | None = None) -> Node:
    """Join nodes that stand for one thing, in place and as one edit, by the rules of `merge`.

    The joined node has the causes and the effects of them all. `into` is the node that stays, or
    a new name; by default it is the first. The choices made are added to `model.report`.
    """
    with model.transaction():
        listed = keywords.names(names, "node", "merge_nodes")
        group = list(dict.fromkeys([into, *listed] if into and into in model.nodes else listed))
        if len(group) < 2:
            raise ModelError("merge_nodes needs two or more different nodes. List them.")
        kept, *gone = (model.nodes[name].name for name in group)
        joiner = Joiner(dict(model.nodes))
        _fuse(joiner, kept, gone)
        before = model.snapshot()
        watch = fused(before.watch, model.nodes, kept, gone, joiner)
        experience = experience_merging.fused(before.experience, model.nodes, kept, gone, joiner)
        joiner.place = ""
        joiner.say("summary", f"Merged {listing(gone)} into {kept!r}.", kept)
        report = (model.report or Report(model.name)).renamed(dict.fromkeys(gone, kept))
        report = replace(report, remarks=(*report.remarks, *joiner.remarks))
        nodes = tuple(joiner.nodes.values())
        model.restore(
            replace(before, nodes=nodes, report=report, watch=watch, experience=experience)
        )
        name = kept if into is None else into
        model.rename(kept, name)
        return model.nodes[name]


def _fuse(joiner: Joiner, kept: str, gone: list[str]) -> None:
    nodes = joiner.nodes
    for name in gone:
        joiner.place = f"merging {name}"
        if not _align(joiner, nodes, name, nodes[kept]):
            mismatch = _mismatch(nodes[kept], nodes[name])
            raise ModelError(f"{mismatch} Make them agree first.", name)
    for name in gone:
        _redirect(nodes, name, kept)
    # An arc within the group is now a loop. Start from an account that has none.
    first, *rest = accounts = sorted(
        (nodes[kept], *(nodes.pop(name) for name in gone)), key=lambda node: kept in node.parents
    )
    causes = [parent for node in accounts for parent in node.parents if parent != kept]
    edits.check_acyclic({name: node.parents for name, node in nodes.items()} | {kept: causes})
    nodes[kept] = retiming.self_driven(replace(first, name=kept))
    for account in rest:
        joiner.place = f"merging {account.name}"
        joiner.join(retiming.self_driven(replace(account, name=kept)))
    joiner.settle_priors()


def _check_time_unit(first: Snapshot, later: Snapshot) -> None:
    timed = any(node.dynamics or not _TIMED.isdisjoint(node.ratings) for node in later.nodes)
    if timed and later.time_unit != first.time_unit:
        raise ModelError(
            f"{later.name} has rates or times per {later.time_unit}, and {first.name} counts in "
            f"{first.time_unit}. Restate one of them in the other's time_unit."
        )


def _now(joiner: Joiner, snapshots: list[Snapshot]) -> float:
    """The first `now` that was set, among the models whose answers depend on it."""
    timed = [each for each in snapshots if any(node.dynamics for node in each.nodes)]
    alike = [each for each in snapshots if each.time_unit == snapshots[0].time_unit]
    now = next((each.now for each in (*timed, *alike) if each.now), 0.0)
    for each in alike:
        if each.now != now and (each.now or any(each is other for other in timed)):
            text = f"{each.name} has now = {each.now:g}, and the merged model has {now:g}."
            joiner.say("conflict", f"{text} Set model.now to choose.")
    return now


def _add(joiner: Joiner, snapshot: Snapshot) -> tuple[Watch, Experience]:
    """Join a model's nodes. Returns what refers to them, in the names that they then have."""
    experience = snapshot.experience
    incoming, watch = {node.name: node for node in snapshot.nodes}, snapshot.watch
    for name, node in [(name, node) for name, node in incoming.items() if name in joiner.nodes]:
        if _align(joiner, incoming, name, joiner.nodes[name]):
            watch = followed(watch, node, incoming[name])
            experience = experience_merging.followed(experience, node, incoming[name])
        else:
            apart = joiner.free_name(name, snapshot.name, incoming)
            text = f"{_mismatch(joiner.nodes[name], incoming[name])} The second is now {apart!r}."
            joiner.say("conflict", text, name, apart)
            incoming = {n.name: n for n in edits.renamed(incoming.values(), name, apart)}
            watch = watch.moved(name, apart)
            experience = experience.moved(node, apart)
    shared = [node for name, node in incoming.items() if name in joiner.nodes]
    joiner.nodes |= _beside(joiner.nodes, incoming)
    for node in shared:
        joiner.join(replace(node, position=None))
    return watch, experience


def _beside(placed: Mapping[str, Node], incoming: Mapping[str, Node]) -> dict[str, Node]:
    """The new nodes, moved to the right of the drawing so far."""
    new = {name: node for name, node in incoming.items() if name not in placed}
    old_xs, xs = ([n.position[0] for n in side.values() if n.position] for side in (placed, new))
    shift = max(old_xs) + _GAP - min(xs) if old_xs and xs else 0.0
    return {
        name: replace(n, position=(n.position[0] + shift, n.position[1])) if n.position else n
        for name, n in new.items()
    }


def _suggest(joiner: Joiner) -> None:
    alike: dict[str, list[str]] = {}
    for name in joiner.nodes:
        alike.setdefault(" ".join(name.casefold().replace("_", " ").split()), []).append(name)
    for names in alike.values():
        if len(names) > 1:
            text = f"{listing(names)} differ only in case or spacing. merge_nodes joins them."
            joiner.say("suggestion", text, *names)


def _mismatch(one: Node, other: Node) -> str:
    first, second = (
        f"{node.name} ({listing(node.states)}; healthy {node.healthy!r})" for node in (one, other)
    )
    return f"The states of {first} don't match those of {second}."


def _knows_health(node: Node) -> bool:
    """Whether the healthy state is more than the first state by default."""
    named = node.healthy.strip().casefold() in HEALTHY_NAMES
    return named or node.role != "other" or node.healthy != node.states[0]


def _align(joiner: Joiner, nodes: dict[str, Node], name: str, like: Node) -> bool:
    """Give a node the states of `like` without changing any answer, if that can be done."""
    node = nodes[name]
    if (node.states, node.healthy) == (like.states, like.healthy):
        return True
    steps = [{"states": like.states, "healthy": like.healthy}]
    if set(node.states) != set(like.states):
        if not all(len(each.states) == 2 and _knows_health(each) for each in (node, like)):
            return False
        spelt = like.states if node.axis.healthy == like.axis.healthy else like.states[::-1]
        pairs = list(zip(node.states, spelt, strict=True))
        if any(old != new and old in spelt for old, new in pairs):
            return False
        steps.insert(0, {"states": spelt, "healthy": like.healthy})
        said = " and ".join(f"{old!r} as {new!r}" for old, new in pairs if old != new)
        joiner.say("assumed", f"{like.name}: took the state {said}.", like.name)
    elif node.healthy != like.healthy:
        if isinstance(node.dynamics, Lifetime):
            return False
        readers = (each for each in nodes.values() if each is node or name in each.parents)
        if any(isinstance(each.distribution, Gate | NoisyOr) for each in readers):
            return False
    for step in steps:
        nodes.update({each.name: each for each in edits.updated(nodes, name, step)})
    return True


def _redirect(nodes: dict[str, Node], gone: str, kept: str) -> None:
    """Make the children of `gone` depend on `kept` instead."""
    for node in [node for node in nodes.values() if gone in node.drivers]:
        nodes[node.name] = replace(node, dynamics=retiming.redirected(node, gone, kept))
    for child in [node for node in nodes.values() if gone in node.parents]:
        if kept in child.parents:
            nodes[child.name] = _one_parent_for_two(child, nodes, gone, kept)
        else:
            parents = tuple(kept if parent == gone else parent for parent in child.parents)
            nodes[child.name] = replace(child, parents=parents)


def _one_parent_for_two(child: Node, nodes: Mapping[str, Node], gone: str, kept: str) -> Node:
    old = [nodes[parent] for parent in child.parents]
    new = [parent for parent in old if parent.name != gone]
    here, there = child.parents.index(kept), child.parents.index(gone)
    match distribution := child.distribution:
        case NoisyOr(strengths):
            # One cause listed twice gets no second chance to act.
            links = [*strengths]
            links[here] = np.maximum(links[here], links[there])
            del links[there]
            distribution = replace(distribution, strengths=tuple(links))
        case Gate("and" | "or" | "nand" | "nor"):
            pass
        case _:
            check_table_size([len(each.states) for each in (*old, child)], child.name)
            table = distribution.expand([parent.axis for parent in old], child.axis)
            table = reshape.agreeing(table, here, there)
            certain = isinstance(distribution, Gate | Deterministic)
            distribution = Deterministic(table.argmax(axis=-1)) if certain else Table(table)
    return replace(child, parents=tuple(p.name for p in new), distribution=distribution)
