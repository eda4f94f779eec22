"""Work done off the caller's thread, with requests that pile up served by one run."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Job:
    """Runs `work` in the background after each `request`. The last request is always served.

    `delay` seconds pass before each run, and `rest` after it. A `daemon` job is abandoned when
    Python exits; any other is finished first.
    """

    def __init__(
        self, work: Callable[[], None], *, delay: float = 0, rest: float = 0, daemon: bool = True
    ) -> None:
        self._work, self._delay, self._rest, self._daemon = work, delay, rest, daemon
        self._lock = threading.Condition()
        self._wanted = self._running = False
        self._holds = 0
        self._done = threading.Event()
        self._done.set()

    def request(self) -> None:
        with self._lock:
            self._wanted = True
            self._done.clear()
            self._start_if_due()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Begin no run meanwhile."""
        with self._lock:
            self._holds += 1
        try:
            yield
        finally:
            with self._lock:
                self._holds -= 1
                self._lock.notify_all()
                self._start_if_due()

    def wait_while_held(self, timeout: float) -> None:
        with self._lock:
            self._lock.wait_for(lambda: not self._holds, timeout)

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until every request so far is served. Don't hold a lock that the work needs."""
        return self._done.wait(timeout)

    def _start_if_due(self) -> None:
        if self._wanted and not (self._running or self._holds):
            self._running = True
            threading.Thread(target=self._run, daemon=self._daemon).start()

    def _run(self) -> None:
        time.sleep(self._delay)
        with self._lock:
            self._wanted = False
        try:
            self._work()
        finally:
            with self._lock:
                if not self._wanted:
                    self._done.set()
            time.sleep(self._rest)
            with self._lock:
                self._running = False
                self._start_if_due()
