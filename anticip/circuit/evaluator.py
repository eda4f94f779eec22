"""The one jitted loop that runs every program.

A program is data, and its arrays are padded to a few sizes, so JAX compiles once for each size and
not for each model.

XLA turns a loop into plain machine code only if its body is tiny and has a single update in place.
A second update, or rows of 16 cases, makes it 20 to 1,000 times slower: measure any change here.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from anticip.circuit.factors import Floats, log
from anticip.circuit.program import Program

_LEAST_CAPACITY = 2**16
_LEAST_WIDTH = 2**10
_BATCH_WIDTH = 2**15
_FEW = range(6, 32)  # the cases of a small batch
_PATIENCE = 4  # small batches that run a case at a time
_LANES = 8  # cases that share an instruction, in a batch
_MOST_LANED_SLOTS = 2**19  # past this, lanes no longer fit in the cache
_LEAST_SHARED_WORK = 2**18  # instructions in a call that is worth a thread
_MOST_THREADS = 4
_CLEARED = 4  # rows in one turn of the clearing loop

_Operation = Callable[[Array, Array], Array]
_get = partial(lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)
_put = partial(lax.dynamic_update_slice_in_dim, axis=0, allow_negative_indices=False)


def _repeat(times: Array, body: _Operation, state: Array) -> Array:
    return jnp.asarray(lax.fori_loop(np.uint32(0), times, body, state))


def _copy(target: Array, at: Array | int, source: Array, start: Array, count: Array) -> Array:
    return _repeat(count, lambda i, t: _put(t, _get(source, start + i)[None], at + i), target)


def _run(v: Array, instructions: Array, header: Array, given: Array, start: Array) -> Array:
    """Run the program on the likelihoods that begin at `start`."""
    _, width, total, slots, plain, in_logs = header

    def execute(add: _Operation, times: _Operation, i: Array, v: Array) -> Array:
        o, a, b = _get(instructions, i)
        return _put(v, add(_get(v, o), times(_get(v, a), _get(v, b)))[None], o)

    zeros = jnp.full((_CLEARED, *v.shape[1:]), jnp.where(in_logs > 0, -jnp.inf, 0.0))
    v = _copy(v, 0, given, start, width)
    v = _repeat(
        (slots - total) // _CLEARED + 1, lambda i, v: _put(v, zeros, total + i * _CLEARED), v
    )
    v = _repeat(plain, partial(execute, lax.add, lax.mul), v)
    if v.ndim > 1:
        return v
    # One of the two loops is empty. Compiling both now saves a pause at the first underflow.
    return _repeat(in_logs, partial(execute, jnp.logaddexp, lax.add), v)


@partial(jax.jit, donate_argnums=0)
def _evaluate(v: Array, instructions: Array, header: Array, given: Array) -> tuple[Array, Array]:
    """Run one case, or, if there are lanes, groups of cases that lie `width + 1` rows apart."""
    groups, width, total = header[:3]
    if v.ndim == 1:  # a loop around this would cost 40 µs in hand-offs between XLA's threads
        v = _run(v, instructions, header, given, jnp.uint32(0))
        return v, lax.dynamic_slice(v, (total,), given.shape, allow_negative_indices=False)

    def one(group: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
        v = _run(state[0], instructions, header, given, group * (width + 1))
        return v, _copy(state[1], group * (width + 1), v, total, width + 1)

    v, found = lax.fori_loop(np.uint32(0), groups, one, (v, jnp.zeros_like(given)))
    return v, found


def _bucket(size: int, least: int) -> int:
    return max(least, 1 << (size - 1).bit_length())


def capacity_for(program: Program) -> int:
    """The size bucket of a program, with room for some zero parameters to become non-zero."""
    return _bucket(int(1.25 * needs(program)), _LEAST_CAPACITY)


def needs(program: Program) -> int:
    read = program.total + _bucket(program.width + 1, _LEAST_WIDTH)
    return max(len(program.instructions), program.slots + _CLEARED, read)


class Loaded:
    """A program in JAX's memory. It is a scalar loop, which suits a CPU and not a GPU."""

    def __init__(self, program: Program, capacity: int) -> None:
        self.program, self.capacity = program, capacity
        self.device = jax.devices("cpu")[0]
        padded = np.zeros((capacity, 3), np.uint32)
        padded[: len(program.instructions)] = program.instructions
        self.instructions = jax.device_put(padded, self.device)
        self._headers: dict[tuple[int, bool, bool], Array] = {}

    def header(self, cases: int, in_logs: bool, derivatives: bool) -> Array:
        key = cases, in_logs, derivatives
        if (header := self._headers.get(key)) is None:
            program = self.program
            length = len(program.instructions) if derivatives else program.forward
            lengths = (0, length) if in_logs else (length, 0)
            numbers = [cases, program.width, program.total, program.slots, *lengths]
            header = self._headers[key] = jax.device_put(np.array(numbers, np.uint32), self.device)
        return header


