import numpy as np
import pytest
from optimum import expected_cost, least_cost, small_system
from synthetic import wide_dmatrix

import anticip as ac
from anticip.troubleshooting import bench
from anticip.troubleshooting.policies import POLICIES

PAPER = {"curve": ac.Exponential(0.09), "equal_costs": True, "progress": False}


def assert_as_in_the_paper(found):
    for part in ("network", "survival"):
        assert (found.compare("hybrid", part).low < 0).all()
    assert found.mean.survival[10] < 0.9 * found.mean.survival[0.01]
    assert abs(found.compare("survival", "random").ratio[0.01] - 1) < 0.05
    assert found.compare("network", "survival").high[0.01] < 0


def test_the_power_system_shows_the_trends_of_the_paper():
    model = ac.examples.load("power")
    assert (len(model.nodes), sum(n.is_health for n in model.nodes.values())) == (26, 6)
    found = ac.one_shot_experiment(model, revealed=9, runs=3000, **PAPER)
    assert_as_in_the_paper(found)
    # Any order of six parts takes 1 to 5 inspections, and 5 for the last.
    assert abs(found.mean.random[10] - 20 / 6) < 1.5 * found.error.random[10]


def test_the_car_shows_the_trends_of_the_paper(corpus):
    model = ac.read(corpus / "networks" / "car_diagnosis_2.bif")
    parts = [name for name, n in model.nodes.items() if not n.parents and name != "Battery_age"]
    assert_as_in_the_paper(ac.one_shot_experiment(model, faults=parts, runs=3000, **PAPER))


@pytest.mark.parametrize("repairs", [False, True])
def test_simulated_costs_agree_with_exact_ones(repairs):
    model = small_system(3, parts=4, tests=2, repairs=repairs)
    for name in ("P0", "P1", "P2", "P3"):  # parts of one age are equally likely
        model.update(name, table=[0.9, 0.1])
    policies = ["probability_over_cost", "look_ahead"]
    options = {"age_spreads": 0, "revealed": 0, "runs": 200, "progress": False}
    found = ac.one_shot_experiment(model, policies=policies, **options)
    job = ac.Troubleshooter(model, single_fault=True)
    exact = [expected_cost(job, policies[0]), least_cost(model)]
    assert (abs(found.mean - exact) < 1.5 * found.error).all(axis=None)


def test_a_model_too_wide_for_a_circuit_gives_the_same_costs(monkeypatch):
    model = wide_dmatrix(8, 6, seen=3)
    options = {"age_spreads": 5, "policies": POLICIES, "runs": 30, "progress": False}
    narrow = ac.one_shot_experiment(model, **options)
    monkeypatch.setattr(bench, "is_narrow", lambda _: False)
    wide = ac.one_shot_experiment(model, **options)
    assert wide.exact
    np.testing.assert_allclose(wide.costs, narrow.costs)
    assert "approximate" in repr(
        ac.one_shot_experiment(ac.examples.load("power"), runs=2, progress=False)
    )


def test_the_long_term_costs_agree_with_the_plans():
    model = ac.examples.load("power")
    found = ac.long_term_experiment(model, punish=3, cost_ratios=None, runs=5000, progress=False)
    parts = [name for name, node in model.nodes.items() if node.is_health]
    plans = [ac.plan_repair(model, part, horizon=28, punish=3) for part in parts]
    exact = [sum(plan.expected_cost[policy] for plan in plans) for policy in found.policies]
    assert (abs(found.mean - exact) < 1.5 * found.error).all(axis=None)


def test_the_cheaper_extreme_depends_on_the_setting():
    found = ac.long_term_experiment(
        ac.examples.load("car"), punish=3, cost_ratios=[0.1, 0.7], **PAPER
    )
    compared = found.compare("always_fix", "always_replace")
    assert compared.high[3, 0.1] < 0 < compared.low[3, 0.7]
    np.testing.assert_allclose(found.mean.loc[3, 0.7] / 3, [4.004, 2.52, 3.485, 2.485], rtol=0.04)
    assert list(found.to_pandas().index.names) == ["punish", "cost ratio", "policy"]


@pytest.mark.parametrize("experiment", [ac.one_shot_experiment, ac.long_term_experiment])
def test_an_experiment_is_seeded_and_shows_itself(experiment, capsys):
    car = ac.examples.load("car")
    first, same, other = (experiment(car, runs=20, seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.costs, same.costs)
    assert (first.costs != other.costs).any()
    assert "0/" in capsys.readouterr().err
    assert "20 simulated runs" in repr(first)
    assert "±" in first._repr_html_()
    drawn = {getattr(each, "name", None) for each in ac.plot(first).references()}
    assert drawn >= set(first.policies)


@pytest.mark.parametrize(
    ("experiment", "options", "message"),
    [
        (ac.one_shot_experiment, {"revealed": 3}, "from 0 to 2"),
        (ac.one_shot_experiment, {"runs": 1}, "runs="),
        (ac.one_shot_experiment, {"age_spreads": [-1]}, "age_spreads="),
        (ac.one_shot_experiment, {"age_spreads": 0, "least_age": 0}, "no part can have failed"),
        (ac.one_shot_experiment, {"faults": ["Water"]}, "no parents"),
        (ac.one_shot_experiment, {"policies": "dr1"}, "no policy 'dr1'"),
        (ac.long_term_experiment, {"policies": []}, "empty"),
        (ac.long_term_experiment, {"horizon": 1e6}, "Shorten horizon="),
    ],
)
def test_mistakes_are_named(experiment, options, message):
    with pytest.raises(ac.AnticipError, match=message):
        experiment(ac.examples.load("car"), progress=False, **options)
