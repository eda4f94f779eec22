from playwright.sync_api import expect

OPEN = """import anticip as ac
workbench = ac.Workbench(ac.examples.load("aged car"), {{"Starts": "no"}}, locked={})
workbench"""


def diagnosing(notebook, *, locked=False):
    notebook.run(OPEN.format(locked))
    notebook.workbench.get_by_role("tab", name="Diagnose").click()
    return notebook.workbench.locator(".ac-suggestion")


def test_the_car_is_troubleshot_to_a_repair(notebook):
    n, suggestion = notebook, diagnosing(notebook)
    expect(n.workbench.locator(".ac-culprit").first).to_contain_text("Battery")
    n.button("Water is ok").last.click()
    expect(n.figure("Water", "ok")).to_have_text("100%")
    expect(suggestion).to_contain_text("Inspect Battery")
    suggestion.get_by_role("button", name="Battery is failed").dblclick()
    expect(suggestion).to_contain_text("Replace Battery")
    expect(n.workbench.locator(".ac-plan polyline")).to_be_visible()

    n.enter("Horizon", "2")
    expect(suggestion).to_contain_text("Fix Battery")
    n.enter("Cost to replace Battery", "75")
    expect(suggestion).to_contain_text("Replace Battery")
    n.button("Do it").click()
    expect(suggestion).to_contain_text("Check Starts again")
    expect(n.figure("Battery", "ok")).to_have_text("100%")
    expect(n.workbench.locator(".ac-overtaken")).to_have_count(2)
    assert n.python("print(workbench.timeline.replacements)") == "((0.0, 'Battery'),)"

    suggestion.get_by_role("button", name="Starts is yes").click()
    expect(suggestion).to_contain_text("No fault is left")
    expect(n.workbench.locator(".ac-spent")).to_have_text("Spent 88")
    n.page.keyboard.press("Control+z")
    expect(n.workbench.locator(".ac-spent")).to_have_text("Spent 87")
    n.button("Testability and the decision tree").click()
    expect(n.workbench.get_by_role("region", name="Testability")).to_be_visible()


def test_a_locked_workbench_takes_findings_and_no_edit(notebook):
    n = notebook
    n.run(OPEN.format(True))
    n.bar("Water", "low").click()
    expect(n.figure("Water", "low")).to_have_text("100%")
    expect(n.button("Add a node")).to_be_hidden()
    n.select("Water")
    expect(n.field("Notes")).not_to_be_editable()
    n.page.keyboard.press("Delete")
    expect(n.workbench.get_by_role("alert")).to_contain_text("is locked")
    expect(n.card("Water")).to_be_visible()


def test_notes_are_typed_on_while_python_renames_their_node(notebook):
    n = notebook
    n.run(OPEN.format(False))
    n.select("Water")
    n.field("Notes").fill("Read it ")
    n.python("workbench.model.rename('Water', 'Coolant')")
    expect(n.field("Name")).to_have_value("Coolant")
    n.page.keyboard.type("cold.")
    n.select("Starts")
    assert n.python("print(workbench.model.nodes['Coolant'].notes)") == "Read it cold."
