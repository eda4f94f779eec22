"""Time in the workbench, and plots, in a browser that has no network."""

import math

import pytest
from playwright.sync_api import expect

PLOTTED = """() => {
  const doc = Bokeh.documents.findLast(each => each.get_model_by_name("lines"));
  const { xs, ys } = doc.get_model_by_name("lines").data;
  return ys.map(line => line[xs[0].indexOf(30)]);
}"""


def point(notebook, area, time, end=50):
    box = notebook.page.locator(f"{area} .ac-frame-area").bounding_box()
    return box["x"] + box["width"] * time / end, box["y"] + 14


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.mouse.up()


def failed(time, seen):
    """P(the radiator has failed by a time | the water is low at an earlier one)."""
    then, now = (math.exp(-(((5 + each) / 40) ** 3)) for each in (seen, time))
    return 1 - 0.3 * now / (0.3 * then + 0.95 * (1 - then))


def test_a_curve_an_observation_and_the_cursor_give_the_right_numbers(notebook):
    n, page = notebook, notebook.page
    n.run("import anticip as ac; w = ac.Workbench(ac.examples.load('car'), height=380); w")
    n.select("Radiator")
    n.field("Dynamics").select_option("Lifetime")
    for label, text in {"Shape": "3", "Scale": "40", "Age": "5", "Plot until": "50"}.items():
        n.enter(label, text)
    cursor = page.get_by_role("slider", name="Time cursor")
    expect(cursor).to_have_attribute("aria-valuemax", "50")
    median = 40 * ((5 / 40) ** 3 + math.log(2)) ** (1 / 3) - 5
    expect(page.get_by_label("Remaining life")).to_contain_text(f"{median:.3g} months")

    n.field("Node to place").select_option("Water")
    page.mouse.click(*point(n, ".ac-lane", 10))
    expect(n.button("Water: low at 10")).to_be_visible()
    drag(page, point(n, ".ac-ruler", 0), point(n, ".ac-ruler", 30))
    expect(n.figure("Radiator", "failed")).to_have_text(f"{failed(30, 10):.1%}")
    drag(page, point(n, ".ac-lane", 11), point(n, ".ac-lane", 21))
    expect(n.figure("Radiator", "failed")).to_have_text(f"{failed(30, 20):.1%}")
    expect(page.locator(".ac-stale")).to_have_count(0)
    assert page.evaluate(PLOTTED)[2] == pytest.approx(failed(30, 20))

    page.keyboard.press("Shift+ArrowRight")
    expect(n.button("Water: low at 22")).to_be_focused()
    page.keyboard.press("Delete")
    expect(page.locator("button.ac-mark")).to_have_count(0)
    page.keyboard.press("Control+z")
    n.bar("Starts", "no").click()
    expect(n.button("Starts: no at 30")).to_be_visible()
    assert n.python("print(w.timeline.observations)") == (
        "((22.0, {'Water': 'low'}), (30.0, {'Starts': 'no'}))"
    )
    n.field("Speed").select_option("4")
    cursor.press(" ")
    expect(cursor).to_have_attribute("aria-valuenow", "50")


def test_a_curve_is_dragged_and_fitted_to_a_dropped_file(notebook):
    n, page = notebook, notebook.page
    n.run("import anticip as ac; w = ac.Workbench(ac.examples.load('aged car')); w")
    n.select("Battery")
    box = page.locator(".ac-curve > div").bounding_box()
    n.drag(page.locator(".ac-curve i"), page.locator(".ac-curve > div"), x=box["width"] * 0.4)
    expect(n.field("Rate")).not_to_have_value("0.09")
    rate = "print(w.model.nodes['Battery'].dynamics.curve.rate)"
    page.wait_for_function("!document.querySelector('.ac-old')")
    assert float(n.python(rate)) == pytest.approx(math.log(2) / 20, rel=0.03)
    files = page.evaluate_handle(
        """() => {
          const files = new DataTransfer();
          files.items.add(new File(["time,failed\\n10,1\\n30,1\\n60,0\\n"], "lives.csv"));
          return files;
        }"""
    )
    page.locator(".ac-drop").dispatch_event("drop", {"dataTransfer": files})
    expect(n.field("Rate")).to_have_value("0.02")
    expect(page.locator(".ac-timing")).to_contain_text("2 failed, 1 right-censored")


def test_plots_survive_a_reload_and_leave_the_notebook_small(notebook):
    n, page = notebook, notebook.page
    n.run(
        "import anticip as ac; w = ac.Workbench(ac.examples.load('radio'))\n"
        "w.timeline.see(100, {'Link test': 'fail'}); display(w); ac.plot(w.timeline.forecast)"
    )
    still = page.locator("[data-anticip-plot] + .jp-OutputArea-child img")
    still.wait_for(state="attached")
    expect(still).to_be_hidden()
    n.command("docmanager:save")
    saved, png = (n.folder / "n.ipynb").read_text(), still.get_attribute("src").split(",")[1]
    assert png in saved
    assert len(saved) - len(png) < 60_000
    page.reload()
    n.wait_for_kernel()
    expect(page.locator("[data-filled] canvas").first).to_be_visible()
    expect(page.locator(".anticip-plot canvas").first).to_be_visible()
    expect(n.button("Link test: fail at 100")).to_be_visible()
