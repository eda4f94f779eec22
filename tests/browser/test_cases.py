from playwright.sync_api import expect

OPEN = "import anticip as ac\nw = ac.Workbench(ac.examples.load('drilling')); w"


def test_a_case_is_explained_and_a_new_one_is_kept(notebook):
    n = notebook
    n.run(OPEN)
    n.workbench.get_by_role("tab", name="Cases").click()
    n.bar("Overpull", "yes").click()
    n.bar("Pressure spike", "yes").click()
    cases, suspects = n.workbench.get_by_role("article"), n.workbench.locator("button.ac-fused")
    expect(suspects.first).to_have_text("Unstable shale×1680.0%38.5%")
    cases.first.get_by_role("button", name="Birch 3").click()
    expect(cases.first).to_contain_text("Pressure spike: yes shared")
    expect(cases.first).to_contain_text("93% like Overpull: yes")
    expect(cases.first.locator(".ac-case-path").first).to_contain_text("friction on the string")
    expect(n.card("Torque")).to_have_attribute("data-look", "blue")

    n.field("Confirmed cause").select_option(label="Poor hole cleaning")
    n.field("What was done").fill("<b>Circulated</b>")
    n.field("Name of the new case").fill("Oak 1")
    n.button("Keep as a case").click()
    expect(cases.first).to_contain_text("Oak 1 100%Poor hole cleaning")
    expect(n.field("Solution of the case")).to_have_value("<b>Circulated</b>")


def test_a_table_is_imported_and_a_relation_brings_its_case_up(notebook, tmp_path):
    n, file = notebook, tmp_path / "log.csv"
    file.write_text("Name,Water,Cause\nMonday,low,Radiator\n")
    n.run("import anticip as ac\nw = ac.Workbench(ac.examples.load('car')); w")
    n.workbench.get_by_role("tab", name="Cases").click()
    with n.page.expect_file_chooser() as chooser:
        n.button("Import cases from a table").click()
    chooser.value.set_files(file)
    expect(n.workbench).to_contain_text("Cases imported from log.csv: 1.")
    n.bar("Starts", "no").click()
    n.button("Relations").click()
    n.field("From").fill("Water=low")
    n.enter("To", "Starts")
    n.enter("Strength of Water=low implies Starts", "0.7")
    n.button("Similar").click()
    expect(n.workbench.get_by_role("article")).to_contain_text("Monday 70%Radiator")
