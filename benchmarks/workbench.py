"""Time from a click to painted bars in JupyterLab, beside pyAgrum's `getInference`.

    ANTICIP_CORPUS=folder python benchmarks/workbench.py

The folder holds networks/bnlearn/*.bif. This needs Chromium, and for pyAgrum Graphviz and
matplotlib. pyAgrum's time is only that of making its HTML; ours includes the round trip to the
kernel and the browser's painting.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from browser.lab import Notebook, running_lab
from targets import at_least, finish

import anticip as ac

COMPARED, LARGE = ["alarm", "win95pts"], ["pigs", "link", "munin2"]

# Milliseconds from a click until the frame that shows its mark, and the one that shows the beliefs.
CLICK = """async bar => {
  const board = bar.closest(".ac-board"), before = bar.ariaPressed;
  const painted = isDone => new Promise(resolve => {
    const observer = new MutationObserver(() => {
      if (!isDone()) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    observer.observe(board, { subtree: true, attributes: true });
  });
  const isMarked = () => bar.ariaPressed != before;
  const isSolved = () => isMarked() && board.querySelector(".ac-solving").dataset.on == "false";
  const times = Promise.all([painted(isMarked), painted(isSolved)]);
  const start = performance.now();
  bar.click();
  return times;
}"""

# The median milliseconds of a frame while the wheel zooms in and out.
ZOOM = """async stage => {
  const pane = stage.querySelector(".react-flow__pane"), box = pane.getBoundingClientRect();
  const at = { clientX: box.x + 300, clientY: box.y + 200, bubbles: true, cancelable: true };
  const frames = [];
  for (let i = 0; i < 30; i++) {
    const start = performance.now();
    pane.dispatchEvent(new WheelEvent("wheel", { ...at, deltaY: i % 10 < 5 ? 15 : -15 }));
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
    frames.push(performance.now() - start);
  }
  return frames.sort((a, b) => a - b)[15];
}"""


def finding(path: Path) -> tuple[str, str]:
    """The likeliest state of the last leaf."""
    model = ac.read(path)
    parents = {parent for parent, _ in model.arcs}
    leaf = [node for node in model.nodes.values() if node.name not in parents][-1]
    return leaf.name, leaf.states[int(ac.infer(model)[leaf.name].values.argmax())]


def opened(notebook: Notebook, path: Path) -> float:
    start = time.perf_counter()
    notebook.run(f"workbench = ac.Workbench({str(path)!r}); workbench")
    notebook.page.locator(".ac-figure", has_text="%").first.wait_for(state="attached")
    return time.perf_counter() - start


def clicks(notebook: Notebook, name: str, state: str, count: int) -> list[float]:
    """The median times to the mark and to the beliefs. Releasing needs no query, so isn't timed."""
    times = []
    for _ in range(count):
        times.append(notebook.bar(name, state).evaluate(CLICK))
        notebook.bar(name, state).evaluate(CLICK)
        notebook.page.wait_for_timeout(150)
    return [statistics.median(column) for column in zip(*times, strict=True)]


def pyagrum_time(path: Path, name: str, state: str) -> float:
    import pyagrum
    from pyagrum.lib.notebook import getInference

    network, times = pyagrum.loadBN(str(path)), []
    for _ in range(3):
        start = time.perf_counter()
        getInference(network, evs={name: state})
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def main() -> None:
    folder = Path(os.environ["ANTICIP_CORPUS"]).resolve() / "networks" / "bnlearn"
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_lab(Path(scratch)) as lab,
        lab.notebook("benchmark") as notebook,
    ):
        notebook.python("import anticip as ac; ac.Workbench(ac.examples.load('car')).beliefs")
        print("| Network | Opens in | Click to bars | pyAgrum | A frame of zooming, near / far |")
        print("|---|--:|--:|--:|--:|")
        for network in sys.argv[1:] or COMPARED + LARGE:
            path = folder / f"{network}.bif"
            name, state = finding(path)
            line = f"| {network} | {opened(notebook, path):.1f} s |"
            if network in COMPARED:
                ours, theirs = clicks(notebook, name, state, 21)[1], pyagrum_time(path, name, state)
                print(f"{line} {ours:.0f} ms | {theirs:,.0f} ms | |")
                at_least(f"From a click to bars on {network}, against pyAgrum", theirs / ours, 50)
            else:
                notebook.find(name)
                bars = clicks(notebook, name, state, 5)[1]
                notebook.stage.focus()
                near = notebook.stage.evaluate(ZOOM)
                notebook.page.keyboard.press("f")
                far = notebook.stage.evaluate(ZOOM)
                print(f"{line} {bars:.0f} ms | | {near:.0f} / {far:.0f} ms |")
            notebook.python("workbench.close()")


if __name__ == "__main__":
    main()
    finish()
