"""The Why panel and the Circuit sheet, in JupyterLab."""

from playwright.sync_api import expect

START = """
import anticip as ac
model = ac.examples.load("cooling")
ac.Workbench(model)
"""


def test_a_belief_is_explained_tuned_and_traced(notebook):
    notebook.run(START)
    panel, why = (
        notebook.workbench.locator(".ac-reasons"),
        notebook.workbench.get_by_role("tab", name="Why"),
    )
    notebook.bar("Puddle", "yes").click()
    why.click()
    target = panel.locator(".ac-why-target")
    expect(target).to_contain_text("Seal")
    expect(panel.locator(".ac-why-finding")).to_have_text("Puddle: yes×70.3")
    expect(panel.locator(".ac-why-combination").first).to_contain_text("Seal")

    notebook.enter("Wanted belief, in per cent", "80")
    panel.get_by_role("button", name="Apply").first.click()
    expect(notebook.figure("Seal", "leaking")).to_have_text("80.0%")

    panel.get_by_role("button", name="leak to Puddle=yes").click()
    expect(notebook.field("Name")).to_have_value("Puddle")
    expect(notebook.page.locator("input:focus")).to_have_value("0.01")
    why.click()
    expect(target).to_contain_text("Seal")

    notebook.button("Show d-separation on the canvas").click()
    expect(notebook.workbench.get_by_text("d-separated")).to_be_visible()
    panel.get_by_role("button", name="Circuit").click()
    expect(notebook.workbench.locator(".ac-circuit")).to_contain_text("f = P(evidence)")
