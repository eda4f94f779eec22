"""From an FMEA to embedded C by clicks alone, with a restart of the kernel on the way."""

import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

import anticip as ac

OPEN = 'import anticip as ac\nw = ac.Workbench("pump.anticip.json"); w'
FMEA = """Item,Failure mode,Cause,Effect,Severity,Occurrence
Pump,Bearing worn,Fatigue,Overheating,7,5
Pump,Cooling lost,Blockage,Overheating,6,
Pump,Seal leaks,Abrasion,Puddle,4,4
"""
LIVES = np.round(4000 * np.random.default_rng(0).weibull(2, 40))
LOG = "time,T\n" + "".join(f"{second},{60 + second}\n" for second in range(40))


def tab(n, title):
    n.workbench.get_by_role("tab", name=title).click()


def give(n, button, name, text):
    with n.page.expect_file_chooser() as chooser:
        n.button(button).click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})


def take(n, act):
    with n.page.expect_download() as download:
        act()
    file = n.folder / "downloads" / download.value.suggested_filename
    download.value.save_as(file)
    return file


def import_and_repair(n):
    n.button("Import a file…").click()
    give(n, "Choose from your computer…", "pump.csv", FMEA)
    n.button("Import").click()
    tab(n, "Check")
    n.workbench.get_by_role("region", name="Placeholder numbers").get_by_role(
        "button", name="Blockage", exact=True
    ).click()
    expect(n.field("Name")).to_have_value("Blockage")
    n.enter("failed", "2%")
    expect(n.figure("Cooling lost", "failed")).to_have_text("2.0%")
    n.select("Overheating")
    n.field("Role").select_option("test")


def fit(n):
    n.select("Fatigue")
    n.field("Dynamics").select_option("Lifetime")
    lives = "Hours\n" + "\n".join(map(str, LIVES))
    give(n, "Drop or choose a table of lives to fit", "lives.csv", lives)
    expect(n.workbench).to_contain_text("Fitted to lives.csv: 40 failed")
    n.enter("Age", "2000")


def monitor_and_replay(n):
    tab(n, "Monitors")
    give(n, "Drop a log here, or choose one, to replay it", "log.csv", LOG)
    n.button("Add a monitor").click()
    n.page.keyboard.type("hot\npersists(T > 80, 5s)\n")
    n.enter("Bind to a state", "overheating failed")
    expect(n.figure("Overheating", "ok")).to_have_text("100%")
    n.enter("Time", "30")
    expect(n.figure("Overheating", "failed")).to_have_text("100%")
    n.button("All monitors").click()
    n.button("Leave the replay").click()
    expect(n.figure("Overheating", "failed")).not_to_have_text("100%")


def troubleshoot(n):
    n.bar("Overheating", "failed").click()
    tab(n, "Why")
    expect(n.workbench.locator(".ac-why-finding")).to_contain_text("Overheating: failed")
    tab(n, "Diagnose")
    suggestion = n.workbench.locator(".ac-suggestion")
    suggestion.get_by_role("button", name="Fatigue is failed").click()
    n.button("Replace Fatigue").click()
    expect(suggestion).to_contain_text("Check Overheating again")
    tab(n, "Cases")
    expect(n.field("What was done")).to_have_value("Replaced Fatigue.")
    n.button("Keep as a case").click()
    expect(n.workbench.get_by_role("article")).to_contain_text("Fatigue")


def look_at_testability(n):
    n.button("Testability").click()
    undetected = n.workbench.get_by_role("region", name="Undetected faults")
    expect(undetected).to_contain_text("Seal leaks")
    n.field("Count effects as tests").click()
    expect(undetected).to_contain_text("Every fault is seen")
    n.button("Tree").click()
    fault = n.workbench.locator(".ac-decision-tree [data-node='Seal leaks']").first
    fault.wait_for()
    procedure = take(n, lambda: n.field("Export").select_option(".csv"))
    assert '"Puddle"' in procedure.read_text("utf-8-sig")
    fault.click()
    expect(n.card("Seal leaks")).to_be_visible()


def test_the_whole_job(notebook):
    n = notebook
    n.run(OPEN)
    for step in (import_and_repair, fit, monitor_and_replay, troubleshoot, look_at_testability):
        step(n)

    n.on_session("restartKernel()")
    n.wait_for_kernel()
    n.run(OPEN)
    n.button("Earlier findings").click()
    n.button("Restore").first.click()
    tab(n, "Diagnose")
    expect(n.workbench.locator(".ac-suggestion")).to_contain_text("Check Overheating again")

    tab(n, "Export")
    n.field("Time between samples").fill("1s")
    native, genie, code, picture, firmware = (
        take(n, n.button(name).click)
        for name in ("anticip", "GeNIe", "Python", "The canvas", "C99, with a self-test")
    )
    model = ac.read(native)
    life, (case,) = model.nodes["Fatigue"].dynamics, model.cases
    shape, _, scale = stats.weibull_min.fit(LIVES, floc=0)
    assert (life.curve.shape, life.curve.scale) == pytest.approx((shape, scale), rel=1e-3)
    assert (life.age, model.nodes["Blockage"].placeholder) == (2000, False)
    assert (case.findings, case.confirmed) == ({"Overheating": "failed"}, {"Fatigue": "failed"})
    assert ac.read(genie).nodes["Blockage"].states == ("ok", "failed")
    assert "persists(T > 80, 5s)" in code.read_text()
    assert "Cooling lost" in picture.read_text()
    assert {"pump.c", "pump.c2po"} <= set(zipfile.ZipFile(firmware).namelist())
