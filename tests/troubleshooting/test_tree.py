import json
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from synthetic import wide_dmatrix
from testability import exhaustive, small_problem

import anticip as ac

CHECKS = ({"confidence": 0}, {})


def outcomes_of(row):
    return {f"T{test}": "fail" if fails else "pass" for test, fails in enumerate(row)}


def test_trees_isolate_and_are_within_two_percent_of_the_optimum():
    excess = []
    for seed in range(20):
        model, matrix, weights, costs = small_problem(seed)
        tree = ac.decision_tree(model)
        excess.append(tree.expected_cost / exhaustive(matrix, weights, costs) - 1)
        assert tree.accuracy == pytest.approx(1)
        assert not tree.optimal or excess[-1] < 1e-9
        for row in matrix:
            alike = {f"F{fault}" for fault in np.flatnonzero((matrix == row).all(axis=1))}
            assert set(tree.follow(outcomes_of(row)).suspects) == alike
    assert min(excess) > -1e-9
    assert np.mean(excess) < 0.02


@pytest.mark.parametrize(
    ("name", "evidence"), [("radio", {}), ("aged car", {}), ("radio", {"Link test": "fail"})]
)
def test_with_noisy_tests_the_figures_are_those_of_single_fault_inference(name, evidence):
    model = ac.examples.load(name)
    if name == "radio":  # independent faults, so that odds are the single-fault posterior
        model.update("Amplifier", dynamics=ac.Intensities([[0, 1e-3], [1e-2, 0]]))
    tree = ac.decision_tree(model, evidence)
    start, cost, right = ac.infer(model, evidence, single_fault=True).log_evidence, 0, 0
    waiting = [(tree.steps[0], evidence)]
    while waiting:
        step, seen = waiting.pop()
        beliefs = ac.infer(model, seen, single_fault=True)
        assert step.probability == pytest.approx(np.exp(beliefs.log_evidence - start))
        for fault, share in step.suspects.items():
            assert share == pytest.approx(beliefs[fault].values[1])
            right += share * step.probability
        cost += step.cost * step.probability
        assert step.test not in seen
        waiting += [(tree.steps[to], seen | {step.test: x}) for x, to in step.next.items()]
    assert (tree.expected_cost, tree.accuracy) == pytest.approx((cost, right))


def test_a_fault_that_a_test_sees_half_the_time_is_on_both_branches():
    frame = pd.DataFrame({"T0": [0.5, 0, 1], "T1": [1, 0, 0]}, ["A", "B", "C"])
    model = ac.read_dmatrix(frame, faults_in="rows")
    tree = ac.decision_tree(model, weights={"A": 1, "B": 1, "C": 1})
    for outcome in ("pass", "fail"):
        assert list(tree.follow({"T0": outcome, "T1": "fail"}).suspects) == ["A"]


def test_confirming_failures_agrees_with_a_simulated_technician():
    model, rng = wide_dmatrix(40, 25, seen=5), np.random.default_rng(0)
    faults = [name for name, node in model.nodes.items() if node.is_health]
    tree = ac.decision_tree(model, weights="equal", confirm=True, effort=0, confidence=0)
    runs, right = [], []
    for fault in faults * 100:
        step, count = tree.steps[0], 0
        while step.test:
            fails = rng.random(3) < (0.95 if fault in model.nodes[step.test].parents else 0.02)
            count += 1 + fails[0] + (fails[0] and not fails[1])
            step = tree.steps[step.next["fail" if fails[0] and fails[1:].any() else "pass"]]
        runs.append(count)
        right.append(fault in step.suspects)
    assert tree.expected_tests == pytest.approx(np.mean(runs), rel=0.01)
    assert tree.accuracy == pytest.approx(np.mean(right), abs=0.02)
    assert (
        tree.accuracy
        > ac.decision_tree(model, weights="equal", effort=0, confidence=0).accuracy + 0.05
    )
    assert "fail twice" in tree.to_pandas()["outcome"].tolist()


def test_checks_recover_from_false_alarms_even_if_a_second_run_would_repeat_them():
    model, rng = wide_dmatrix(150, 75), np.random.default_rng(0)
    plain, tree = (ac.decision_tree(model, weights="equal", effort=0, **x) for x in CHECKS)
    tests = [node for node in model.nodes.values() if node.role == "test"]
    right = []
    for fault in [name for name, node in model.nodes.items() if node.is_health]:
        sees = np.array([fault in test.parents for test in tests])
        assert fault in tree.follow(outcomes_of(sees)).suspects
        for row in rng.random((15, len(tests))) < np.where(sees, 0.95, 0.02):
            right.append(fault in tree.follow(outcomes_of(row)).suspects)
    assert tree.accuracy == pytest.approx(np.mean(right), abs=0.025)
    assert 1 - tree.accuracy < (1 - plain.accuracy) / 2
    table = tree.to_pandas()
    assert (table["go_to"].dropna() > table["go_to"].dropna().index).all()
    arriving = table.groupby("go_to")["probability"].sum()
    assert arriving.tolist() == pytest.approx(
        [tree.steps[n - 1].probability for n in arriving.index]
    )
    assert table.loc[table["go_to"].isna(), "probability"].sum() == pytest.approx(1)
    assert table["conclusion"].str.contains("only .* likely").any()
    assert "go to #" in tree.to_svg()


