"""A session's findings as a dict that Python code can change."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any

from anticip.ui.findings import arguments, checked

if TYPE_CHECKING:
    from anticip.ui.session import Session


class Arguments(MutableMapping[str, Any]):
    """A session's evidence, or its interventions, as a live dict."""

    def __init__(self, session: "Session", *, forced: bool) -> None:
        self._session, self._forced = session, forced

    def copy(self) -> dict[str, Any]:
        moment = self._session.moment
        nodes = {node.name: node for node in moment.snapshot.nodes}
        return arguments(moment.findings, nodes, forced=self._forced)

    def replace(self, given: Mapping[str, Any] | None) -> None:
        with self._session.lock:
            findings = checked(self._session.model.nodes, given, forced=self._forced)
            self._session.set_findings({**dict.fromkeys(self), **findings})

    def __getitem__(self, name: str) -> Any:
        with self._session.lock:
            finding = self._session.moment.findings[name]
            if (finding.kind == "do") != self._forced:
                raise KeyError(name)
            return finding.value(self._session.model.nodes[name])

    def __setitem__(self, name: str, value: Any) -> None:
        with self._session.lock:
            findings = checked(self._session.model.nodes, {name: value}, forced=self._forced)
            self._session.set_findings({name: findings.get(name)})

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self[name] = None

    def clear(self) -> None:
        self.replace(None)

    def __iter__(self) -> Iterator[str]:
        return iter(self.copy())

    def __len__(self) -> int:
        return len(self.copy())

    def __repr__(self) -> str:
        return repr(self.copy())
