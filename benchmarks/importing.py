"""Time the FMEA and D-matrix importers on synthetic, seeded tables.

Run: python benchmarks/importing.py
"""

import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from targets import at_most, finish

import anticip as ac


def synthetic_fmea(rows: int, seed: int = 0) -> pd.DataFrame:
    """Two rows a mode, with shared causes and effects, and a tenth of the effects other modes."""
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("abcdefghiklmnoprstu"), 7)) for _ in range(400)]

    def phrases(count: int) -> list[str]:
        return [" ".join(rng.choice(words, 4)) for _ in range(count)]

    modes, causes, effects = phrases(rows // 2), phrases(rows // 2), phrases(rows // 4)
    return pd.DataFrame(
        {
            "Subsystem": f"subsystem {row // 200}",
            "Item": f"item {row // 10}",
            "Failure mode": modes[row // 2],
            "Cause": causes[rng.integers(len(causes))],
            "Effect": (modes if rng.random() < 0.1 else effects)[rng.integers(len(effects))],
            "Severity": rng.integers(1, 11),
            "Occurrence": rng.integers(1, 7),
            "Detection": rng.integers(1, 11),
        }
        for row in range(rows)
    )


def synthetic_dmatrix(faults: int, tests: int, seed: int = 0) -> pd.DataFrame:
    """About ten faults a test."""
    marks = np.random.default_rng(seed).random((faults, tests)) < 10 / faults
    frame = pd.DataFrame(marks.astype(int), columns=[f"T{j}" for j in range(tests)])
    frame.insert(0, "Fault", [f"F{i}" for i in range(faults)])
    return frame


def seconds(read: Callable[[Path], ac.Model], frame: pd.DataFrame, path: Path) -> float:
    (frame.to_csv if path.suffix == ".csv" else frame.to_excel)(path, index=False)
    return min(timeit.repeat(lambda: read(path), number=1, repeat=3))


def main() -> None:
    print("| Format | FMEA, 500 rows | 5,000 rows | D-matrix, 1,000 by 500 |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("csv", "xlsx"):
            path = Path(folder, f"synthetic.{suffix}")
            small, large = (seconds(ac.read_fmea, synthetic_fmea(n), path) for n in (500, 5000))
            matrix = seconds(ac.read_dmatrix, synthetic_dmatrix(1000, 500), path)
            print(f"| {suffix} | {small:.2f} s | {large:.2f} s | {matrix:.2f} s |")
            at_most(f"Time to import an FMEA of 10 times the rows, as {suffix}", large / small, 12)


if __name__ == "__main__":
    main()
    finish()
