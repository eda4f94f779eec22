"""Keeping a session's findings, timeline and troubleshooting log for after a kernel's restart."""

import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from anticip.errors import AnticipError, amount
from anticip.saving import replace_file
from anticip.ui.chronicle import Chronicle
from anticip.ui.findings import Finding
from anticip.ui.jobs import Job
from anticip.ui.keeping import Keeper, recovery_folder
from anticip.ui.moment import Moment

_SUFFIX = ".findings.json"
_OFFERED, _KEPT = 5, 20  # for each model
_DELAY = 0.3  # seconds; a click is painted before it is written


@dataclass(frozen=True)
class Story:
    """What was said of a model. `states` has those of each node that it mentions, as they were."""

    findings: dict[str, Finding]
    chronicle: Chronicle
    states: dict[str, tuple[str, ...]]
    written: float = field(default=0, compare=False)

    @classmethod
    def of(cls, moment: Moment) -> "Story":
        told = replace(moment.chronicle, lines=None, window=None, log_scale=False)
        names = [*moment.findings, *(entry.node for entry in told.entries + told.steps)]
        return cls(dict(moment.findings), told, {n: moment.nodes[n].states for n in names})

    @property
    def is_empty(self) -> bool:
        return not (self.findings or self.chronicle.entries)

    def told_of(self, moment: Moment) -> Moment:
        """The moment with this story, less what its model no longer has a node or a state for."""
        now = {name: moment.nodes[name] for name in self.states if name in moment.nodes}
        old = {name: replace(node, states=self.states[name]) for name, node in now.items()}
        return Moment(moment.snapshot, self.findings, self.chronicle).followed(
            moment.snapshot, old, now
        )

    def words(self) -> str:
        """A line that tells one story from another."""
        repairs = sum(not entry.finding for entry in self.chronicle.entries)
        names = list(self.states)
        listed = ", ".join(names[:4]) + f" and {len(names) - 4} more" * (len(names) > 4)
        return listed + f"; {amount(repairs, 'repair')}" * bool(repairs)

    def _is_sound(self) -> bool:
        entries = self.chronicle.entries + self.chronicle.steps
        said = [*self.findings.items(), *((entry.node, entry.finding) for entry in entries)]
        return all(
            name in self.states and (not finding or len(finding.weights) == len(self.states[name]))
            for name, finding in said
        )


class Stories:
    """Writes one session's story to a recovery file, and reads those of earlier sessions."""

    def __init__(self, keeper: Keeper, opening: Moment) -> None:
        self._keeper, self._folder, self._name = keeper, recovery_folder(), uuid.uuid4().hex[:12]
        self.earlier = list(self._read())
        """The newest first."""
        # The code that gave the opening evidence will give it again.
        self._moment, self._kept = opening, (keeper.key, Story.of(opening))
        self._job = Job(self._write, delay=_DELAY, daemon=False)
        self.failure = ""

    def note(self, moment: Moment) -> None:
        if moment is not self._moment or self._keeper.key != self._kept[0]:
            self._moment = moment
            self._job.request()

    def wait(self) -> None:
        self._job.wait()

    def _paths(self) -> list[Path]:
        dated = []
        for path in self._folder.glob(f"{self._keeper.key}-*{_SUFFIX}"):
            with suppress(OSError):
                dated.append((path.stat().st_mtime_ns, path))
        return [path for _, path in sorted(dated, reverse=True)]

    def _read(self) -> Iterable[Story]:
        found: list[Story] = []
        for path in self._paths():
            with suppress(OSError, msgspec.DecodeError):  # perhaps of a newer version
                story = msgspec.json.decode(path.read_bytes(), type=Story)
                if story._is_sound() and story not in found:
                    found.append(story)
        return found[:_OFFERED]

    def _write(self) -> None:
        key, story = self._keeper.key, Story.of(self._moment)
        if (key, story) == self._kept:
            return
        path, failure = self._folder / f"{key}-{self._name}{_SUFFIX}", ""
        try:
            if story.is_empty:
                path.unlink(missing_ok=True)
            else:
                self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                dated = replace(story, written=time.time())
                replace_file(path, msgspec.json.encode(dated, enc_hook=_plain))
                for old in self._paths()[_KEPT:]:
                    old.unlink(missing_ok=True)
            self._kept = key, story
        except (AnticipError, OSError) as error:
            failure = f"Your findings would not survive a restart. {error}"
        if failure != self.failure:
            self.failure = failure
            for listener in self._keeper.listeners:
                listener.request()


def _plain(number: Any) -> object:
    """A NumPy scalar as Python's."""
    return number.item()
