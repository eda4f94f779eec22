"""News from slow work. It goes to a listener if there is one, and otherwise to a progress bar."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Listener = Callable[[str, float], None]
"""Takes the stage and the share of it that is done. It may raise, to stop the work."""

_Item = TypeVar("_Item")
_PAUSE = 0.1  # seconds between pieces of news
_QUIET = 2.0  # seconds before a bar appears


class _Work:
    def __init__(self, listener: Listener) -> None:
        self.listener, self.due = listener, time.monotonic() + _PAUSE


_work: ContextVar[_Work | None] = ContextVar("work", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the news of the work inside to a listener."""
    token = _work.set(_Work(listener))
    try:
        yield
    finally:
        _work.reset(token)


@contextmanager
def shown() -> Iterator[None]:
    """Show a bar if the work inside takes long, unless it has a listener or runs unseen."""
    if _work.get() or threading.current_thread() is not threading.main_thread():
        yield
        return
    start, bars = time.monotonic(), list[Any]()

    def show(stage: str, share: float) -> None:
        if not bars and time.monotonic() - start > _QUIET:
            from tqdm.auto import tqdm

            bars.append(tqdm(total=1, leave=False, disable=None, bar_format="{l_bar}{bar}|"))
        for bar in bars:
            bar.n = share
            bar.set_description(stage)

    try:
        with listening(show):
            yield
    finally:
        for bar in bars:
            bar.n = 1  # a notebook keeps a bar that is not full
            bar.close()


def tell(stage: str, share: float) -> None:
    """Say how far the work has come. This is cheap enough for inner loops."""
    if (work := _work.get()) and (now := time.monotonic()) >= work.due:
        work.due = now + _PAUSE
        work.listener(stage, share)


def counted(stage: str, items: Collection[_Item]) -> Iterator[_Item]:
    """The items, with news of how many are done."""
    for done, item in enumerate(items):
        tell(stage, done / len(items))
        yield item