class Evaluator:
    """A program with the values of its parameters."""

    def __init__(self, loaded: Loaded, parameters: Floats) -> None:
        self._loaded = loaded
        self._constants = np.append(parameters[loaded.program.parameters], 1.0)
        self._rows = _bucket(loaded.program.width + 1, _LEAST_WIDTH)
        self._few_batches = 0
        # A call takes a buffer and gives one back, so threads and interrupts can't share one.
        self._buffers: dict[tuple[tuple[int, ...], bool], list[Array]] = {}

    def run(self, likelihoods: Floats, in_logs: bool, derivatives: bool) -> Floats:
        """For each case: the total, then its derivative by each likelihood, if these are wanted."""
        cases, width = likelihoods.shape
        if cases == 1:
            given = np.zeros(self._rows)
            given[:width] = likelihoods
            return self._call(given, 1, in_logs, derivatives)[None, : width + 1]
        # Lanes for a few cases need a compilation of their own, so they wait until they would pay.
        self._few_batches += cases in _FEW
        laned = cases >= (_FEW.start if self._few_batches > _PATIENCE else _FEW.stop)
        laned = laned and not in_logs and self._loaded.program.slots <= _MOST_LANED_SLOTS
        rows = self._rows if cases in _FEW else max(self._rows, _BATCH_WIDTH)
        size = rows // (width + 1) * _LANES if laned else 1
        found = np.empty((cases, width + 1))

        def fill(start: int) -> None:
            part = likelihoods[start : start + size]
            found[start : start + size] = (
                self._run_lanes(part, rows, derivatives)
                if laned
                else self.run(part, in_logs, derivatives)
            )

        starts = range(0, cases, size)
        work = size * len(self._loaded.program.instructions)
        if len(starts) == 1 or work < _LEAST_SHARED_WORK:
            for start in starts:
                fill(start)
        else:  # XLA runs a loop on one core, and without the GIL
            with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
                list(pool.map(fill, starts))
        return found

    def _run_lanes(self, likelihoods: Floats, rows: int, derivatives: bool) -> Floats:
        cases, width = likelihoods.shape
        turns = -(-cases // _LANES)
        if cases % _LANES:
            likelihoods = np.resize(likelihoods, (turns * _LANES, width))
        given = np.zeros((rows, _LANES))
        groups = given[: turns * (width + 1)].reshape(turns, width + 1, _LANES)
        groups[:, :width] = likelihoods.reshape(turns, _LANES, width).mT
        result = self._call(given, turns, False, derivatives)[: turns * (width + 1)]
        return result.reshape(groups.shape).mT.reshape(-1, width + 1)[:cases]

    def _call(self, given: Floats, cases: int, in_logs: bool, derivatives: bool) -> Floats:
        loaded, key = self._loaded, (given.shape[1:], in_logs)
        header = loaded.header(cases, in_logs, derivatives)
        spare = self._buffers.setdefault(key, [])
        with jax.enable_x64(True):
            try:
                buffer = spare.pop()
            except IndexError:
                buffer = self._new_buffer(*key)
            buffer, found = _evaluate(buffer, loaded.instructions, header, given)
        result = np.asarray(found)
        spare.append(buffer)
        return result

    def _new_buffer(self, lanes: tuple[int, ...], in_logs: bool) -> Array:
        program = self._loaded.program
        size = (
            _bucket(program.slots + _CLEARED, _LEAST_CAPACITY) if lanes else self._loaded.capacity
        )
        values = np.zeros((size, *lanes))
        constants = log(self._constants) if in_logs else self._constants
        values.T[..., program.width : program.total] = constants
        buffer: Array = jax.device_put(values, self._loaded.device, may_alias=False)
        return buffer
