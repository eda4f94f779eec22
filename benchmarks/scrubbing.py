"""Scrubbing a replay of a million samples in JupyterLab, beside one of a single flight.

    python benchmarks/scrubbing.py

The telemetry is the powertrain's synthetic bearing flight, over and over. This needs Chromium.
"""

import statistics
import tempfile
import time
from pathlib import Path

import workbench  # noqa: F401  # it makes the browser helpers importable

from browser.lab import Notebook, running_lab  # isort: skip

COUNT = 30

SETUP = """
import anticip as ac, numpy as np
flight = ac.examples.signals("powertrain", "bearing first")
def flights(count):
    frame = flight.iloc[np.arange(count) % len(flight)].reset_index(drop=True)
    return frame.assign(time=10 * np.arange(count))
"""

# Milliseconds from a key until the frame after the one in which Python's answer to it was shown.
PRESS = """async (ruler, [key, watched]) => {
  const changed = new Promise(resolve => {
    const observer = new MutationObserver(() => { observer.disconnect(); resolve() });
    const options = { subtree: true, characterData: true, attributeFilter: ["data-filled"] };
    observer.observe([...document.querySelectorAll(watched)].at(-1), options);
  });
  const start = performance.now();
  ruler.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await changed;
  while (document.querySelector(".ac-stale")) await new Promise(resolve => setTimeout(resolve));
  await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""
GESTURES = {
    "Cursor, to the new posteriors": (["End", "Home"] * (COUNT // 2), ".ac-legend"),
    "Zoom, to every row redrawn": (["+", "+", "-", "-"] * 3, "[data-filled]"),
}


def measure(notebook: Notebook, samples: int) -> None:
    notebook.run("w = ac.Workbench(ac.examples.load('powertrain')); w")
    notebook.python(f"frame = flights({samples})")
    start = time.perf_counter()
    notebook.python("w.replay(frame); None")
    notebook.page.locator("[data-filled]").nth(2).wait_for()
    cells = [f"{samples:,}", f"{time.perf_counter() - start:.1f} s"]
    ruler = notebook.workbench.get_by_label("Time cursor", exact=True)
    for keys, watched in GESTURES.values():
        times = []
        for key in keys:
            notebook.python("w.timeline.wait()")
            times.append(ruler.evaluate(PRESS, [key, watched]))
        cells.append(f"{statistics.median(times):.0f} ms")
    notebook.command("docmanager:save")
    size = (notebook.folder / "n.ipynb").stat().st_size
    print(f"| {' | '.join(cells)} | {size / 1e3:.0f} kB |")
    notebook.python("w.close()")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_lab(Path(scratch)) as lab,
        lab.notebook("benchmark", size=(1366, 1100)) as notebook,
    ):
        notebook.python(SETUP)
        print("| Samples | `replay`, to the plots |", " | ".join(GESTURES), "| Saved notebook |")
        print("|--:|--:|--:|--:|--:|")
        for samples in (241, 1_000_000):
            measure(notebook, samples)


if __name__ == "__main__":
    main()
