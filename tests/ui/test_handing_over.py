"""The Check and Export tabs."""

import base64
import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import anticip as ac


def test_check_follows_the_model_and_leads_to_the_inspector(bench, shown, click):
    bench.model.add("Hose", ["ok", "split"], role="fault")
    panel = bench.show("Check")

    def found():
        panel.wait()
        return {k["kind"]: [row["node"] for row in k["rows"]] for k in shown(panel, "result")}

    assert found() == {"placeholder": ["Hose"], "undetected": ["Hose"]}
    assert not click(panel, "accept", name="Hose")
    assert found() == {"undetected": ["Hose"]}
    bench.undo()
    assert bench.model.nodes["Hose"].placeholder
    click(panel, "edit", name="Hose")
    assert bench.inspector.is_visible
    assert shown(bench.inspector, "subject")["name"] == "Hose"


@pytest.mark.parametrize("suffix", [".anticip.json", ".xdsl", ".net", ".bif", ".xmlbif"])
def test_an_exported_file_gives_the_same_beliefs(bench, suffix):
    bench.model.describe(name="../a: loop")
    name, content, notes = bench.show("Export").export(suffix)
    assert name == f"a_ loop{suffix}"
    assert not Path(name).exists()
    assert bool(notes) == (suffix != ".anticip.json")
    Path(name).write_bytes(base64.b64decode(content))
    assert ac.infer(ac.read(name)).of("Coolant") == pytest.approx(bench.beliefs.of("Coolant"))


def test_c_is_exported_at_the_cursor_even_when_locked():
    bench = ac.Workbench(ac.examples.load("aged car"), locked=True)
    bench.timeline.cursor, bench.single_fault = 12, True
    _, content, notes = bench.show("Export").export(".zip")
    made = ac.export_c(bench.model, "c", at=12, single_fault=True)
    bench.close()
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(content)))
    assert {n: archive.read(n) for n in archive.namelist()} == {
        file.name: file.read_bytes() for file in made.files
    }
    assert "at month 12. It assumes a single fault." in notes


def table(bench, what):
    assert bench.session.wait(60)
    _, content, _ = bench.show("Export").export_table(what)
    return pd.read_csv(io.BytesIO(base64.b64decode(content)))


def test_results_are_offered_as_tables_once_they_exist(bench, shown):
    panel = bench.show("Export")
    assert shown(panel, "state")["tables"] == ["beliefs"]
    bench.show("Diagnose").sense("Puddle", "yes")
    beliefs = table(bench, "beliefs").set_index(["node", "state"]).probability
    expected = ac.infer(bench.model, {"Puddle": "yes"}).of("Seal")
    assert list(beliefs["Seal"]) == pytest.approx(expected)
    assert table(bench, "log")[["action", "node", "outcome"]].to_numpy().tolist() == [
        ["sense", "Puddle", "yes"]
    ]
    bench.model.add_monitor("hot", "T > 80")
    stamps = pd.date_range("2020-03-09", periods=4, freq="s")
    bench.replay(pd.DataFrame({"time": stamps, "T": [70, 90, 90, 70]}))
    events = table(bench, "events")
    assert list(events.monitor) == ["hot"]
    assert list(pd.to_datetime([*events.start, *events.end])) == list(stamps[1:3])
    assert shown(panel, "state")["tables"] == ["beliefs", "log", "events"]
