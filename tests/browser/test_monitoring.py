"""The formula editor and the replay, in JupyterLab."""

from playwright.sync_api import expect

START = """
import anticip as ac
model = ac.examples.load("powertrain")
bench = ac.Workbench(model)
"""
DROP = """(panel, text) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "log.csv"));
  panel.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def slider(notebook, name):
    return notebook.workbench.get_by_role("slider", name=name, exact=True)


def test_editing_a_threshold_changes_the_verdict_and_the_posterior(notebook):
    notebook.run(START + 'bench.replay(ac.examples.signals("powertrain", "bearing first"))')
    page, panel = notebook.page, notebook.workbench.locator(".ac-monitors")
    verdict = panel.locator(".ac-heading .ac-said")
    posterior = notebook.workbench.locator(".ac-key", has_text="Bearing wear").locator("b")
    panel.get_by_role("button", name="current_high", exact=True).click()
    expect(verdict).to_have_text("false")
    healthy = posterior.inner_text()

    notebook.field("Speed").select_option("4")
    notebook.button("Play").click()
    expect(notebook.field("Time")).to_have_value("2400")
    expect(verdict).to_have_text("true")
    expect(posterior).not_to_have_text(healthy)
    notebook.enter("Time", "1000")
    expect(page.get_by_text("Sample stamped 1000")).to_be_visible()
    notebook.python("bench.session.wait()")
    worn = posterior.inner_text()

    handle = slider(notebook, "Threshold of current_high")
    handle.hover()
    box = handle.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] - 80, steps=4)
    page.mouse.up()
    expect(verdict).to_have_text("false")
    expect(posterior).not_to_have_text(worn)
    assert "34.5" not in notebook.field("Formula").input_value()
    page.keyboard.press("Control+z")
    expect(notebook.field("Formula")).to_have_value("persists(I_motor / load > 34.5, 30s)")
    expect(posterior).to_have_text(worn)

    notebook.workbench.get_by_role("img", name="Verdicts").click(position={"x": 400, "y": 16})
    expect(panel.locator(".ac-decides")).to_be_visible()


def test_a_file_is_replayed_and_a_formula_is_written_by_keyboard(notebook):
    notebook.run('import anticip as ac\nmodel = ac.examples.load("car")\nac.Workbench(model)')
    page, panel = notebook.page, notebook.workbench.locator(".ac-monitors")
    notebook.workbench.get_by_role("tab", name="Monitors").click()
    panel.evaluate(DROP, "time,voltage\n0,12\n9,7\n")
    expect(panel.get_by_text("2 samples")).to_be_visible()
    notebook.button("Add a monitor").click()
    page.keyboard.type("charged\nvoltge > 10")
    expect(panel.get_by_role("alert")).to_contain_text("Did you mean")
    expect(panel.locator("mark")).to_have_text("voltge")
    page.keyboard.press("Control+a")
    page.keyboard.type("vol\n > 10")
    expect(panel.locator(".ac-words")).to_have_text("voltage is above 10.")
    page.keyboard.press("Enter")
    expect(panel.locator(".ac-heading .ac-said")).to_have_text("true")
    notebook.field("Pattern").select_option(index=3)
    expect(notebook.field("Formula")).to_have_value("persists(voltage > 10, 60s)")
    page.keyboard.press("Escape")
    slider(notebook, "Threshold of charged").press("ArrowUp")
    expect(notebook.field("Formula")).to_have_value("voltage > 10.1")
    notebook.enter("Monitor's name", "full")
    expect(notebook.button("Remove full")).to_be_visible()
    notebook.enter("Bind to a state", "battery ok")
    expect(notebook.figure("Battery", "ok")).to_contain_text("100%")
    assert notebook.python("print(dict(model.monitors))") == "{'full': 'voltage > 10.1'}"
