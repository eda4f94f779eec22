"""What a model holds, and how a change is made, undone and announced."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from anticip.errors import UnknownName, listing, suggestion
from anticip.model.experience import Experience
from anticip.model.node import Node
from anticip.model.report import Report
from anticip.model.watch import Watch


class Nodes(dict[str, Node]):
    """Nodes by name. A wrong name gets an error that suggests the right one."""

    def __missing__(self, name: object) -> NoReturn:
        known = f" The nodes are {listing(self)}." if self else " The model is empty."
        raise UnknownName(f"There is no node {name!r}.{suggestion(name, self) or known}")


@dataclass(frozen=True)
class Snapshot:
    """All that a model holds at one moment. It shares its nodes with the model."""

    name: str
    time_unit: str
    notes: str
    nodes: tuple[Node, ...]
    report: Report | None = None
    now: float = 0.0
    watch: Watch = field(default_factory=Watch)
    experience: Experience = field(default_factory=Experience)
    locked: bool = False


class State:
    """The part of `Model` on which its edits are built."""

    def __init__(self) -> None:
        self._about = Snapshot("", "", "", ())
        self._nodes = Nodes()
        self._observers: list[Callable[[], None]] = []
        self._depth = 0
        self.lock = threading.RLock()
        """Held during an edit. Hold it to read several things that must agree."""
        self.revision = 0
        """Grows with every change."""
        self.derived: dict[str, Any] = {}
        """Where questions keep what they work out from the model, such as its circuit."""

    def snapshot(self) -> Snapshot:
        with self.lock:
            return replace(self._about, nodes=tuple(self._nodes.values()))

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot."""
        with self._editing():
            self._about = replace(snapshot, nodes=())
            self._replace_nodes(snapshot.nodes)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make several edits as one: observers hear once, and an error undoes them all."""
        with self._batch():
            before, revision = self.snapshot(), self.revision
            try:
                yield
            except BaseException:
                if self.revision != revision:
                    self.restore(before)
                raise

    def observe(self, callback: Callable[[], None]) -> Callable[[], None]:
        """Call back after each edit, with the lock held. Returns a function that stops this."""
        self._observers.append(callback)
        return lambda: self._observers.remove(callback)

    @contextmanager
    def _batch(self) -> Iterator[None]:
        with self.lock:
            revision = self.revision
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
            if not self._depth and self.revision != revision:
                for callback in list(self._observers):
                    callback()

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with self._batch():
            yield
            self.revision += 1

    def _replace_nodes(self, nodes: Sequence[Node]) -> None:
        self._nodes.clear()
        self._nodes.update({node.name: node for node in nodes})
