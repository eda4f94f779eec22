import numpy as np
import pandas as pd
import pytest
from oracles import brute_force, joint, random_model, random_rows
from scipy.optimize import minimize
from synthetic import wide_dmatrix

import anticip as ac
from anticip.model import NoisyMax, NoisyOr, Table

pytestmark = pytest.mark.filterwarnings("ignore:EM was still climbing")


def log_likelihood(model, cases):
    whole, total = joint(model), 0.0
    codes = [cases[n].cat.codes if n in cases else np.full(len(cases), -1) for n in model.nodes]
    for row, count in zip(*np.unique(np.array(codes).T, axis=0, return_counts=True), strict=True):
        total += count * np.log(whole[tuple(slice(None) if c < 0 else c for c in row)].sum())
    return total


def lamp(**keywords):
    model = ac.Model()
    model.add("fuse", table=[0.9, 0.1])
    model.add("lamp", ["on", "off"], parents=["fuse"], **keywords)
    return model


def test_counting_weighs_the_present_numbers_as_cases():
    model = lamp(table=[[1, 0], [0.2, 0.8]])
    cases = pd.DataFrame({"fuse": "ok", "lamp": ["on", "off", None], "n": [5, 3, 2]})
    found = ac.learn(model, cases, prior_weight=2, count="n")
    assert (found.method, found.cases) == ("counting", 10)
    np.testing.assert_allclose(found.model.table("fuse"), [11.8 / 12, 0.2 / 12])
    np.testing.assert_allclose(found.model.table("lamp"), [[0.7, 0.3], [0.2, 0.8]])
    assert found.changes.iloc[0].tolist() == ["P(lamp=off | fuse=ok)", 0, pytest.approx(0.3)]
    assert model == lamp(table=[[1, 0], [0.2, 0.8]])

    ac.learn(model, cases, prior_weight={"lamp": 0}, nodes=["lamp"], count="n", inplace=True)
    np.testing.assert_allclose(model.table("fuse"), [0.9, 0.1])
    np.testing.assert_allclose(model.table("lamp"), [[5 / 8, 3 / 8], [0.2, 0.8]])


def test_a_model_learns_from_the_cases_that_it_keeps():
    model = lamp(table=[[0.5, 0.5], [0.5, 0.5]])
    model.update("fuse", role="fault")
    for seen in ["off", "off", "off", "on"]:
        model.add_case({"lamp": seen}, confirmed={"fuse": "failed"})
    found = ac.learn(model, model.cases, nodes="lamp", prior_weight=0).model
    np.testing.assert_allclose(found.table("lamp"), [[0.5, 0.5], [0.25, 0.75]])
    assert found.cases == model.cases


def scrambled(model, seed):
    """Other tables, with zeros that the cases will contradict."""
    rng, other = np.random.default_rng(seed), model.copy()
    for name, node in model.nodes.items():
        if isinstance(node.distribution, Table):
            other.update(name, table=random_rows(rng, node.distribution.values.shape))
    return other


@pytest.mark.parametrize("seed", range(16))
def test_em_never_lowers_its_objective(seed):
    truth = random_model(seed)
    cases = ac.sample(truth, 120, blank=0.3 * (seed % 4 > 0), seed=seed)
    cases = cases.drop(columns=["n1"] * (seed % 3 == 0))
    weight = seed % 2 * 3
    found = ac.learn(scrambled(truth, seed), cases, prior_weight=weight, iterations=14)
    assert np.isfinite(found.objective).all()
    assert (np.diff(found.objective) > -1e-9).all()
    assert found.log_likelihood == pytest.approx(log_likelihood(found.model, cases), abs=1e-8)
    if not weight:
        assert found.objective[-1] == pytest.approx(found.log_likelihood)
    for name, node in truth.nodes.items():
        if not isinstance(node.distribution, Table | NoisyOr | NoisyMax):
            assert found.model.nodes[name] == node


