"""A fleet's work, here or on a cluster. Nothing imports Dask: a client brings it along."""

import ctypes
import itertools
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from anticip.errors import AnticipError

Unit = TypeVar("Unit")
Found = TypeVar("Found")
_SHARES_A_THREAD = 2  # each share compiles the model, so they are few
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # of glibc's mallopt
_USUAL_MMAP, _LARGEST_MMAP = 2**17, 2**25


def shared_out(
    job: Callable[[Sequence[Unit]], list[Found]], units: Sequence[Unit], client: Any
) -> list[Found]:
    """What the job finds for each unit, in order. With a client, its workers each take some."""
    if client is None:
        return job(units)
    if not all(hasattr(client, method) for method in ("submit", "gather", "nthreads")):
        raise AnticipError(
            f"client= must be a dask.distributed.Client, not {client!r:.80}. "
            "It comes with pip install 'anticip[dask]'."
        )
    count = min(len(units), _SHARES_A_THREAD * (sum(client.nthreads().values()) or 4))
    edges = [len(units) * share // count for share in range(count + 1)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # the units' data, sent once
        futures = [
            client.submit(partial(_keeping_memory, job, units[start:stop]), pure=False)
            for start, stop in itertools.pairwise(edges)
        ]
    try:
        return [each for share in client.gather(futures) for each in share]
    finally:
        client.cancel(futures)


def _keeping_memory(
    job: Callable[[Sequence[Unit]], list[Found]], units: Sequence[Unit]
) -> list[Found]:
    """Dask has glibc give each large array back to the system, and fault the next one in anew.

    That costs more than the job itself, so for its duration the usual thresholds hold.
    """
    trim, mmap = (os.environ.get(f"MALLOC_{each}_THRESHOLD_", "") for each in ("TRIM", "MMAP"))
    mallopt = os.name == "posix" and getattr(ctypes.CDLL(None), "mallopt", None)
    if not (mallopt and trim.isdecimal()) or mmap:
        return job(units)
    mallopt(_MMAP_THRESHOLD, _LARGEST_MMAP)
    mallopt(_TRIM_THRESHOLD, 2 * _LARGEST_MMAP)
    try:
        return job(units)
    finally:
        mallopt(_MMAP_THRESHOLD, _USUAL_MMAP)
        mallopt(_TRIM_THRESHOLD, int(trim))


@contextmanager
def blaming(label: object) -> Iterator[None]:
    """Name the unit in an error that its data causes."""
    try:
        yield
    except AnticipError as error:
        error.args = (f"Unit {label!r}: {error}",)
        if hasattr(error, "case"):
            error.case = label
        raise
