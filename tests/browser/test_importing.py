import pandas as pd
from playwright.sync_api import expect

ROWS = [
    ["Pump", "Seal leaks", "Worn shaft seal", "Puddle", 7, "C"],
    ["Pump", "Impeller worn", "Sand", "<b>Low flow</b>", 5, "D"],
    ["Valve", "Stuck", "Shaft seal worn", "No flow", 9, "B"],
]
DROP = """(stage, lines) => {
  const dataTransfer = new DataTransfer();
  const padding = (" ".repeat(1023) + "\\n").repeat(11 * 1024);
  dataTransfer.items.add(new File([lines, padding], "big.csv"));
  stage.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def percent(figure):
    return float(figure.inner_text().removesuffix("%"))


def test_an_fmea_is_imported_and_diagnosed(notebook, tmp_path):
    n, file = notebook, tmp_path / "pump.xlsx"
    titles = ["Item", "Failure mode", "Whence", "Effect", "Severity", "Occurrence"]
    pd.DataFrame(ROWS, columns=titles).to_excel(file, index=False)
    n.run("import anticip as ac\nw = ac.Workbench(); w")
    n.button("Import a file…").click()
    with n.page.expect_file_chooser() as chooser:
        n.button("Choose from your computer…").click()
    chooser.value.set_files(file)
    expect(n.button("Import")).to_be_disabled()
    n.button("A-E").click()
    expect(n.field("Column C")).to_have_value("")
    n.field("Column C").select_option("cause")
    expect(n.workbench.locator(".ac-wizard pre")).to_have_text(
        'ac.read_fmea("uploads/pump.xlsx", occurrence="A-E", columns={"cause": "Whence"})'
    )
    n.button("Import").click()

    expect(n.card("<b>Low flow</b>")).to_contain_text("<b>Low flow</b>")
    n.bar("Puddle", "failed").click()
    for name in ("Seal leaks", "Worn shaft seal"):
        expect(n.bar(name, "failed")).to_contain_class("ac-up")
        assert percent(n.figure(name, "failed")) > 85
    assert percent(n.figure("Impeller worn", "failed")) < 10

    n.button("Merge").click()
    expect(n.workbench.locator(".ac-card")).to_have_count(8)
    expect(n.button("Merge")).to_have_count(0)
    n.workbench.get_by_role("tab", name="Risk").click()
    # The two modes now have one cause, so the puddle points to the more severe one too.
    expect(n.workbench.locator(".ac-risk").first).to_contain_text("Stuck")


def test_a_large_dropped_matrix_is_edited_by_keyboard(notebook):
    n, keys = notebook, notebook.page.keyboard
    n.run("import anticip as ac\nw = ac.Workbench(ac.Model('matrix')); w")
    n.stage.evaluate(DROP, "Fault,Hot,Loud\nPump,X,\nFan,X,X\n")
    expect(n.button("Import")).to_be_enabled()
    expect(n.workbench.get_by_role("dialog")).to_be_focused()
    keys.press("Enter")
    expect(n.stage).to_be_focused()
    keys.press("m")
    cells = n.workbench.locator(".ac-cells")
    expect(cells).to_be_focused()
    for key in ("Space", "ArrowRight", "0", ".", "6", "Enter"):
        keys.press(key)
    expect(cells.locator(".ac-fault > button")).to_have_text(["", "60%", "●", "●"])
    assert (
        n.python("print(ac.to_dmatrix(w.model, figures=False).loc['Pump'].tolist())")
        == "[0.0, 0.6]"
    )
    for key in ("7", "Enter"):
        keys.press(key)
    expect(n.workbench.get_by_role("alert")).to_contain_text("Fan, Loud: a cell is X")
    keys.press("m")
    expect(n.card("Fan")).to_be_visible()