def test_a_step_of_em_uses_the_counts_that_enumeration_expects():
    rng, model = np.random.default_rng(0), ac.Model()
    for name, parents in {"a": "", "b": "a", "c": "ab", "d": "bc"}.items():
        model.add(name, parents=list(parents), table=random_rows(rng, [2] * len(parents + "."), 0))
    cases = ac.sample(model, 40, blank={"a": 0.4, "b": 0.4, "c": 0.4})
    counts = np.zeros((2, 2))
    for _, case in cases.iterrows():
        posteriors, total = brute_force(model, seen := case.dropna().to_dict())
        for row, state in enumerate(["ok", "failed"]):
            if posteriors["a"][row]:
                given, part = brute_force(model, seen | {"a": state})
                counts[row] += given["b"] * part / total
    counts += 2 * model.table("b")
    found = ac.learn(model, cases, prior_weight=2, iterations=1).model
    np.testing.assert_allclose(found.table("b"), counts / counts.sum(axis=1, keepdims=True))


def graded(strengths, leak, link):
    model = ac.Model()
    model.add("a", table=[0.7, 0.3])
    model.add("b", ["bad", "ok", "worse"], parents=["a"], table=[[0.2, 0.7, 0.1], [0.3, 0.4, 0.3]])
    links = {"a": strengths[0], "b": {"bad": strengths[1], "worse": strengths[2]}}
    model.add("or", ["fail", "pass"], noisy_or=links, leak=leak)
    grades = {"a": {"failed": link}, "or": {"fail": link[::-1]}}
    model.add("max", ["high", "none", "low"], noisy_max=grades, order=["none", "low", "high"])
    return model


@pytest.mark.parametrize("missing", [0, 0.3])
def test_a_known_network_is_recovered(missing):
    truth = graded([0.8, 0.3, 0.6], 0.1, [0.6, 0.3, 0.1])
    start = graded([1, 0, 0.5], 0, [0, 1, 0])
    start.update("a", table=[0.5, 0.5])
    start.update("b", table=np.full((2, 3), 1 / 3))
    found = ac.learn(start, ac.sample(truth, 60_000, blank=missing))
    assert found.converged
    for name, node in truth.nodes.items():
        assert type(found.model.nodes[name].distribution) is type(node.distribution)
        np.testing.assert_allclose(found.model.table(name), truth.table(name), atol=0.02)
    assert found.model.nodes["or"].distribution.miss == 0


@pytest.mark.parametrize("missing", [0, 0.3])
def test_a_noisy_or_is_where_an_optimiser_puts_it(missing):
    def made(x):
        model = ac.Model()
        model.add("a", table=[0.6, 0.4])
        model.add("b", table=[0.7, 0.3])
        model.add("t", noisy_or={"a": x[0], "b": x[1]}, leak=x[2])
        return model

    cases = ac.sample(made([0.7, 0.4, 0.1]), 500, blank=missing)
    best = minimize(lambda x: -log_likelihood(made(x), cases), [0.5] * 3, bounds=[(0.01, 0.99)] * 3)
    found = ac.learn(made([0.5] * 3), cases, nodes=["t"], prior_weight=0, tolerance=1e-9)
    np.testing.assert_allclose(found.model.table("t"), made(best.x).table("t"), atol=1e-4)


def test_a_hidden_node_is_found_from_placeholders():
    truth, blank = ac.Model(), ac.Model()
    truth.add("h", table=[0.75, 0.25])
    blank.add("h")
    for name in "abcd":
        truth.add(name, parents=["h"], table=[[0.9, 0.1], [0.2, 0.8]])
        blank.add(name, parents=["h"])
    found = ac.learn(blank, ac.sample(truth, 20_000, nodes=list("abcd"))).model
    np.testing.assert_allclose(sorted(found.table("h")), [0.25, 0.75], atol=0.02)
    assert not found.nodes["a"].placeholder


