"""Time `infer` beside the same circuit as a plain C loop: the export, compiled with gcc -O2.

ANTICIP_CORPUS=folder python benchmarks/plain_c.py [NETWORK ...]
"""

import ctypes
import subprocess
import sys
import tempfile
import timeit

import jax
import numpy as np
import pandas as pd
from peers import bnlearn, leaves, sampled_evidence

import anticip as ac

NETWORKS = ["alarm", "hepar2", "win95pts", "pathfinder", "water", "andes", "pigs"]
CASES = 10_000
# The loop is in C, so that calling from Python is not counted.
DRIVER = """
#include "net.c"
int repeat(int times, const double *likelihoods, double *posteriors) {
    static net_memory memory;
    double evidence;
    int status = 0;
    while (times--) status |= net_infer(&memory, likelihoods, posteriors, &evidence);
    return status;
}
"""


def compare(name, folder):
    model = ac.read(bnlearn(name))
    export = ac.export_c(model, folder, name="net")
    command = ["gcc", "-O2", "-shared", "-fPIC", "-x", "c", "-", "-o", f"{name}.so"]
    subprocess.run(command, input=DRIVER, text=True, cwd=folder, check=True)
    repeat = ctypes.CDLL(f"{folder}/{name}.so").repeat
    cases = sampled_evidence(model, leaves(model), CASES if export.instructions < 2**17 else 1)
    nodes, case = model.nodes.values(), cases[0]
    given = np.array([float(case.get(n.name, state) == state) for n in nodes for state in n.states])
    found, times = np.empty_like(given), 1 + 2**24 // (export.instructions + 20_000)
    in_c = min(timeit.repeat(lambda: repeat(times, given.ctypes, found.ctypes), number=1)) / times
    ours = min(timeit.repeat(lambda: ac.infer(model, case), number=times)) / times
    np.testing.assert_allclose(found, ac.infer(model, case).values, atol=1e-12)
    batch = ""
    if cases[1:]:
        frame = pd.DataFrame(cases)
        each = min(timeit.repeat(lambda: ac.infer(model, frame), number=1, repeat=3)) / CASES
        batch = f"{each / in_c:.2f}×"
    print(
        f"| {name} | {export.instructions:,} | {in_c * 1e3:.3g} ms | {ours * 1e3:.3g} ms | "
        f"{ours / in_c:.1f}× | {batch} |",
        flush=True,
    )


if __name__ == "__main__":
    print(f"JAX {jax.__version__}\n")
    print("| Network | Instructions | C | `infer` | Of C's time | For a case of a batch |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for network in sys.argv[1:] or NETWORKS:
            compare(network, scratch)
