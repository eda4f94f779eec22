"""Operations on one sample at a time.

A truth value is -1, 0 or 1 for false, unknown and true, so Kleene's rules are min, max and minus.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from anticip.monitors.tape import Array

TRUE, UNKNOWN, FALSE = np.int8(1), np.int8(0), np.int8(-1)


def truth(yes: Array, no: Array) -> Array:
    """True where `yes`, false where `no`, and unknown where neither."""
    return yes.view(np.int8) - no.view(np.int8)


def as_number(values: Array, out: Array | None = None) -> Array:
    """1, 0 and NaN, which is 0/0."""
    kind = np.float64 if out is None else out.dtype
    with np.errstate(invalid="ignore"):
        result: Array = np.divide(values > 0, values != 0, out=out, dtype=kind)
    return result


def _differ(x: Any, y: Any) -> Array:
    return truth((x < y) | (x > y), x == y)


def _known(x: Array) -> Array:
    return truth(x == x, x != x)


def _bits(operation: np.ufunc) -> Callable[[Array, Array], Array]:
    def apply(x: Array, y: Array) -> Array:
        bits = operation(x.astype(np.int64), y.astype(np.int64))
        return np.where(np.maximum(abs(x), abs(y)) <= 2**53, bits, np.nan)

    return apply


POINTWISE: dict[str, Callable[..., Array]] = {
    "not": np.negative,
    "and": lambda *values: reduce(np.minimum, values),
    "or": lambda *values: reduce(np.maximum, values),
    "implies": lambda p, q: np.maximum(-p, q),
    "iff": np.multiply,
    "xor": lambda p, q: -(p * q),
    "<": lambda x, y: truth(x < y, x >= y),
    "<=": lambda x, y: truth(x <= y, x > y),
    ">": lambda x, y: truth(x > y, x <= y),
    ">=": lambda x, y: truth(x >= y, x < y),
    "!=": _differ,
    "==": lambda x, y: -_differ(x, y),
    "known": _known,
    "as_truth": lambda x: _differ(x, 0),
    "as_number": as_number,
    "negative": np.negative,
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.fmod,
    # NaN ^ 0 is 1 to NumPy, but a missing sample stays unknown.
    "^": lambda x, y: np.where((x == x) & (y == y), np.power(x, y), np.nan),
    "bitand": _bits(np.bitwise_and),
    "bitor": _bits(np.bitwise_or),
    "bitxor": _bits(np.bitwise_xor),
    **{
        name: getattr(np, name)
        for name in ("abs", "sqrt", "exp", "log", "floor", "trunc", "minimum", "maximum")
    },
}