def test_only_the_zeros_that_cases_contradict_are_opened():
    model = lamp(table=[[1, 0], [0, 1]])
    cases = pd.DataFrame({"fuse": ["ok", None, "failed"], "lamp": ["off", "on", "off"]})
    table = ac.learn(model, cases).model.table("lamp")
    assert table[0, 1] > 0.1
    assert table[1, 0] == 0


@pytest.mark.parametrize("third", ["ok", None])
def test_a_case_that_logic_rules_out_is_named(third):
    cases = pd.DataFrame({"fuse": ["ok", "failed", third], "lamp": "on"}, index=list("xyz"))
    with pytest.raises(ac.ImpossibleEvidence, match=r"Case 'y'.*fuse=failed, lamp=on"):
        ac.learn(lamp(gate="or"), cases)


def test_dynamics_stay_and_what_depends_on_them_is_learnt_at_the_time_given():
    truth = lamp(table=[[0.9, 0.1], [0.3, 0.7]])
    truth.update("fuse", table=[1, 0], dynamics=ac.Lifetime(ac.Exponential(0.1)))
    cases, start = ac.sample(truth, 30_000, at=5, blank=0.3), truth.copy()
    start.update("lamp", table=np.full((2, 2), 0.5))
    found = ac.learn(start, cases, at=5).model
    assert found.nodes["fuse"] == truth.nodes["fuse"]
    np.testing.assert_allclose(found.table("lamp"), truth.table("lamp"), atol=0.02)
    with pytest.raises(ac.ModelError, match="fit_lifetime"):
        ac.learn(start, cases, nodes=["fuse"])


def test_a_wide_model_is_learnt_where_its_faults_are_known():
    model = wide_dmatrix(120, 60)
    cases = ac.sample(model, 1000, blank={f"T{i}": 0.5 for i in range(60)} | {"F0": 0.5})
    found = ac.learn(model, cases).model
    leaks = [found.nodes[f"T{i}"].distribution.leak for i in range(60)]
    assert np.mean(leaks) == pytest.approx(0.02, abs=0.004)
    with pytest.raises(ac.TooWide, match=r"assume_healthy=True.*a few of the tests"):
        ac.learn(model, cases.filter(like="T"))
    few = ["T0", "T1", "T2"]
    assert ac.learn(model, cases[few], nodes=few, tolerance=1).nodes == tuple(few)
    whole = cases.fillna({"F0": "ok"})
    only_found = ac.learn(model, whole.mask(whole == "ok"), assume_healthy=True)
    assert only_found.log_likelihood == pytest.approx(ac.learn(model, whole).log_likelihood)


def test_a_blank_is_not_taken_as_healthy_where_it_may_go_with_a_recorded_fault():
    model = ac.Model()
    for name in ("cause", "other"):
        model.add(name, role="cause", table=[0.9, 0.1])
    model.add("mode", role="fault", noisy_or={"cause": 1})
    model.add("next", role="fault", noisy_or={"mode": 1})
    model.add_case({}, confirmed={"mode": "failed"})
    learning = ac.learn(model, model.cases, assume_healthy=True)
    assert learning.hidden == ("cause", "next")
    assert learning.model.table("other") == pytest.approx([0.95, 0.05])


def test_a_misspelt_column_is_not_passed_over_in_silence():
    with pytest.warns(ac.AnticipWarning, match="'fuze'.*Did you mean 'fuse'"):
        found = ac.learn(lamp(), pd.DataFrame({"fuze": ["ok"], "lamp": ["on"]}))
    assert "lamp=" in found._repr_html_()
    assert "No case shows 'fuse'" in repr(found)


@pytest.mark.parametrize(
    "keywords", [{"prior_weight": -1}, {"iterations": 0}, {"nodes": ["x"]}, {"count": "n"}]
)
def test_bad_arguments_are_refused(keywords):
    with pytest.raises(ac.AnticipError):
        ac.learn(lamp(), pd.DataFrame({"fuse": ["ok"], "n": [-1]}), **keywords)
