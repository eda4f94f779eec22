"""The peak memory of a new process that answers one bnlearn network, with all leaves observed.

    ANTICIP_CORPUS=folder python benchmarks/memory.py

It answers twice, since a large circuit is lowered for its second answer. This needs Linux.
"""

import json
import subprocess
import sys

from peers import bnlearn, leaves, sampled_evidence
from targets import at_most, finish

import anticip as ac

ANSWER = """
import json, re, sys
import anticip as ac
model = ac.read(sys.argv[1])
for case in json.load(sys.stdin):
    assert ac.infer(model, case).exact
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def peak(path):
    model = ac.read(path)
    cases = json.dumps(sampled_evidence(model, leaves(model), 2))
    command = [sys.executable, "-c", ANSWER, path]
    return int(subprocess.check_output(command, input=cases, text=True)) * 1024 / 1e6


if __name__ == "__main__":
    peaks = {path.stem: peak(path) for path in bnlearn("alarm").parent.glob("*.bif")}
    largest = sorted(peaks, key=peaks.get, reverse=True)[:4]
    listed = ", ".join(f"{name} {peaks[name]:,.0f} MB" for name in largest)
    print(f"All {len(peaks)} networks answer exactly. The largest peaks are {listed}.")
    at_most("Peak memory on each bnlearn network", max(peaks.values()), 2000, " MB")
    finish()
