"""From an empty canvas to a posterior, and nothing lost on the way."""

import re

from playwright.sync_api import expect

import anticip as ac


def test_draw_type_clamp_undo_restart_and_find_the_drawing(notebook):
    n = notebook
    n.run("import anticip as ac\nac.Workbench()")
    n.add("battery", 300, 90)
    n.add("lights", 160, 260)
    n.add("radio", 440, 260)
    n.connect("battery", "lights")
    n.connect("battery", "radio")
    expect(n.page.locator(".react-flow__edge")).to_have_count(2)
    n.select("battery")
    n.enter("failed", "2%")
    n.select("lights")
    n.field("ok, ok").click()
    n.page.keyboard.type("0.99\n0.1\n")
    expect(n.field("failed, failed")).to_have_value("0.9")

    n.bar("lights", "failed").click()
    posterior = 0.02 * 0.9 / (0.02 * 0.9 + 0.98 * 0.01)
    expect(n.figure("battery", "failed")).to_have_text(f"{posterior:.1%}")
    n.page.keyboard.press("Control+z")
    expect(n.figure("battery", "failed")).to_have_text("2.0%")
    n.page.keyboard.press("Control+z")
    expect(n.field("failed, failed")).to_have_value("0.5")

    n.on_session("restartKernel()")
    n.wait_for_kernel()
    n.bar("radio", "ok").click()
    expect(n.workbench).to_contain_text("run this cell again")
    n.run()
    n.button("Restore").click()
    expect(n.page.locator(".ac-card")).to_have_count(3)
    expect(n.page.locator(".react-flow__edge")).to_have_count(2)
    expect(n.figure("lights", "failed")).to_have_text(f"{0.98 * 0.01 + 0.02 * 0.5:.1%}")


def test_open_alarm_and_clamp_it(corpus, notebook):
    path = corpus / "networks" / "bnlearn" / "alarm.bif"
    notebook.run(f"import anticip as ac\nac.Workbench({str(path)!r})")
    expect(notebook.figure("HYPOVOLEMIA", "TRUE")).to_have_text("20.0%")
    notebook.bar("CVP", "HIGH").click()
    notebook.bar("BP", "LOW").click()
    expect(notebook.figure("HYPOVOLEMIA", "TRUE")).to_have_text("83.7%")  # as pyAgrum has it
    notebook.bar("CVP", "HIGH").click()
    notebook.bar("BP", "LOW").click()
    expect(notebook.figure("HYPOVOLEMIA", "TRUE")).to_have_text("20.0%")


def test_a_bif_file_is_opened_and_never_overwritten(notebook):
    n, path = notebook, notebook.folder / "car.bif"
    n.python("import anticip as ac; ac.write(ac.examples.load('car'), 'car.bif')")
    before = path.read_bytes()
    n.run("ac.Workbench('car.bif')")
    n.bar("Water", "low").click()
    expect(n.figure("Radiator", "failed")).to_have_text(f"{0.0095 / (0.0095 + 0.99 * 0.3):.1%}")
    n.add("Fuel", 100, 60)
    n.button("Save as…").click()
    n.field("File name").press("Enter")
    expect(n.page.locator(".ac-status")).to_contain_text("car.anticip.json")
    assert path.read_bytes() == before
    assert "Fuel" in ac.read(n.folder / "car.anticip.json").nodes


def test_a_reload_restores_the_view_and_the_saved_notebook_has_a_current_picture(notebook):
    n = notebook
    n.run("import anticip as ac\nac.Workbench(ac.examples.load('cooling'))")
    n.bar("Puddle", "yes").click()
    n.select("Seal")
    n.button("Zoom out").click()
    still = n.page.locator("img[src*='anticip-still']")
    expect(still).to_have_attribute("src", re.compile("%E2%9C%93%20yes"))  # "✓ yes"
    expect(still).to_be_hidden()
    view = n.page.locator(".react-flow__viewport").get_attribute("style")
    n.command("docmanager:save")
    assert "✓ yes" in (n.folder / "n.ipynb").read_text("utf-8")

    n.page.reload()
    expect(n.bar("Puddle", "yes")).to_have_attribute("aria-pressed", "true")
    expect(n.field("Name")).to_have_value("Seal")
    expect(n.page.locator(".react-flow__viewport")).to_have_attribute("style", view)
    n.bar("Puddle", "yes").click()
    expect(n.figure("Seal", "leaking")).to_have_text("2.0%")


ENDLESS = """
import threading
from anticip import progress
from anticip.ui import solver

may_end = threading.Event()

def slow(*args, **keywords):
    while not may_end.wait(0.02):
        progress.tell("Compiling", 0.25)
    return ac.infer(*args, **keywords)

w.session.wait()
solver.infer = slow
w.model.update("Puddle", leak=0.5)
"""


def test_a_slow_answer_shows_progress_and_holds_up_no_drawing(notebook):
    n = notebook
    n.run("import anticip as ac; w = ac.Workbench(ac.examples.load('cooling')); w")
    n.python(ENDLESS)
    expect(n.workbench.get_by_label("Compiling")).to_have_attribute("value", "0.25")
    n.add("Hose", 30, 30)
    n.button("Stop").click()
    expect(n.figure("Puddle", "yes")).to_have_text("–")
    n.python("may_end.set()")
    n.button("Go on").click()
    expect(n.figure("Puddle", "yes")).to_contain_text("%")
    expect(n.workbench.locator(".ac-progress, [data-stale]")).to_have_count(0)
