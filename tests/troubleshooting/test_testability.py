import itertools

import networkx
import numpy as np
import pandas as pd
import pytest

import anticip as ac


def from_matrix(matrix, **options):
    index = [f"F{row}" for row in range(len(matrix))]
    frame = pd.DataFrame(matrix, index, [f"T{column}" for column in range(len(matrix[0]))])
    return ac.read_dmatrix(frame, faults_in="rows", **options)


def test_the_public_matrices(corpus):
    def report(name):
        return ac.testability(ac.read_dmatrix(corpus / "dmatrix" / name))

    ventilator = report("ventilator_alarm_percent.csv")
    assert ventilator.signatures.shape == (35, 6)
    assert len(ventilator.undetected) == 7
    assert (len(ventilator.groups), len(ventilator.groups[0])) == (12, 7)
    assert ventilator.detection_coverage == pytest.approx(28 / 35)
    assert report("nasa_dr_example.csv").ambiguity_groups == [("FM2", "FM3")]
    assert tuple(f"f_{n}" for n in range(2, 8)) in report("four_tanks_fsm.csv").ambiguity_groups
    sheet = ac.testability(ac.read_fmea(corpus / "fmea/ventilator.xlsx", occurrence="relative"))
    assert sorted(map(len, sheet.groups)) == sorted(map(len, ventilator.groups))


def test_coverage_is_weighted_by_failure_rate():
    mtbf = {"F0": 10, "F1": 5, "F2": 10 / 3, "F3": 2.5}
    model = from_matrix([[1, 0], [1, 0], [1, 1], [0, 0]], mtbf=mtbf, mission_time=50)
    report = ac.testability(model)
    assert (report.weighted_by, report.undetected) == ("failure rate", ["F3"])
    assert report.detection_coverage == pytest.approx(0.6)
    assert report.detection_probability == pytest.approx(0.3 * 0.95 + 0.3 * (1 - 0.05**2))
    assert (report.isolation_coverage, report.isolation(2)) == pytest.approx((0.5, 1))
    assert ac.testability(model, weights="equal").detection_coverage == 0.75
    assert ac.testability(model, tests=["T1"]).undetected == ["F3", "F1", "F0"]
    for name in ("F0", "F1"):
        model.update(name, group=["pump"])
    assert ac.testability(model).isolation(items=True) == 1


@pytest.mark.parametrize("seed", range(8))
def test_redundancy_matches_trying_each_removal(seed):
    matrix = (np.random.default_rng(seed).random((7, 7)) < 0.4).astype(int)
    report = ac.testability(from_matrix(matrix))

    def keeps(removed):
        rest = np.delete(np.vstack([matrix, 0 * matrix[0]]), [int(t[1:]) for t in removed], axis=1)
        return len({*map(tuple, rest)}) == len({*map(tuple, matrix), (0,) * 7})

    names, spare = list(report.tests.index), report.removable_tests
    assert report.redundant_tests == [name for name in names if keeps([name])]
    assert keeps(spare)
    assert not any(keeps([*spare, name]) for name in names if name not in spare)


def test_of_two_like_tests_the_dearer_goes():
    model = from_matrix([[1, 1, 0], [0, 0, 1]])
    for name, cost in (("T0", 9), ("T1", 1)):
        model.update(name, costs=ac.Costs(sense=cost))
    report = ac.testability(model)
    assert (report.redundant_tests, report.removable_tests) == (["T0", "T1"], ["T0"])


@pytest.mark.parametrize("seed", range(6))
def test_general_networks_match_interventions(seed):
    """Hidden nodes reconverge and faults cause faults, so one pass down the network won't do."""
    rng, model = np.random.default_rng(seed), ac.Model()
    for index, role in enumerate(
        ["other", "fault", "fault", "other", "fault", "other", "other"] + ["test"] * 3
    ):
        parents = [name for name in model.nodes if rng.random() < 0.5]
        table = rng.dirichlet([0.5, 0.5], (2,) * len(parents))
        model.add(f"N{index}", ["ok", "bad"], parents=parents, table=table, role=role)
    report, graph = ac.testability(model), ac.to_networkx(model)
    faults, tests = list(report.faults.index), list(report.tests.index)
    assert len(faults) == 3

    def fails(forced):
        beliefs = ac.infer(model, do=forced)
        return np.array([beliefs[test].values[1] for test in tests])

    usual = fails(dict.fromkeys(faults, "ok"))
    for fault in faults:
        spared = set(faults) - networkx.descendants(graph, fault)
        found = fails(dict.fromkeys(spared, "ok") | {fault: "bad"})
        sees = abs(found - usual) >= 0.01
        assert report.signatures.loc[fault].tolist() == sees.tolist()
        missed = np.where(found > usual, 1 - found, found)[sees].prod()
        assert report.faults["detection_probability"][fault] == pytest.approx(1 - missed)


def test_an_fmea_is_judged_by_its_modes_and_counts_nothing_twice():
    model = ac.Model()
    model.add("wear", role="cause", table=[0.9, 0.1])
    model.add("dirt", role="cause", table=[0.8, 0.2])
    model.add("leak", role="fault", noisy_or={"wear": 0.5})
    model.add("stall", role="fault", noisy_or={"leak": 1.0, "dirt": 0.75})
    model.add("either", role="fault", parents=["leak", "stall"], gate="or")
    model.add("noise", role="effect", noisy_or={"stall": 0.9})
    model.add("alarm", role="test", noisy_or={"noise": 0.9})
    report = ac.testability(model)
    assert report.ambiguity_groups == [("leak", "stall")]
    assert report.faults["weight"].tolist() == pytest.approx([0.25, 0.75])
    assert ac.testability(model, faults=["wear", "dirt"]).groups == [("wear", "dirt")]


def test_fault_states_are_told_apart_by_outcome():
    model = ac.Model()
    model.add("valve", ["ok", "open", "shut"], role="fault", table=[0.9, 0.06, 0.04])
    model.add("flow", ["normal", "high", "low"], role="test", parents=["valve"], table=np.eye(3))
    assert ac.testability(model).groups == [("valve: open",), ("valve: shut",)]


def test_gates_and_graded_nodes_match_interventions():
    model = ac.examples.load("cooling")
    report = ac.testability(model)
    well = {name: model.nodes[name].healthy for name in report.faults["node"]}
    usual = ac.infer(model, do=well)
    for (fault, row), test in itertools.product(report.faults.iterrows(), report.tests.index):
        rise = ac.infer(model, do=well | {row["node"]: row["state"]})[test] - usual[test]
        assert report.signatures.loc[fault, test] == (rise.max() >= 0.01)


def test_names_stay_text_in_the_report(tmp_path):
    model = from_matrix([[1], [0]])
    model.rename("F1", "=<b>x</b>")
    report = ac.testability(model)
    for name in ("r.html", "r.csv", "r.xlsx"):
        report.save(tmp_path / name)
    assert "=&lt;b&gt;x" in (tmp_path / "r.html").read_text()
    assert "<b>x" not in report._repr_html_()
    assert '"=<b>' not in (tmp_path / "r.csv").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "rate"}, "no constant failure rate"),
        ({"weights": "rates"}, "Did you mean 'rate'"),
        ({"weights": {"F0": 1}}, "leaves out 'F1'"),
        ({"threshold": 0}, "threshold="),
        ({"faults": ["F9"]}, "no node 'F9'"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ac.AnticipError, match=message):
        ac.testability(from_matrix([[1], [0]]), **options)
