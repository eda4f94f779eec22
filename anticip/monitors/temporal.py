"""The temporal operators, on chunks.

Each is a function `(window, state, clock, start, *operands) -> (state, values)`. The operands hold
the samples from `start` on. The state is None at first, and is never changed in place.

A three-valued verdict is two Boolean ones: whether it surely holds (the operands are at least 1),
and whether it possibly does (at least 0). Each needs only the nearest sample at which an operand
held, so the cost does not depend on the window.
"""

from typing import Any

import numpy as np

from anticip.monitors.durations import Window
from anticip.monitors.pointwise import UNKNOWN, truth
from anticip.monitors.tape import Array, Clock, Tape

Step = tuple[Any, Array]
_NO_VERDICTS = np.empty(0, np.int8)
_ONE_VERDICT = {verdict: np.array([verdict], np.int8) for verdict in (-1, 0, 1)}


def last_marked(marked: Array, clock: Clock, start: int, before: int) -> Array:
    """For each sample from `start`, the latest that is marked, else `before`."""
    if len(marked) == 1:
        return np.array([start if marked[0] else before])
    # Arithmetic, since np.where stalls on marks that it cannot predict.
    latest: Array = clock.span(False, start, start + len(marked)) - before
    latest *= marked
    np.maximum.accumulate(latest, out=latest)
    latest += before
    return latest


def _next_marked(marked: Array, clock: Clock, start: int, count: int) -> Array:
    """For `count` samples from `start`, the next that is marked, else the end of the marks."""
    rest = np.append(marked[count:], True)
    after = start + count + int(rest.argmax())
    following: Array = clock.span(False, start, start + count) - after
    following *= marked[:count]
    np.minimum.accumulate(following[::-1], out=following[::-1])
    following += after
    return following


def since(window: Window, state: Any, clock: Clock, start: int, *operands: Array) -> Step:
    """`p since q`, or with one operand `once q`."""
    *left, right = operands
    waiting, carried = state or (Tape(), [(-1, 0), (-1, 0)])
    if len(right) == 1 and not window.near:
        return _since_one(window, waiting, carried, clock, start, *map(np.ndarray.item, operands))
    stop, timed, read = start + len(right), window.timed, start
    if window.near:
        # The values of q wait until they are old enough to enter the window.
        waiting, read = waiting.extended(right), waiting.start
        entered = clock.first(timed, start, stop, 1 - window.least(window.near))
        right, waiting = waiting.view(read, entered[-1]), waiting.since(entered[-1])
    if window.far is not None:
        earliest = clock.span(timed, start, stop) - window.most(window.far)

    def holds(level: int, held: int, broke: int) -> tuple[Array, tuple[int, int]]:
        witness = last_marked(right >= level, clock, read, held)
        if window.near:
            witness = np.append(held, witness).take(entered - read)
        if left:
            breaks = last_marked(left[0] < level, clock, start, broke)
            result, broke = witness >= breaks, int(breaks[-1])
        else:
            result = witness >= 0
        if window.far is not None:
            result &= clock.at(timed, witness) >= earliest
        return result, (int(witness[-1]), broke)

    surely = possibly = holds(1, *carried[0])
    if carried[0] != carried[1] or _has_unknown(right, *left):
        possibly = holds(0, *carried[1])
    return (waiting, [surely[1], possibly[1]]), truth(surely[0], ~possibly[0])


def _since_one(
    window: Window, waiting: Tape, carried: Any, clock: Clock, sample: int, *operands: int
) -> Step:
    """The same for a live sample, where arrays would cost many times the work."""
    marks, verdict = [], -1
    for level, (held, broke) in zip((1, 0), carried, strict=True):
        held = sample if operands[-1] >= level else held
        broke = sample if operands[1:] and operands[0] < level else broke
        holds = held >= broke
        if holds and held < sample and window.far is not None:
            age = clock.position(window.timed, sample) - clock.position(window.timed, held)
            holds = age <= window.most(window.far)
        marks.append((held, broke))
        verdict += holds
    return (waiting, marks), _ONE_VERDICT[verdict]


