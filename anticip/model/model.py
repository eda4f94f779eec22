"""The model: a mutable, observable collection of frozen nodes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Self, Unpack

from anticip.errors import ModelError
from anticip.model import edits, retiming
from anticip.model.casework import Casework
from anticip.model.curves import positive
from anticip.model.distributions import Floats, check_table_size
from anticip.model.keywords import Keywords, Options, keywords_of, text
from anticip.model.node import Node
from anticip.model.report import Report
from anticip.model.state import Nodes, Snapshot
from anticip.model.watching import Watching

__all__ = ["FILE_TOLERANCE", "Model", "Nodes", "Snapshot"]

FILE_TOLERANCE = 0.01  # files round their numbers, so rows this near to 1 are normalised


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        error.node = name  # a reader finds the file's line by it
        raise


class Model(Watching, Casework):
    """A Bayesian network of a system.

    An edit either leaves a valid model, or raises an `AnticipError` and changes nothing.
    """

    def __init__(
        self, name: str = "model", *, time_unit: str = "hour", notes: str = "", now: float = 0.0
    ) -> None:
        super().__init__()
        self.describe(name=name, time_unit=time_unit, notes=notes, now=now)

    @classmethod
    def build(
        cls, nodes: Mapping[str, Keywords], *, tolerance: float = edits.TOLERANCE, **about: Any
    ) -> Self:
        """Make a model from the keywords of each node; children may come before their parents.

        Rows within `tolerance` of summing to 1 are normalised. `about` is passed to `describe`.
        """
        model = cls()
        model.describe(**about)
        outlines = Nodes()
        for name, keywords in nodes.items():
            with _blaming(name):
                outlines[name] = edits.outline(name, keywords)
        edits.check_acyclic({name: node.parents for name, node in outlines.items()})
        for name, node in outlines.items():
            with _blaming(name):
                model._nodes[node.name] = edits.completed(node, outlines, nodes[name], tolerance)
            retiming.check(node, outlines)
        return model

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot) -> Self:
        model = cls()
        model.restore(snapshot)
        return model

    @property
    def name(self) -> str:
        return self._about.name

    @property
    def time_unit(self) -> str:
        return self._about.time_unit

    @property
    def notes(self) -> str:
        return self._about.notes

    @property
    def now(self) -> float:
        """The time at which `infer` looks, unless it is told another."""
        return self._about.now

    @now.setter
    def now(self, time: float) -> None:
        self.describe(now=time)

    @property
    def locked(self) -> bool:
        """Whether the workbench refuses edits by click. Edits in Python are never refused."""
        return self._about.locked

    @property
    def report(self) -> Report | None:
        """What the importer assumed and left out, if the model was imported."""
        return self._about.report

    @property
    def nodes(self) -> Mapping[str, Node]:
        """The nodes by name, in the order added or read."""
        return MappingProxyType(self._nodes)

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """Every (parent, child) pair."""
        return [(parent, node.name) for node in self._nodes.values() for parent in node.parents]

    def children(self, name: str) -> tuple[str, ...]:
        name = self._nodes[name].name
        return tuple(node.name for node in self._nodes.values() if name in node.parents)

    def table(self, name: str) -> Floats:
        """P(node | parents) in full, whatever the node's kind. Axes: the parents, then the node."""
        node = self._nodes[name]
        axes = [self._nodes[parent].axis for parent in node.parents]
        check_table_size([axis.size for axis in (*axes, node.axis)], name)
        return node.distribution.expand(axes, node.axis)

    def keywords(self, name: str) -> Keywords:
        """The keywords with which `add` would make this node."""
        node = self._nodes[name]
        return keywords_of(node, [self._nodes[parent] for parent in node.parents])

    def add(
        self, name: str, states: Sequence[str] = ("ok", "failed"), **options: Unpack[Options]
    ) -> Node:
        """Add a node. Its parents must be there already.

        Give its probabilities in one of these ways, or get a uniform placeholder table:

        - `table=`, with `parents=`. Axes: the parents in order, then the node.
        - `noisy_or={parent: strength}` or `{parent: {state: strength}}`, with `leak=`, and
          `miss=`, the probability that the node stays healthy although a parent set it off.
        - `noisy_max={parent: {state: distribution}}`, with the distribution `leak=`, and
          `order=`, the states from mildest to most severe.
        - `gate=` "and", "or", "not", "xor", "nand", "nor", or "k_of_n" with `k=`.
        - `deterministic=`, a nested list of states, or a function of the parents' states.

        Gates and noisy-OR take a node to be true when it is not in its `healthy=` state: by
        default one with a usual name such as "ok", "pass" or "no", else the first.

        `dynamics=` makes it change with time: a `Lifetime`, a `MarkovChain` or `Intensities`. Its
        table is then its state at time 0, healthy unless one is given.

        These describe the node: `role` ("cause", "fault", "test", "effect" or "other"), `label`
        (shown instead of the name), `notes`, `position` (x, y), `group` (subsystem, item, ...),
        `costs`, `severity`, `ratings` (other figures by name), `source` (where it came from) and
        `placeholder` (its numbers are only stand-ins).
        """
        keywords = {"states": states, **options}
        with self._editing():
            node = edits.outline(name, keywords)
            self._check_free(name)
            if name in node.parents:
                edits.check_acyclic({name: node.parents})
            node = edits.completed(node, self._nodes, keywords)
            retiming.check(node, self._nodes)
            self._nodes[node.name] = node
        return node

    def update(self, name: str, **keywords: Unpack[Keywords]) -> Node:
        """Change a node, with the keywords of `add`. The numbers that still apply are kept."""
        with self._editing():
            changed = {node.name: node for node in edits.updated(self._nodes, name, keywords)}
            watch = self._about.watch.restated(self._nodes[name], changed[name])
            experience = self._about.experience.restated(self._nodes[name], changed[name])
            self._nodes.update(changed)
            self._about = replace(self._about, watch=watch, experience=experience)
            return self._nodes[name]

    def connect(self, parent: str, child: str) -> None:
        """Add an arc."""
        with self.lock:
            if self._nodes[parent].name in self._nodes[child].parents:
                raise ModelError(f"There is already an arc from {parent} to {child}.", child)
            self.update(child, parents=(*self._nodes[child].parents, parent))

    def disconnect(self, parent: str, child: str) -> None:
        """Remove an arc. The child keeps its numbers for the parent's healthy state."""
        with self.lock:
            if self._nodes[parent].name not in self._nodes[child].parents:
                raise ModelError(f"There is no arc from {parent} to {child}.", child)
            self.update(child, parents=[p for p in self._nodes[child].parents if p != parent])

    def remove(self, *names: str) -> None:
        """Remove nodes, with their arcs and bindings. No formula may ask for their probability.

        Cases keep what they said of the nodes in their notes, and relations keep them as concepts.
        """
        with self.transaction():
            gone = {self._nodes[name].name for name in names}
            watch = self._about.watch.without_nodes(gone)
            for node in list(self._nodes.values()):
                if node.name not in gone and not gone.isdisjoint(node.parents):
                    self.update(node.name, parents=[p for p in node.parents if p not in gone])
                node = self._nodes[node.name]
                if node.name not in gone and not gone.isdisjoint(node.drivers):
                    rates = retiming.without(node, gone, self._nodes)
                    self.update(node.name, dynamics=rates, placeholder=node.placeholder)
            with self._editing():
                experience = self._about.experience.without_nodes([*map(self._nodes.pop, gone)])
                self._about = replace(self._about, watch=watch, experience=experience)

    def rename(self, old: str, new: str) -> None:
        """Rename a node. It keeps its place in the order."""
        with self._editing():
            if self._nodes[old].name != text(new, "A node's name", blank=False):
                self._check_free(new)
            experience = self._about.experience.moved(self._nodes[old], str(new))
            if len(experience.relations) < len(self.relations):
                raise ModelError(
                    f"{new!r} is a concept, and some relations would become loops or repeats. "
                    "Choose another name, or unrelate them first.",
                    old,
                )
            watch = self._about.watch.moved(old, str(new))
            self._about = replace(self._about, watch=watch, experience=experience)
            self._replace_nodes(edits.renamed(self._nodes.values(), old, str(new)))
            if self.report:
                self._about = replace(self._about, report=self.report.renamed({old: str(new)}))

    def describe(
        self,
        *,
        name: str | None = None,
        time_unit: str | None = None,
        notes: str | None = None,
        report: Report | None = None,
        now: float | None = None,
        locked: bool | None = None,
    ) -> None:
        """Change what is said of the model as a whole. A new `time_unit` converts no number."""
        given = {"name": name, "time_unit": time_unit, "notes": notes}
        checked: dict[str, Any] = {
            k: text(v, f"The model's {k}") for k, v in given.items() if v is not None
        }
        if not isinstance(locked, bool | None):
            raise ModelError(f"locked= must be True or False, not {locked!r}.")
        checked["locked"] = self.locked if locked is None else locked
        now = self.now if now is None else positive(now, "The model's now", or_zero=True)
        with self._editing():
            self._about = replace(self._about, report=report or self.report, now=now, **checked)

    def copy(self) -> Self:
        """An independent model, without the observers."""
        return self.from_snapshot(self.snapshot())

    def _check_free(self, name: str) -> None:
        if name in self._nodes:
            raise ModelError(
                f"There is already a node {name!r}. Choose another name, or change it with update.",
                name,
            )

    def __eq__(self, other: object) -> bool:
        """Equal in all but the report, which tells only how a model came about."""
        if not isinstance(other, Model):
            return NotImplemented
        return replace(self.snapshot(), report=None) == replace(other.snapshot(), report=None)

    def __reduce__(self) -> tuple[Callable[[Snapshot], Self], tuple[Snapshot]]:
        return self.from_snapshot, (self.snapshot(),)

    def __repr__(self) -> str:
        cases = f", {len(self.cases):,} cases" if self.cases else ""
        return f"<Model {self.name!r}: {len(self._nodes):,} nodes, {len(self.arcs):,} arcs{cases}>"
