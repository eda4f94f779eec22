import numpy as np
import pandas as pd
import pytest

import anticip as ac
from anticip.learning.table import read_table

LOG = """Stuck pipe log;;;;;

Ticket;overpull;PRESSURE_SPIKE;Torque;Root cause;Fix
W-1;Yes;yes;;unstable shale;Back-reamed
W-2;yes;no;?;Differential sticking, Kick=no;
W-3;;;erratic;unknown;Drilled on
"""


@pytest.fixture
def well():
    model = ac.examples.load("drilling")
    model.remove_case(*model.cases.names)
    return model


def test_a_log_as_people_keep_it_is_read_once(well, tmp_path):
    (path := tmp_path / "log.csv").write_text(LOG)
    added = ac.read_cases(well, path, relevance={"Torque": 0.5})
    assert [case.keywords() for case in added] == [
        {
            "name": "W-1",
            "findings": {"Overpull": "yes", "Pressure spike": "yes"},
            "confirmed": {"Unstable shale": "yes"},
            "solution": "Back-reamed",
        },
        {
            "name": "W-2",
            "findings": {"Overpull": "yes", "Pressure spike": "no"},
            "confirmed": {"Differential sticking": "yes", "Kick": "no"},
        },
        {
            "name": "W-3",
            "findings": {"Torque": "erratic"},
            "relevance": {"Torque": 0.5},
            "solution": "Drilled on",
        },
    ]
    with pytest.warns(ac.AnticipWarning, match=r"skipped: 2.*'W-3 \(2\)'"):
        ac.read_cases(well, path)
    assert len(well.cases) == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("unstable shale", "unstable shael", "line 4, column 'Root cause'.*'Unstable shale'"),
        ("W-3", "W-1", "line 6: there are two cases named 'W-1'"),
        ("Kick=no", "Kick=no, Kick", "line 5: Kick is confirmed"),
        ("erratic", "eratic", "line 6: Torque has no state"),
    ],
)
def test_a_wrong_cell_is_named_and_nothing_is_added(well, tmp_path, old, new, message):
    (path := tmp_path / "log.csv").write_text(LOG.replace(old, new))
    with pytest.raises(ac.AnticipError, match=message):
        ac.read_cases(well, path)
    assert not well.cases


def test_samples_confirm_the_health_nodes_and_are_marked_synthetic(well):
    drawn = ac.sample(well, 5000, seed=1)
    added = ac.read_cases(well, drawn)
    assert added.synthetic == len(well.cases) == 5000
    assert {**added[4500].findings, **added[4500].confirmed} == drawn.iloc[4500].to_dict()
    assert set(added[4500].confirmed) == {n for n, node in well.nodes.items() if node.is_health}


def test_what_is_left_out_is_said(well):
    frame = pd.DataFrame({"Overpull": ["yes", None], "Rig": "A", "Why": "Kick"})
    with pytest.warns(ac.AnticipWarning, match=r"'Rig'.*no finding are left out: 1"):
        (case,) = ac.read_cases(well, frame, columns={"cause": "Why"})
    assert case.confirmed == {"Kick": "yes"}


def test_a_table_of_the_cases_reads_back(well, tmp_path):
    cases = ac.examples.load("drilling").cases
    cases.to_pandas().to_csv(tmp_path / "cases.csv")
    for old, new in zip(cases, ac.read_cases(well, tmp_path / "cases.csv"), strict=True):
        assert vars(old) | {"relevance": 1} == vars(new) | {"relevance": 1}


def test_soybean_is_diagnosed_as_by_a_plain_nearest_neighbour(corpus):
    table, model = read_table(corpus / "cases" / "soybean.arff").states, ac.Model()
    for name, column in table.items():
        model.add(name, list(column.cat.categories))
    ac.read_cases(model, corpus / "cases" / "soybean.arff", confirmed="class")
    found = ac.evaluate_recall(model, k=1)
    *codes, disease = (column.cat.codes.to_numpy() for _, column in table.items())
    sizes = sum(column >= 0 for column in codes)
    alike = sum((column[:, None] == column) & (column >= 0) for column in codes) / sizes
    np.fill_diagonal(alike, 0)
    nearest = [np.lexsort((np.arange(len(row)), sizes, row))[-1] for row in alike]
    assert list(found.hits["cases"]) == list(disease[nearest] == disease)
