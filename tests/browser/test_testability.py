from playwright.sync_api import expect


def test_the_sheet_reports_draws_exports_and_reveals(notebook):
    n = notebook
    n.run("import anticip as ac\nw = ac.Workbench(ac.examples.load('car')); w")
    n.button("Testability").click()
    groups = n.workbench.get_by_role("region", name="Ambiguity groups")
    expect(groups).to_contain_text("Ignition")
    n.button("Tree").click()
    fault = n.workbench.locator(".ac-decision-tree [data-node='Radiator']")
    fault.wait_for()
    with n.page.expect_download() as download:
        n.field("Export").select_option(".csv")
    assert '"Water"' in download.value.path().read_text("utf-8-sig")
    fault.click()
    expect(n.card("Radiator")).to_be_visible()
    expect(n.field("Name")).to_have_value("Radiator")
