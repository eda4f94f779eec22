"""What every writer of other tools' formats shares: respelling names, and listing what is lost."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from textwrap import shorten

from anticip.errors import ModelError, listing
from anticip.formats.splitting import SPLIT, narrowed
from anticip.model import Costs, Model, Node, Table
from anticip.model.distributions import Floats
from anticip.model.edits import MAX_STATES
from anticip.model.node import usual_healthy
from anticip.temporal.still import still

Spelling = Callable[[str], str]

_EXTRAS: dict[str, Callable[[Node], object]] = {
    "labels": lambda node: node.label,
    "notes": lambda node: node.notes,
    "positions": lambda node: node.position,
    "roles": lambda node: node.role != "other",
    "healthy states": lambda node: node.healthy != usual_healthy(node.states),
    "groups": lambda node: node.group,
    "costs": lambda node: node.costs != Costs(),
    "severities": lambda node: node.severity is not None,
    "ratings": lambda node: node.ratings,
    "sources": lambda node: node.source,
    "placeholder marks": lambda node: node.placeholder,
}


def identifier(name: str) -> str:
    """The nearest name made of an ASCII letter and then letters, digits and underscores."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    plain = re.sub(r"\W+", "_", "".join(letters), flags=re.ASCII)
    return plain if plain[:1].isalpha() else "x" + plain


def distinct(names: Iterable[str], spell: Spelling) -> dict[str, str]:
    """Respell names so that they stay distinct. Those that are fine never change."""
    spelt = {name: spell(name) for name in names}
    taken = {name for name, new in spelt.items() if name == new}
    counts: dict[str, int] = {}
    for name, stem in spelt.items():
        while name != stem and spelt[name] in taken:
            counts[stem] = counts.get(stem, 1) + 1
            spelt[name] = f"{stem}_{counts[stem]}"
        taken.add(spelt[name])
    return spelt


def rows(values: Floats, separator: str = " ") -> list[str]:
    """Each row of a table, in digits that read back to the same bits."""
    flat = values.reshape(-1, values.shape[-1]).tolist()
    return [separator.join(map(repr, row)) for row in flat]


def beyond_the_network(model: Model) -> list[str]:
    """A sentence on each part of a model that only our own format holds."""
    parts = {
        "monitors and bindings": model.snapshot().watch,
        "cases": model.cases,
        "relations": model.relations,
    }
    return [f"the {what} are left out" for what, held in parts.items() if held]


def without_time(model: Model) -> tuple[Model, list[str]]:
    """The model as it stands at its `now`, and a sentence on that if it has dynamics."""
    model = model.copy()
    if not (moving := [name for name, node in model.nodes.items() if node.dynamics]):
        return model, []
    static = still(model)
    said = (
        f"the dynamics of {listing(moving, most=4)} give way to their probabilities at "
        f"model.now, {model.now:,.10g} {model.time_unit}(s)"
    )
    if added := [name for name in static.nodes if name not in model.nodes]:
        if any(len(static.nodes[name].states) > MAX_STATES for name in added):
            raise ModelError(f"Its coupled processes have over {MAX_STATES:,} joint states.")
        said += f", coupled through the added {listing(added, most=4)}"
    return static, [said]


class Export:
    """A copy of a model with names that a format can spell, and what the format loses.

    `holds` lists the keys of `_EXTRAS` that the format keeps, and "model notes" if it keeps those.
    `text` respells labels, notes and groups.
    """

    def __init__(
        self,
        model: Model,
        holds: Collection[str],
        node_name: Spelling,
        state_name: Spelling,
        text: Spelling,
    ) -> None:
        model, self.losses = without_time(model)
        snapshot = model.snapshot()
        for what, has in _EXTRAS.items():
            if what not in holds:
                self.lose(f"the {what} of {{}} are left out", filter(has, snapshot.nodes))
        if snapshot.notes and "model notes" not in holds:
            self.losses.append("the model's notes are left out")
        self.losses += beyond_the_network(model)
        if snapshot.locked:
            self.losses.append("the lock is left out")
        if snapshot.time_unit != Model().time_unit:
            self.losses.append(f"the time unit {snapshot.time_unit!r} is left out")
        names = distinct((node.name for node in snapshot.nodes), node_name)
        changes = {old: new for old, new in names.items() if old != new}

        def prose(old: str) -> str:
            if (new := text(old)).split() != old.split():
                changes[shorten(old, 40)] = shorten(new, 40)
            return new

        nodes = []
        for node in snapshot.nodes:
            states = distinct(node.states, state_name)
            changes |= {old: new for old, new in states.items() if old != new}
            nodes.append(
                replace(
                    node,
                    name=names[node.name],
                    label=prose(node.label) or text(node.name) * (names[node.name] != node.name),
                    notes=prose(node.notes),
                    group=tuple(map(prose, node.group)) if "groups" in holds else (),
                    states=tuple(states.values()),
                    healthy=states[node.healthy],
                    parents=tuple(names[parent] for parent in node.parents),
                )
            )
        about = replace(snapshot, name=prose(snapshot.name), notes=prose(snapshot.notes))
        self.model = Model.from_snapshot(replace(about, nodes=tuple(nodes)))
        if changes:
            self.losses.append(
                f"it cannot spell {listing(changes)}, so they become {listing(changes.values())}"
            )

    @property
    def nodes(self) -> list[Node]:
        return list(self.model.nodes.values())

    def lose(self, sentence: str, nodes: Iterable[Node]) -> None:
        """Note a loss if it concerns any node. Their names go in place of `{}`."""
        if names := [node.name for node in nodes]:
            self.losses.append(sentence.format(listing(names, most=4)))

    def narrow(self, keep: Collection[str] = ()) -> None:
        """Split the nodes whose full tables would be huge, but for those in `keep`."""
        self.model, wide = narrowed(self.model, keep)
        self.lose(SPLIT, wide)

    def tables(self, nodes: Sequence[Node] | None = None) -> dict[str, Floats]:
        """The full tables of these nodes, or of all."""
        nodes = self.nodes if nodes is None else nodes
        compact = (node for node in nodes if not isinstance(node.distribution, Table))
        self.lose("the distributions of {} become full tables, with the same answers", compact)
        return {node.name: self.model.table(node.name) for node in nodes}
