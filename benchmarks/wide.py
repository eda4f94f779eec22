"""Time synthetic models that are too wide to compile whole, and check the error estimates.

python benchmarks/wide.py
"""

import time

import numpy as np
from synthetic import outcomes, wide_dmatrix, wide_fmea
from targets import at_most, finish

import anticip as ac


def row(title, model, evidence, limit=None):
    start = time.perf_counter()
    beliefs = ac.infer(model.copy(), evidence)  # a copy has nothing compiled
    seconds = time.perf_counter() - start
    rough = ac.infer(model, evidence, method="approximate") if beliefs.exact else beliefs
    true = f"{np.abs(rough.values - beliefs.values).max():.3f}" if beliefs.exact else ""
    kind = "exact" if beliefs.exact else "approximate"
    print(f"| {title} | {kind} | {seconds:.2f} s | {rough.error.max():.3f} | {true} |", flush=True)
    if limit:
        at_most(f"Exact: {title}", seconds if beliefs.exact else np.inf, limit, " s")


if __name__ == "__main__":
    print("| Question | Answer | Time | Sampling: largest estimated error | Largest true error |")
    print("|---|---|--:|--:|--:|")
    matrix, shared, fmea = wide_dmatrix(), wide_dmatrix(misses="shared"), wide_fmea()
    row("1,000 faults, 25 of 500 tests fail, the rest pass", matrix, outcomes(matrix, 25), limit=1)
    row("The same, the rest unobserved", matrix, outcomes(matrix, 25, others_pass=False))
    row("50 fail, the rest pass", matrix, outcomes(matrix, 50))
    row("150 fail, the rest pass", matrix, outcomes(matrix, 150))
    row("25 fail, the rest pass, shared misses", shared, outcomes(shared, 25))
    effects = [name for name, node in fmea.nodes.items() if node.role == "effect"]
    for count in (1, 5, 20):
        row(f"500-row FMEA, effects seen: {count}", fmea, dict.fromkeys(effects[:count], "failed"))
    finish()
