"""A live source of samples, read on a thread of its own."""

import threading
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from anticip.monitors.recording import Recording, from_memory
from anticip.monitors.stream import Samples
from anticip.ui.jobs import Job
from anticip.ui.notices import explain

MOST_SAMPLES = 2_000_000
TITLE = "The live source"
_REST = 0.2  # seconds between updates
_BACKLOG = 2000  # pieces; a source that never waits is held back, or it would starve the kernel


def joined(parts: list[Recording]) -> Recording:
    """One recording after another. A signal that a part lacks is missing there."""
    parts = [part for part in parts if part.length]
    columns = {
        name: np.concatenate(
            [p.columns[name] if name in p.columns else np.full(p.length, np.nan) for p in parts]
        )
        for name in dict.fromkeys(name for part in parts for name in part.columns)
    }
    return Recording(
        TITLE,
        columns,
        lambda row, name: f"Sample {row}, signal {name!r}",
        sum(part.length for part in parts),
        parts[0].index if parts else None,
    )


class Live:
    """Collects samples until the source ends or is stopped, and calls `grown` as they come."""

    def __init__(self, source: Iterable[Samples], grown: Callable[["Live"], None]) -> None:
        self.recording = joined([])
        self.problem = ""
        self._grown, self._stopped = grown, threading.Event()
        self._new: list[Recording] = []
        self._joining = Job(self._join, rest=_REST)
        self._thread = threading.Thread(target=self._read, args=(source,), daemon=True)

    @property
    def is_running(self) -> bool:
        return not self._stopped.is_set()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Take no more samples. A source that is waiting for one is left when that comes."""
        self._stopped.set()
        self._joining.request()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the source has ended, and all of it is in the recording."""
        return self._stopped.wait(timeout) and self._joining.wait(timeout)

    def _read(self, source: Iterable[Samples]) -> None:
        count = 0
        try:
            for each in source:
                if not self.is_running:
                    break
                part = from_memory(each.to_dict() if isinstance(each, pd.Series) else each, count)
                # A source may reuse its buffers.
                part.columns = {name: column.copy() for name, column in part.columns.items()}
                self._new.append(part)
                self._joining.request()
                if (count := count + part.length) >= MOST_SAMPLES:
                    self.problem = (
                        f"Stopped at the limit of {MOST_SAMPLES:,} live samples. "
                        "ReplayStream with keep=False has none."
                    )
                if self.problem or not self.is_running:
                    break
                if len(self._new) > _BACKLOG:
                    self._joining.wait()
        except Exception as error:  # on this thread it would be seen nowhere
            self.problem = f"The source failed after {count:,} samples. {explain(error)}"
        self.stop()

    def _join(self) -> None:
        parts = self._new[:]
        del self._new[: len(parts)]
        try:
            if parts:
                self.recording = joined([self.recording, *parts])
        except (TypeError, ValueError):
            self.problem = "A signal changed its type, as from dates to numbers. Keep to one."
            self._stopped.set()
        self._grown(self)
