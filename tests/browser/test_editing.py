"""The canvas and the inspector, by mouse and by keyboard."""

from itertools import count

import pytest
from playwright.sync_api import expect

_models = count()


def show(notebook, code):
    """Show the model `m` that the code makes. Under a new name, it has no drafts to offer."""
    name = f"model {next(_models)}"
    start = f"import anticip as ac; {code}; m.describe(name={name!r})"
    notebook.run(f"{start}; w = ac.Workbench(m); w")
    expect(notebook.field("Model name")).to_have_value(name)
    return notebook


@pytest.fixture
def n(notebook):
    return show(notebook, "m = ac.examples.load('cooling')")


def paste(n, label, text):
    n.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    n.field(label).press("Control+v")


def test_the_keyboard_does_it_all_and_leaves_the_notebook_alone(n):
    press = n.page.keyboard.press
    n.button("Fit to view").press("d")
    press("d")
    n.stage.focus()
    for key in "dd/":
        press(key)
    n.page.keyboard.type("pudd\n")
    expect(n.field("Name")).to_have_value("Puddle")
    press("2")
    expect(n.figure("Seal", "leaking")).to_have_text(
        f"{0.02 * 0.703 / (0.02 * 0.703 + 0.98 * 0.01):.1%}"
    )
    press("n")
    expect(n.field("Node name")).to_be_focused()
    n.page.keyboard.type("Smell\n")
    expect(n.field("Name")).to_have_value("Smell")
    n.enter("Add a parent", "seal")
    expect(n.field("leaking, ok")).to_be_visible()
    press("Escape")
    press("Delete")
    expect(n.card("Smell")).to_have_count(0)
    press("Control+z")
    expect(n.card("Smell")).to_be_visible()
    assert n.python("print(m.nodes['Smell'].parents, w.evidence)") == "('Seal',) {'Puddle': 'yes'}"
    press("Tab")
    expect(n.field("Name")).to_have_value("Bearing")
    expect(n.page.locator(".jp-Notebook .jp-Cell")).to_have_count(1)


def test_python_edits_show_and_names_stay_text(n):
    name = '<img src=x onerror="x=1"> $a$ 泵'
    n.python(f"m.add({name!r}, table=[1 - 3e-7, 3e-7]); w.select({name!r})")
    expect(n.figure(name, "failed")).to_have_text("3e-7")
    expect(n.figure(name, "ok")).to_have_text("1−3e-7")
    expect(n.workbench.locator("img")).to_have_count(0)
    n.bar(name, "failed").click()
    expect(n.figure(name, "failed")).to_have_text("100%")


def test_errors_appear_in_the_widget(n):
    n.connect("Coolant", "Seal")
    expect(n.workbench.get_by_role("alert")).to_contain_text("cycle")
    for name, state in [("Coolant", "hot"), ("Puddle", "no"), ("Heat alarm", "quiet")]:
        n.bar(name, state).click()
    expect(n.workbench.get_by_role("alert")).to_contain_text("cannot hold together")
    expect(n.page.locator(".ac-conflict .ac-title")).to_have_text(["Coolant", "Heat alarm"])


def test_the_grid_takes_pastes_and_unfinished_rows(n):
    n.select("Flow meter")
    paste(n, "normal, normal", "Flow\tnormal\tlow\nnormal\t90%\t10%\nlow\t3\t1\nnone\t0\t1\n")
    n.button("Normalise").click()
    expect(n.field("low, normal")).to_have_value("0.75")
    assert n.python("print(m.table('Flow meter').tolist())") == (
        "[[0.9, 0.1], [0.75, 0.25], [0.0, 1.0]]"
    )
    n.select("Flow")
    n.enter("leak, always, none", "0.1")
    n.button("Complement").click()
    expect(n.field("leak, always, normal")).to_have_value("0.898")


def test_kinds_states_and_soft_findings(n):
    n.select("Puddle")
    n.field("Slider for Seal, leaking, strength").fill("0.5")
    expect(n.figure("Puddle", "yes")).to_have_text("2.0%")
    n.field("Kind of node").select_option("table")
    expect(n.field("leaking, yes")).to_have_value("0.505")
    n.button("Add a state").click()
    expect(n.field("State 3")).to_be_focused()
    n.page.keyboard.type("flood\n")
    n.bar("Puddle", "flood").click(modifiers=["Alt"])
    n.select("Flow")
    n.field("Kind of finding").select_option("do")
    n.button("none").and_(n.page.locator(".ac-buttons [aria-pressed]")).click()
    expect(n.figure("Flow meter", "low")).to_have_text("99.0%")
    n.select("Vibration")
    n.field("Kind of finding").select_option("likelihood")
    n.enter("Likelihood of high", "4")
    expect(n.bar("Vibration", "high")).to_contain_text("×4")
    assert n.python("print(w.evidence, w.do)") == (
        "{'Puddle': Not('flood'), 'Vibration': [1.0, 4.0]} {'Flow': 'none'}"
    )


