"""Time from a slider to the repainted timeline, beside a click on the canvas.

    python benchmarks/timeline.py

The model has 50 nodes: 10 parts that age, 10 that fail and mend at rates, and 30 tests. It is seen
at three times. This needs Chromium.
"""

import statistics
import tempfile
from pathlib import Path

from workbench import clicks  # first, since it makes the browser helpers importable

from browser.lab import Notebook, running_lab  # isort: skip

COUNT = 15

SETUP = """
import anticip as ac, jax.monitoring, numpy as np
from anticip.circuit import circuit

model, random = ac.Model("plant", now=100), np.random.default_rng(0)
for i in range(10):
    model.add(f"part {i}", role="fault", dynamics=ac.Lifetime(ac.Weibull(2, 600 + 50 * i), 40))
    model.add(f"unit {i}", role="fault", dynamics=ac.Intensities([[0, 0.001], [0.02, 0]]))
faults = list(model.nodes)
for i in range(30):
    causes = dict.fromkeys(random.choice(faults, 3, replace=False).tolist(), 0.9)
    model.add(f"test {i}", ["pass", "fail"], role="test", noisy_or=causes, leak=0.02)

compiles, lower = [], circuit.lower
circuit.lower = lambda *a, **k: compiles.append("circuit") or lower(*a, **k)
jax.monitoring.register_event_duration_secs_listener(
    lambda event, *_, **__: "backend_compile" in event and compiles.append("XLA")
)
"""
SEEN = "[(40, {'test 1': 'pass'}), (80, {'test 2': 'fail'}), (120, {'test 3': 'fail'})]"

# Milliseconds from moving a slider until the frame after the one in which Bokeh got the new lines.
SLIDE = """async (slider, value) => {
  const holder = document.querySelector("[data-filled]");
  const filled = new Promise(resolve => {
    const observer = new MutationObserver(() => { observer.disconnect(); resolve() });
    observer.observe(holder, { attributeFilter: ["data-filled"] });
  });
  const start = performance.now();
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(slider, value);
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  await filled;
  await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""

SCRUB = """async ruler => {
  const board = document.querySelector(".ac-board");
  const moved = new Promise(resolve => {
    const observer = new MutationObserver(() => { observer.disconnect(); resolve() });
    observer.observe(board, { subtree: true, characterData: true });
  });
  const start = performance.now();
  ruler.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  await moved;
  await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


def one_round(notebook: Notebook, index: int) -> dict[str, float]:
    """Each gesture once, so that a busy spell of the machine slows them all alike."""

    def timed(label: str, script: str) -> float:
        notebook.page.wait_for_timeout(150)
        control = notebook.workbench.get_by_label(label, exact=True)
        return control.evaluate(script, 0.3 + index / 100)

    times = {}
    for node, label in (("part 0", "Age"), ("unit 0", "ok → failed")):
        notebook.python(f"w.session.select([{node!r}]); w.timeline.wait(); compiles.clear()")
        notebook.page.locator(".ac-life:not(.ac-old)").wait_for()
        times[f"slider {label}, to the plot"] = timed(f"Slider for {label}", SLIDE)
        assert notebook.python("print(compiles)") == "[]", "the slider compiled something"
    notebook.python("w.session.select([]); w.timeline.wait()")
    times["click, to the bars"] = clicks(notebook, "test 0", "fail", 1)[1]
    times["cursor, to the bars"] = timed("Time cursor", SCRUB)
    return times


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_lab(Path(scratch)) as lab,
        lab.notebook("benchmark") as notebook,
    ):
        notebook.python(SETUP)
        notebook.run("w = ac.Workbench(ac.still(model), height=400); w")
        notebook.find("test 0")
        still = clicks(notebook, "test 0", "fail", COUNT)[1]
        print("| Gesture | Time |\n|---|--:|")
        print(f"| click, to the bars, without dynamics | {still:.0f} ms |")
        notebook.run(f"w.close(); w = ac.Workbench(model); w.timeline.observations = {SEEN}; w")
        notebook.page.locator("[data-filled]").wait_for()
        notebook.find("test 0")
        rounds = [one_round(notebook, index) for index in range(COUNT)]
        for gesture in rounds[0]:
            print(f"| {gesture} | {statistics.median(each[gesture] for each in rounds):.0f} ms |")


if __name__ == "__main__":
    main()
