"""Slow work that says how far it has come, and is given up when nobody waits for it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from anticip.errors import AnticipError
from anticip.progress import listening

_LEAST_PATIENCE, _MOST_PATIENCE = 0.25, 4.0  # seconds


class Stopped(AnticipError):
    """Stands in for an answer that the user would not wait for."""

    def __init__(self) -> None:
        super().__init__("Stopped before there was an answer.")


class _Abandoned(BaseException):
    """No `Exception`, or the work would take it for its result and remember it."""


class News(NamedTuple):
    stage: str
    share: float


class Effort:
    """Follows the attempts of one job at a question that may change meanwhile.

    A stale attempt is given up at once. But a stream of changes would then never get an answer. So
    with each one given up in a row, the question has to stand still for longer before the next is.
    """

    def __init__(self, on_news: Callable[[], None] = lambda: None) -> None:
        """`on_news` must not take the session's lock, whose holder may be waiting for the work."""
        self.news: News | None = None
        self._on_news = on_news
        self._asked_at, self._patience, self._is_stopped = 0.0, 0.0, False

    @property
    def stillness(self) -> float:
        """The seconds since the question last changed."""
        return time.monotonic() - self._asked_at

    def renew(self) -> None:
        """Note that the question has changed, or is put again after a stop."""
        self._asked_at, self._is_stopped = time.monotonic(), False

    def stop(self) -> None:
        self._is_stopped, self._patience = True, 0

    @contextmanager
    def attempt(self, is_wanted: Callable[[], bool]) -> Iterator[None]:
        """Do the work inside, or leave it where it next reports progress."""

        def hear(stage: str, share: float) -> None:
            if self._is_stopped:
                raise _Abandoned
            if self.stillness >= self._patience and not is_wanted():
                self._patience = min(max(2 * self._patience, _LEAST_PATIENCE), _MOST_PATIENCE)
                raise _Abandoned
            self.news = News(stage, round(share, 2))
            self._on_news()

        try:
            with listening(hear):
                yield
            if self._patience and is_wanted():
                self._patience = 0
        except _Abandoned:
            pass
        finally:
            self.news = None