def test_move_select_several_merge_and_delete_an_arc(n):
    n.drag(n.card("Fan").locator(".ac-title"), n.stage, x=560, y=40)
    expect(n.button("Undo")).to_be_enabled()
    assert n.python("print(m.nodes['Fan'].position[1] < m.nodes['Flow'].position[1])") == "True"
    n.workbench.get_by_label("Seal to Puddle").click()
    n.page.keyboard.press("Delete")
    expect(n.figure("Puddle", "yes")).to_have_text("1.0%")
    n.select("Seal")
    n.card("Bearing").locator(".ac-title").click(modifiers=["Shift"])
    n.button("Merge into Seal").click()
    expect(n.card("Bearing")).to_have_count(0)
    n.workbench.get_by_role("tab", name="Report").click()
    expect(n.workbench).to_contain_text("Merged 'Bearing' into 'Seal'")


def test_rename_drag_out_a_child_and_select_by_a_box(n):
    n.card("Fan").locator(".ac-title").dblclick()
    n.enter("Node name", "Blower")
    n.drag(n.outlet("Blower"), n.stage, x=560, y=50)
    n.enter("Node name", "Noise")
    expect(n.card("Noise")).to_be_visible()
    assert n.python("print(m.nodes['Noise'].parents)") == "('Blower',)"
    box, mouse = n.stage.bounding_box(), n.page.mouse
    n.page.keyboard.down("Shift")
    mouse.move(box["x"] + 8, box["y"] + 8)
    mouse.down()
    mouse.move(box["x"] + box["width"] - 50, box["y"] + box["height"] - 50, steps=4)
    mouse.up()
    n.page.keyboard.up("Shift")
    expect(n.workbench).to_contain_text("11 nodes selected")
    n.page.keyboard.press("Delete")
    expect(n.workbench).to_contain_text("Double-click to add a node")


def test_copy_as_python_and_export_as_svg(n):
    n.button("Copy as Python").click()
    n.button("Copy").click()
    expect(n.button("Copied")).to_be_visible()
    assert n.page.evaluate("navigator.clipboard.readText()").strip() == n.python(
        "print(ac.to_python(m))"
    )
    with n.page.expect_download() as download:
        n.button("Export as SVG").click()
    assert "Heat alarm" in download.value.path().read_text("utf-8")


def test_a_large_model_opens_as_groups_and_can_be_searched_and_focused(notebook):
    n = show(
        notebook,
        "m = ac.Model(); "
        "[m.add(f'part {i}', role='fault', table=[.99, .01], group=f'unit {i // 50}') "
        "for i in range(200)]; "
        "[m.add(f'test {i}', noisy_or={f'part {i}': 1}, group=f'unit {i // 50}') "
        "for i in range(200)]",
    )
    expect(n.page.locator(".ac-card")).to_have_count(4)
    n.button("Open unit 0").click()
    n.button("Collapse unit 0").dispatch_event("click")
    expect(n.page.locator(".ac-card")).to_have_count(4)
    n.button("Open all groups").click()
    expect(n.button("Collapse all groups")).to_be_visible()
    n.button("Fit to view").click()
    expect(n.page.locator(".ac-sketch")).to_be_visible()
    n.find("test 123")
    n.bar("test 123", "failed").click()
    expect(n.field("Name")).to_have_value("test 123")
    n.page.keyboard.press("c")
    expect(n.page.locator(".ac-card")).to_have_count(2)
    expect(n.figure("part 123", "failed")).to_have_text("100%")


def test_typing_is_kept_however_the_field_is_left(n):
    def leave(label, text, how):
        n.select("Fan")
        n.field(label).fill(text)
        how()
        n.page.wait_for_timeout(300)
        assert n.python(f"print(m.nodes['Fan'].{label.lower()})") == text

    def reload():
        n.page.reload()
        n.wait_for_kernel()

    def drop_a_syllable():
        n.field("Label").dispatch_event("keydown", {"key": "Escape", "isComposing": True})
        n.page.keyboard.press("Control+s")

    leave("Notes", "escaped", lambda: n.page.keyboard.press("Escape"))
    leave("Notes", "taken away", lambda: n.python("w.select('Seal')"))
    leave("Label", "风扇", drop_a_syllable)
    n.command("docmanager:save")
    leave("Notes", "reloaded", reload)


def test_a_time_that_was_worked_out_is_shown_short(notebook):
    n = show(notebook, "m = ac.examples.load('aged car'); m.describe(now=200 / 7)")
    expect(n.field("Time")).to_have_value("28.5714")
    expect(n.workbench).not_to_contain_text("28.57142")
