"""Functions of a signal's history, on chunks. They take and return what those in `temporal` do.

Sums run in the order of the samples from a carried total, so no split changes a bit of them.
"""

from typing import Any

import numpy as np

from anticip.monitors.durations import SECOND, Window
from anticip.monitors.tape import Array, Clock, Tape
from anticip.monitors.temporal import Step, last_marked, window_starts

_HUGE, _USABLE = 2.0**32, 1e140


def prev(_: None, state: Any, clock: Clock, start: int, x: Array, *first: Array) -> Step:
    if state is None:
        state = first[0][0] if first else np.nan
    return x[-1], np.concatenate(([state], x[:-1]))


def hold(_: None, state: Any, clock: Clock, start: int, x: Array, when: Array) -> Step:
    values = np.append(np.nan if state is None else state, np.where(when > 0, x, np.nan))
    result = values.take(last_marked(when >= 0, clock, 1, 0))
    return result[-1], result


def time(_: None, state: Any, clock: Clock, start: int, samples: Array) -> Step:
    return None, clock.span(True, start, start + len(samples)) / SECOND


def interval(_: None, state: Any, clock: Clock, start: int, samples: Array) -> Step:
    here = clock.span(True, start, start + len(samples))
    steps = here - np.append(state or 0, here[:-1])
    return here[-1], np.where(steps > 0, steps / SECOND, np.nan)


def integral(_: None, state: Any, clock: Clock, start: int, x: Array) -> Step:
    """By trapezoids between the samples that have a value."""
    present = np.isfinite(x)
    result = np.full(len(x), np.nan)
    ticks, values = clock.span(True, start, start + len(x))[present], x[present]
    if not len(values):
        return state, result
    tick, value, total = state or (ticks[0], values[0], 0.0)
    widths = np.diff(ticks, prepend=tick) / SECOND
    result[present] = totals = _running(
        total, widths * (values + np.append(value, values[:-1])) / 2
    )
    return (ticks[-1], values[-1], totals[-1]), result


def baseline(window: Window, state: Any, clock: Clock, start: int, x: Array) -> Step:
    assert window.far is not None
    here = clock.span(window.timed, start, start + len(x))
    counted = np.isfinite(x) & (here <= window.most(window.far))
    first, total, count = state or (np.nan, 0.0, 0)
    if not count:
        first = x[counted.argmax()]
    # Summing distances from the first value keeps the mean of a steady signal exact.
    totals, counts = _running(total, np.where(counted, x - first, 0)), count + np.cumsum(counted)
    result = np.where(here >= window.least(window.far), first + totals / counts, np.nan)
    return (first, totals[-1], counts[-1]), result


def highest(window: Window, state: Any, clock: Clock, start: int, x: Array) -> Step:
    """The running maximum, by van Herk's method.

    Cut time into blocks as long as the window. A window is then the end of one block and the
    beginning of the next, and each block is scanned once forwards and once backwards.
    """
    assert window.far is not None
    unfinished, ends, block, best = state or (Tape(), Tape(), 0, -np.inf)
    stop, x = start + len(x), np.fmax(x, -np.inf)
    blocks = clock.span(window.timed, start, stop) // max(window.most(window.far), 1)
    opens = blocks != np.append(block, blocks[:-1])
    begun = last_marked(opens, clock, start, unfinished.start)
    result = _scan(np.append(unfinished.start, begun), np.append(best, x))[1:]
    best, unfinished = result[-1], unfinished.extended(x)
    if begun[-1] > unfinished.start:
        owners = np.append(np.full(start - unfinished.start, unfinished.start), begun)
        finished = unfinished.view(unfinished.start, begun[-1])
        ends = ends.extended(_scan(-owners[: len(finished)][::-1], finished[::-1])[::-1])
    oldest = window_starts(window, clock, start, len(x))
    if ends.stop > ends.start:
        result = np.maximum(result, np.where(oldest < begun, ends.take(oldest), -np.inf))
    state = (unfinished.since(begun[-1]), ends.since(oldest[-1]), blocks[-1], best)
    return state, np.where(result > -np.inf, result, np.nan)