def test_with_noisy_tests_the_search_never_costs_more_than_the_greedy_tree():
    for seed in range(12):
        model = wide_dmatrix(12, 10, seen=4, seed=seed)
        for settings in CHECKS:
            greedy, searched = (ac.decision_tree(model, effort=x, **settings) for x in (0, 0.1))
            assert searched.expected_cost <= greedy.expected_cost


def garage():
    model = ac.Model()
    model.add("season", ["summer", "winter"], table=[0.5, 0.5])
    model.add("frost", noisy_or={"season": 0.8})
    model.add("misuse", role="cause", table=[0.9, 0.1])
    model.add("battery", role="fault", noisy_or={"season": 0.3}, leak=0.01)
    model.add("fan", role="fault", noisy_or={"misuse": 0.5}, leak=0.05)
    model.add("lamp", role="test", noisy_or={"battery": 1})
    return model


@pytest.mark.parametrize(
    "evidence", [{"season": "winter"}, {"season": [3, 1]}, {"misuse": "failed"}, {"misuse": "ok"}]
)
def test_a_finding_on_what_causes_the_faults_changes_their_weights(evidence):
    model = garage()
    tree = ac.decision_tree(model, evidence)
    expected = ac.infer(model, evidence, single_fault=["battery", "fan"]).of("battery")[1]
    assert tree.follow({"lamp": "failed"}).probability == pytest.approx(expected)
    assert tree.exact


def test_a_tree_is_approximate_where_its_assumptions_fail():
    model = garage()
    assert "what 'frost' says" in " ".join(ac.decision_tree(model, {"frost": "failed"}).notes)
    assert not ac.decision_tree(model, {"frost": "failed"}).exact
    model.add("sag", noisy_or={"battery": 0.7})
    for name in ("horn", "radio"):
        assert ac.decision_tree(model).exact
        model.add(name, role="test", noisy_or={"sag": 0.9})
    assert "approximate" in repr(ac.decision_tree(model))
    assert "depend on 'sag'" in " ".join(ac.testability(model).notes)


def test_no_fault_is_a_conclusion_on_request():
    model = ac.examples.load("radio")
    tree = ac.decision_tree(model, no_fault=0.5)
    assert list(tree.follow(dict.fromkeys(model.nodes, "pass")).suspects) == ["no fault"]


def test_a_chain_deeper_than_the_recursion_limit():
    model = ac.read_dmatrix(
        pd.DataFrame(np.eye(260)).add_prefix("T").rename(index="F{}".format), faults_in="rows"
    )
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(250)
    try:
        tree = ac.decision_tree(model, effort=0)
        picture = tree.to_svg()
    finally:
        sys.setrecursionlimit(limit)
    assert tree.depth == 260
    assert ">F259<" in picture


def test_a_wide_matrix_gives_a_whole_tree_and_a_short_picture():
    model = wide_dmatrix(300, 150)
    tree, report = ac.decision_tree(model, effort=0.1), ac.testability(model)
    assert {frozenset(step.suspects) for step in tree.steps} >= set(map(frozenset, report.groups))
    assert "more tests" in tree._repr_html_()
    assert len(tree._repr_html_()) < 40_000


def test_exports_can_be_followed_and_keep_names_as_text(tmp_path):
    model, matrix, *_ = small_problem(0)
    odd = '=<i>"\\&'
    model.rename("F0", odd)
    tree = ac.decision_tree(model)
    for suffix in ("csv", "xlsx", "json", "svg", "dot"):
        tree.save(tmp_path / f"tree.{suffix}")
    table = pd.read_csv(tmp_path / "tree.csv", index_col=["step", "outcome"])
    steps = json.loads((tmp_path / "tree.json").read_text())["steps"]
    for outcomes in map(outcomes_of, matrix[1:]):
        step, number = steps[0], 1
        while step["test"]:
            line = table.loc[number, outcomes[step["test"]]]
            assert line["test"] == step["test"]
            step, number = steps[step["next"][outcomes[step["test"]]]], line["go_to"]
        assert step["suspects"] == tree.follow(outcomes).suspects
        assert line["conclusion"].lstrip("'") == "; ".join(step["suspects"])
    assert odd in [each.text for each in ElementTree.parse(tmp_path / "tree.svg").iter()]
    assert '=<i>\\"\\\\&amp;' in (tmp_path / "tree.dot").read_text()
    assert '"=<i>' not in (tmp_path / "tree.csv").read_text()
    with pytest.raises(ac.AnticipError, match="cannot be saved"):
        tree.save(tmp_path / "tree.png")


def test_mistakes_are_named():
    car = ac.examples.load("car")
    with pytest.raises(ac.ImpossibleEvidence, match="No single fault"):
        ac.decision_tree(
            car,
            {
                "Battery": car.nodes["Battery"].states[1],
                "Radiator": car.nodes["Radiator"].states[1],
            },
        )
    with pytest.raises(ac.AnticipError, match="noise="):
        ac.decision_tree(car, noise=1)
    with pytest.raises(ac.EvidenceError, match="has no outcome"):
        ac.decision_tree(car).follow({"Water": "wet"})
