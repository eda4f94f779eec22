import pytest

import anticip as ac


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTICIP_RECOVERY_DIR", str(tmp_path))
    workbench = ac.Workbench(ac.examples.load("drilling"), {"Overpull": "yes", "Gas": [1, 3]})
    yield workbench
    workbench.close()


def test_a_kept_case_has_the_findings_from_before_the_repair_and_can_be_undone(bench):
    diagnose = bench.show("Diagnose")
    diagnose.sense("Cavings", "seen")
    diagnose.replace("Unstable shale")
    diagnose.sense("Overpull", "no")
    diagnose.sense("Pit gain", "no")
    bench.show("Cases").keep([("Unstable shale", "yes")], "Cased it.")
    case = bench.model.cases["case 13"]
    assert case.findings == {"Overpull": "yes", "Cavings": "seen", "Pit gain": "no"}
    assert case.notes == "Also, Gas: likelihood 1 : 3."
    bench.session.undo()
    assert len(bench.model.cases) == 12


def test_a_repair_fills_in_the_case_and_leaves_its_recall_as_it_was(bench):
    diagnose = bench.show("Diagnose")
    diagnose.sense("Unstable shale", "yes")
    before = bench.show("Cases").wait().shown
    diagnose.replace("Unstable shale")
    diagnose.fix("Poor hole cleaning")  # on suspicion
    after = bench.show("Cases").wait().shown
    assert (after["cases"], after["ranking"]) == (before["cases"], before["ranking"])
    assert after["repairs"] == {
        "confirmed": [(("Unstable shale", "yes"), "Unstable shale")],
        "solution": "Replaced Unstable shale. Fixed Poor hole cleaning.",
    }


def test_cases_are_searched_and_edited(bench):
    panel = bench.show("Cases")
    panel.weigh("Birch 2", "Cavings", "2,5")
    panel.choose(page="All", search="SHALE cavings=seen", opened="Birch 2")
    (case,) = panel.wait().shown["cases"]
    assert case["name"] == "Birch 2"
    assert "2.5" in [each["relevance"] for each in case["opened"]["findings"]]


def test_a_table_that_cannot_be_imported_is_reported(bench):
    panel, data = bench.show("Cases"), b"Overpull\nperhaps\n"
    ticket = panel.begin_upload("log.csv", len(data))
    panel.continue_upload(ticket, 0, [memoryview(data)])
    panel.import_upload(ticket)
    panel.wait()
    assert "log.csv, line 2: Overpull has no state 'perhaps'" in bench.session.notice.text
    assert len(bench.model.cases) == 12