def _scan(groups: Array, values: Array) -> Array:
    """The running maximum within each group, from the way that complex numbers are ordered."""
    pairs = np.empty(len(values), np.complex128)
    pairs.real, pairs.imag = groups, values
    return np.ascontiguousarray(np.maximum.accumulate(pairs).imag)


def moment(window: Window, state: Any, clock: Clock, start: int, x: Array, *, spread: bool) -> Step:
    """The mean, or with `spread` the standard deviation, of the values in the window."""
    tapes, value, seen, other = state or ({}, np.nan, -1, -1)
    size, tapes = abs(x), dict(tapes)
    present, oldest = size < _USABLE, window_starts(window, clock, start, len(x))
    # A logger's 9.9e37 for "overload" would drown the running sums for good, so it has its own.
    huge = present & (size >= _HUGE)
    tapes["usual"], sums = _sums(tapes.get("usual"), start, x, present ^ huge, oldest, spread)
    if "huge" in tapes or huge.any():
        tapes["huge"], more = _sums(tapes.get("huge"), start, x, huge, oldest, spread)
        sums = [np.where(more[0] > 0, a + b, a) for a, b in zip(sums, more, strict=True)]
    count, total, total_error, *squares = sums

    # Where all the window's values are the same, no rounding may lift the result off that value.
    latest = last_marked(present, clock, start, seen)
    values = np.append(value, x).take(np.maximum(latest - (start - 1), 0))
    changes = values != np.append(value, values[:-1])
    others = np.maximum.accumulate(
        np.maximum((np.append(seen, latest[:-1]) + 1) * changes - 1, other)
    )
    steady, state = others < oldest, (tapes, values[-1], latest[-1], others[-1])
    if not spread:
        return state, np.where(steady & (count > 0), values, (total + total_error) / count)
    first, first_error = _exact_product(count, squares[0])
    second, second_error = _exact_product(total, total)
    rest = first_error - second_error + count * squares[1] - total_error * (2 * total + total_error)
    scatter = np.maximum(first - second + rest, 0) * ~steady
    return state, np.sqrt(scatter / (count * (count - 1)))


def _sums(
    tape: Tape | None, start: int, x: Array, counted: Array, oldest: Array, spread: bool
) -> tuple[Tape, list[Array]]:
    """Over each window: the count, the sum and its rounding error, and the same for squares."""
    if tape is None:
        tape = Tape(start=start, stop=start).extended(np.zeros((1, 5 if spread else 3)))
    before, x = tape.view(start, start + 1)[0], np.where(counted, x, 0)
    totals = [_running(before[0], counted)]
    for column, (values, error) in enumerate(
        [(x, 0), _exact_product(x, x)] if spread else [(x, 0)]
    ):
        plain = np.cumsum(np.append(before[2 * column + 1], values))
        lost = _rounding(plain[:-1], values, plain[1:]) + error
        totals += [plain[1:], _running(before[2 * column + 2], lost)]
    tape = tape.extended(np.stack(totals, axis=1))
    earlier = tape.take(oldest).T
    sums = [total - old for total, old in zip(totals, earlier, strict=True)]
    for column in range(1, len(sums), 2):
        sums[column + 1] += _rounding(totals[column], -earlier[column], sums[column])
    return tape.since(oldest[-1]), sums


def _running(total: float, values: Array) -> Array:
    return np.cumsum(np.append(total, values))[1:]


def _rounding(a: Array, b: Array, total: Array) -> Array:
    """What `total = a + b` lost (Knuth's two-sum)."""
    part = total - a
    lost: Array = (a - (total - part)) + (b - part)
    return lost


def _exact_product(a: Array, b: Array) -> tuple[Array, Any]:
    """`a * b` and what it lost (Dekker's product)."""
    a_high, b_high = ((scaled := x * (2.0**27 + 1)) - (scaled - x) for x in (a, b))
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
