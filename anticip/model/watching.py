"""The edits of a model's monitors and bindings."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from types import MappingProxyType

from anticip.model.state import State
from anticip.model.watch import Binding, Watch


class Watching(State):
    """The part of `Model` that holds formulas."""

    @property
    def monitors(self) -> Mapping[str, str]:
        """The formulas by name."""
        return MappingProxyType(self._about.watch.monitors)

    @property
    def bindings(self) -> Mapping[str, Binding]:
        """For each bound node, the formulas by state."""
        bindings = self._about.watch.bindings
        return MappingProxyType({node: MappingProxyType(each) for node, each in bindings.items()})

    def add_monitor(self, name: str, formula: str) -> None:
        """Name a formula on signals, other monitors and posteriors, written `P(node = state)`."""
        with self.lock:
            self._about.watch.check_free(name)
            self._watch(lambda watch: watch.with_monitors({name: formula}))

    def update_monitor(self, name: str, formula: str) -> None:
        self._watch(lambda watch: watch.with_monitors({watch.known(name): formula}))

    def rename_monitor(self, old: str, new: str) -> None:
        """Rename a monitor, in the formulas that use it too."""
        self._watch(lambda watch: watch.with_monitor_renamed(old, new))

    def remove_monitor(self, *names: str) -> None:
        """Remove monitors that no other formula uses."""
        self._watch(lambda watch: watch.without_monitors(names))

    def bind(self, name: str, formulas: Binding | str) -> None:
        """In a replay, observe a node in the state whose formula is true. It replaces a binding.

        While all the formulas are false, the node is in one of the states that have none. A single
        formula stands for the unhealthy state of a node with two.
        """
        self._watch(lambda watch: watch.with_binding(self._nodes[name], formulas))

    def unbind(self, *names: str) -> None:
        self._watch(lambda watch: watch.without_bindings({self._nodes[n].name for n in names}))

    def _watch(self, change: Callable[[Watch], Watch]) -> None:
        with self._editing():
            self._about = replace(self._about, watch=change(self._about.watch).checked(self._nodes))