def until(window: Window, state: Any, clock: Clock, start: int, *operands: Array) -> Step:
    """`p until q`, or with one operand `eventually q`, for the samples whose window has closed."""
    tapes = state or [Tape()] * len(operands)
    tapes = [tape.extended(values) for tape, values in zip(tapes, operands, strict=True)]
    first, known, timed = tapes[0].start, tapes[0].stop, window.timed
    stop = known if clock.closing else _closed(window, clock, known)
    if stop <= first:
        return tapes, _NO_VERDICTS
    *left, right = (tape.view(first, known) for tape in tapes)
    here = clock.span(timed, first, stop)
    low, high = first, stop
    if window.near:
        enters = np.minimum(clock.first(timed, first, stop, window.least(window.near)), known)
        low, high = int(enters[0]), min(int(enters[-1]) + 1, known)

    def holds(level: int) -> Array:
        witness = _next_marked(right[low - first :] >= level, clock, low, high - low)
        if window.near:
            witness = np.append(witness, known).take(enters - low)
        # Past the end of the trace anything may happen, so a witness there is a possible one.
        result: Array = (witness < known) | (clock.closing and level == 0)
        if window.far is not None:
            still_open = clock.at(timed, witness - 1) < here + window.least(window.far)
            result &= still_open | (witness == clock.span(False, first, stop))
            if timed:
                inside = clock.at(timed, witness) <= here + window.most(window.far)
                result &= inside | (witness == known)
        if left:
            result &= witness <= _next_marked(left[0] < level, clock, first, stop - first)
        return result

    surely = holds(1)
    possibly = holds(0) if clock.closing or _has_unknown(right, *left) else surely
    return [tape.since(stop) for tape in tapes], truth(surely, ~possibly)


def _closed(window: Window, clock: Clock, known: int) -> int:
    """How many samples have their whole window among the `known` first."""
    if window.far is None or not known:
        return 0
    last, *following = clock.span(window.timed, known - 1, min(known + 1, clock.stop)).tolist()
    limits = [last - window.least(window.far)]
    limits += [position - 1 - window.most(window.far) for position in following]
    return min(known, clock.count(window.timed, max(limits)))


def _has_unknown(*operands: Array) -> bool:
    return any(np.count_nonzero(values) < len(values) for values in operands)


def latest(window: Window, state: Any, clock: Clock, start: int, verdicts: Array) -> Step:
    """At each sample, the verdict for the latest sample that is at least `window.near` older."""
    tape, done = state or (Tape(), 0)
    tape = tape.extended(verdicts)
    if done == clock.stop:
        return (tape, done), _NO_VERDICTS
    due = clock.first(window.timed, done, clock.stop, 1 - window.least(window.near)) - 1
    result = np.full(len(due), UNKNOWN)
    if tape.stop > tape.start:
        result = tape.take(due) * ((due >= 0) & (due < tape.stop))
    return (tape.since(due[-1]), clock.stop), result


def covered(window: Window, state: Any, clock: Clock, start: int, samples: Array) -> Step:
    """Whether the window's length has passed since the start, and since any longer gap."""
    assert window.far is not None
    previous, began = state or (0, 0)
    if len(samples) == 1:
        now = clock.position(window.timed, start)
        began = now if window.timed and now - previous > window.most(window.far) else began
        return (now, began), _ONE_VERDICT[1 if now >= began + window.least(window.far) else -1]
    here = clock.span(window.timed, start, start + len(samples))
    if window.timed:
        gaps = here - np.append(previous, here[:-1]) > window.most(window.far)
        if gaps.any():
            began = np.maximum.accumulate(np.maximum(here * gaps, began))
    passed = here >= began + window.least(window.far)
    return (int(here[-1]), int(np.max(began))), truth(passed, ~passed)


def tally(window: Window, state: Any, clock: Clock, start: int, held: Array, times: Array) -> Step:
    """Whether the operand held at more than `times` samples of the window."""
    oldest = window_starts(window, clock, start, len(held))
    tapes, counts = [], []
    for level, tape in zip((1, 0), state or [Tape().extended(np.zeros(1, int))] * 2, strict=True):
        totals = np.cumsum(held >= level) + tape.view(start, start + 1)
        tape = tape.extended(totals)
        counts.append(totals - tape.take(oldest))
        tapes.append(tape.since(oldest[-1]))
    return tapes, truth(counts[0] > times, counts[1] <= times)


def window_starts(window: Window, clock: Clock, start: int, count: int) -> Array:
    """The first sample in the past window of each of `count` samples from `start`."""
    assert window.far is not None
    return clock.first(window.timed, start, start + count, -window.most(window.far))
