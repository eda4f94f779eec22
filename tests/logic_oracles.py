"""The logic written from its definitions, a sample at a time, and random formulas and traces.

A formula is a tuple. Truth values are 0, 0.5 and 1, and times are whole tenths of a second.
"""

import math
from functools import cache

import numpy as np
import pandas as pd

DUALS = {"G": "F", "H": "O", "R": "U", "T": "S"}


def random_trace(rng, length, *, missing=0.1, steps=(0, 1, 1, 2, 3, 7, 30)):
    """The tenths, and a table whose stamps are floats from an awkward origin."""
    tenths = np.cumsum(rng.choices(steps, k=length)).tolist()
    frame = pd.DataFrame({"time": rng.choice([0, -3.3, 1.7e9 + 0.123]) + 0.1 * np.array(tenths)})
    for name in "abx":
        values, value = [], 0
        for _ in tenths:
            value = rng.randrange(4 if name == "x" else 2) if rng.random() < 0.5 else value
            values.append(math.nan if rng.random() < missing else value)
        frame[name] = np.array(values, float)
    return tenths, frame


def random_formula(rng, depth, temporal="GFHOURSTp", *, units=True, unbounded=True):
    if not depth or rng.random() < 0.1:
        return rng.choice([("a",), ("b",), ("x", rng.choice(["<", "<=", ">", ">=", "==", "!="]))])
    op = rng.choice(["!", "&&", "||", "->", "<->", *temporal])
    count = 1 if op in "!GFHOp" else 2
    args = [
        random_formula(rng, depth - 1, temporal, units=units, unbounded=unbounded)
        for _ in range(count)
    ]
    if op not in temporal:
        return (op, None, *args)
    low = 0 if op == "p" else rng.choice([0, 0, 1, 2, 5])
    high = math.inf if unbounded and op != "p" and rng.random() < 0.1 else low + rng.randrange(7)
    return (op, (low, high, units if units != "mixed" else rng.random() < 0.5), *args)


def text(formula):
    op, *rest = formula
    if op in "abx":
        return f"x {rest[0]} 1" if rest else f"{op} != 0"
    window, *args = rest
    parts = [f"({text(arg)})" for arg in args]
    if window:
        low, high = (f"{b / 10}s" if window[2] and b < math.inf else str(b) for b in window[:2])
        if op == "p":
            return f"persists({parts[0]}, {high})"
        op += f"[{low},{high}]"
    return f" {op} ".join(parts) if len(parts) == 2 else op + parts[0]


def verdicts(formula, tenths, frame):
    count, columns = len(tenths), {name: frame[name].tolist() for name in "abx"}

    @cache
    def value(formula, i):
        op, *rest = formula
        if op in "abx":
            x = columns[op][i]
            tests = {"<": x < 1, "<=": x <= 1, ">": x > 1, ">=": x >= 1, "==": x == 1, "!=": x != 1}
            return 0.5 if math.isnan(x) else float(tests[rest[0]] if rest else x != 0)
        window, *args = rest
        if op in DUALS:
            return 1 - value((DUALS[op], window, *(("!", None, arg) for arg in args)), i)
        if window:
            return temporal(op, window, args, i)
        p, q = value(args[0], i), value(args[-1], i)
        both_ways = min(max(1 - p, q), max(1 - q, p))
        return {
            "!": 1 - p,
            "&&": min(p, q),
            "||": max(p, q),
            "->": max(1 - p, q),
            "<->": both_ways,
        }[op]

    def temporal(op, window, args, i):
        low, high, timed = window
        at = tenths if timed else range(count)
        if op == "p":
            began = max([0] + [j for j in range(1, i + 1) if at[j] - at[j - 1] > high])
            return value(("H", window, *args), i) if at[i] - at[began] >= high else 0
        best, kept = 0, 1
        for j in range(i, count) if op in "FU" else range(i, -1, -1):
            distance = abs(at[j] - at[i])
            if low <= distance <= high:
                best = max(best, min(kept, value(args[-1], j)))
            if op in "FU" and distance >= high:
                return best
            kept = min(kept, value(args[0], j)) if len(args) == 2 else 1
        return max(best, min(kept, 0.5)) if op in "FU" else best

    found = np.array([value(formula, i) for i in range(count)], float)
    return np.where(found == 0.5, np.nan, found)
