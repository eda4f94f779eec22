"""The causes, modes, effects and tests that an FMEA's rows speak of, and their links."""

from collections import defaultdict
from dataclasses import dataclass, field

import networkx as nx

from anticip.formats.dmatrix.parts import Log, qualified, unused
from anticip.formats.fmea.rows import Row
from anticip.model import Role
from anticip.tables import fold


@dataclass(eq=False)
class Part:
    """A node to be. `causes` and `follows` hold its parents, each with the rows that say so."""

    role: Role
    name: str
    rows: list[Row] = field(default_factory=list)
    causes: "dict[Part, list[Row]]" = field(default_factory=dict)
    follows: "dict[Part, list[Row]]" = field(default_factory=dict)

    @property
    def parents(self) -> "list[Part]":
        return list(self.causes | self.follows)


def find_parts(rows: list[Row], controls: bool, log: Log) -> list[Part]:
    """Every node, with a name of its own: the causes, the modes, the effects, the tests."""
    by_path: dict[tuple[str, ...], Part] = {}
    owners = []
    for row in rows:
        owners.append(by_path.setdefault(tuple(map(fold, row.path)), Part("fault", "")))
        owners[-1].rows.append(row)
    modes = list(by_path.values())
    for mode, name in zip(modes, qualified([m.rows[0].path for m in modes]), strict=True):
        mode.name = name
    joins = _joins(rows, owners, log)
    others: dict[Role, dict[str, Part]] = {"effect": {}, "cause": {}, "test": {}}
    roles: dict[str, Role] = {"cause": "cause", "effect": "effect", "symptom": "test"}
    if controls:
        roles["controls"] = "test"
    for row, mode in zip(rows, owners, strict=True):
        for kind, role in roles.items():
            for text in row.lists[kind]:
                part = joins.get((mode, kind, fold(text)))
                if part is None:
                    part = others[role].setdefault(fold(text), Part(role, text))
                    part.rows.append(row)
                links, parent = (mode.causes, part) if kind == "cause" else (part.follows, mode)
                links.setdefault(parent, []).append(row)
    taken: dict[str, Part] = {}
    for part in [*modes, *(part for found in others.values() for part in found.values())]:
        part.name = unused(part.name, part.role, taken)
        taken[part.name] = part
    return [*others["cause"].values(), *modes, *others["effect"].values(), *others["test"].values()]


def _joins(rows: list[Row], owners: list[Part], log: Log) -> dict[tuple[Part, str, str], Part]:
    """The causes and effects that are another row's mode, where that is plain and no cycle."""
    called: dict[str, dict[Part, None]] = defaultdict(dict)
    for row, mode in zip(rows, owners, strict=True):
        for name in (row.path[-1], " ".join(row.path[-2:]), ": ".join(row.path[-2:])):
            called[fold(name)][mode] = None
    wanted: dict[tuple[Part, str, str], tuple[Part, Part, str]] = {}
    for row, mode in zip(rows, owners, strict=True):
        for kind in ("cause", "effect"):
            for text in row.lists[kind]:
                found, place = called.get(fold(text), {}), log.sheet.address(row.at)
                if len(found) > 1:
                    why = f"{len(found)} modes are called {text!r}, so this {kind} joins none."
                    log.add("conflict", why, place)
                elif found and mode not in found:
                    other = next(iter(found))
                    arc = (other, mode) if kind == "cause" else (mode, other)
                    wanted.setdefault((mode, kind, fold(text)), (*arc, place))
    # Only an arc within a strongly connected component can close a cycle, so long chains are cheap.
    knots = nx.strongly_connected_components(nx.DiGraph([arc[:2] for arc in wanted.values()]))
    knot = {part: index for index, each in enumerate(knots) for part in each}
    kept: nx.DiGraph[Part] = nx.DiGraph()
    kept.add_nodes_from(knot)
    joins = {}
    for key, (parent, child, place) in wanted.items():
        if knot[parent] == knot[child]:
            if nx.has_path(kept, child, parent):
                why = f"Joining {parent.name!r} to {child.name!r} would close a cycle."
                log.add("conflict", f"{why} The {key[1]} stays a node of its own.", place)
                continue
            kept.add_edge(parent, child)
        joins[key] = parent if key[1] == "cause" else child
    if joins:
        text = f"A cause or effect that is another row's mode joins it: {len(joins):,} in all."
        log.add("summary", text, nodes=dict.fromkeys(part.name for part in joins.values()))
    return joins
