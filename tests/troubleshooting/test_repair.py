import math

import numpy as np
import pytest
from scipy import stats

import anticip as ac

POLICIES = ("always_fix", "always_replace", "dr1", "optimal")
TABLE = [
    (ac.Exponential(0.09), 1.4, 0.5, (1.580, 2.520, 1.580, 1.580)),
    (ac.Exponential(0.09), 1.8, 0.7, (2.660, 2.520, 2.660, 2.419)),
    (ac.Exponential(0.09), 3, 0.7, (4.004, 2.520, 3.485, 2.485)),
    (ac.Exponential(0.09), 5, 0.5, (4.460, 2.520, 4.257, 2.451)),
    (ac.Weibull(2, 10), 3, 0.7, (3.064, 2.796, 2.983, 2.678)),
]


def part(curve, fix=0.5, age=0.0):
    model = ac.Model(time_unit="month")
    costs = ac.Costs(fix=fix, replace=1)
    model.add("p", ["ok", "failed"], role="fault", dynamics=ac.Lifetime(curve, age), costs=costs)
    return model


def simulated(plan, policy, curve, fix, punish=1, after_fix=None, age=0, discount=0, runs=40_000):
    """The mean cost of following the plan's decisions, and its standard error."""
    rng = np.random.default_rng(0)
    clock = curve.age_at(curve.cumulative_hazard(age) + rng.exponential(size=runs)) - age
    cost = np.zeros(runs)
    while len(due := np.flatnonzero(clock <= plan.horizon)):
        new = plan.replaces(plan.horizon - clock[due], policy)
        cost[due] += np.where(new, 1, fix) * np.exp(-discount * clock[due])
        luck = rng.exponential(size=len(due))
        clock[due] += np.where(new, curve.age_at(luck), (after_fix or curve).age_at(luck / punish))
    return cost.mean(), cost.std() / runs**0.5


@pytest.mark.parametrize(("curve", "punish", "fix", "costs"), TABLE)
def test_the_reference_table_agrees_with_the_plan_and_with_simulation(curve, punish, fix, costs):
    plan = ac.plan_repair(part(curve, fix), "p", horizon=28, punish=punish)
    assert plan.expected_cost == pytest.approx(dict(zip(POLICIES, costs, strict=True)), rel=0.002)
    for policy in POLICIES:
        mean, error = simulated(plan, policy, curve, fix, punish)
        assert plan.expected_cost[policy] == pytest.approx(mean, abs=4 * error)


@pytest.mark.parametrize(
    ("curve", "options"),
    [
        (ac.Weibull(0.3, 4), {"punish": 2}),
        (ac.Weibull(12, 3), {"punish": 30, "age": 2.5}),
        (ac.Lognormal(2.5, 2), {"punish": 1.7, "age": 40}),
        (ac.ScipyCurve("lomax", [0.7], scale=2), {"punish": 3}),
        (ac.KaplanMeier([0, 2, 7, 14], [0.9, 0.7, 0.3, 0]), {"punish": 2, "age": 3}),
        (ac.KaplanMeier([2**0.5, math.e, 9.01], [0.8, 0.5, 0.1]), {"punish": 3}),
        (ac.Piecewise([5, 6, 20], [0.95, 0.4, 0.3]), {"punish": 3, "discount": 0.05}),
        (ac.Weibull(2, 10), {"after_fix": ac.KaplanMeier([4], [0]), "discount": 0.1}),
    ],
)
def test_awkward_curves_agree_with_simulation(curve, options):
    plan = ac.plan_repair(part(curve, 0.6), "p", horizon=28, **options)
    assert plan.exact
    for policy in POLICIES:
        mean, error = simulated(plan, policy, curve, 0.6, runs=20_000, **options)
        assert plan.expected_cost[policy] == pytest.approx(mean, abs=4 * error)


@pytest.mark.parametrize("rate", [1e-14, 1e-3, 30, 1e6])
def test_lives_far_from_the_horizon_match_closed_forms(rate):
    plan = ac.plan_repair(part(ac.Exponential(rate)), "p", horizon=28, punish=5)
    failures = 28 * rate
    assert plan.expected_cost["always_replace"] == pytest.approx(failures, rel=1e-3, abs=0)
    fixes = 5 * failures + 4 * math.expm1(-failures)
    assert plan.expected_cost["always_fix"] == pytest.approx(fixes / 2, rel=1e-3, abs=0)
    # While fixing is best, replacing saves 2(1 - exp(-rate·left)) - 0.5.
    flip = math.log(4 / 3) / rate
    assert plan.flips == pytest.approx((flip,) if flip < 28 else (), rel=2e-3)
    assert plan.action == ("replace" if flip < 28 else "fix")


@pytest.mark.parametrize(("horizon", "failures"), [(29.9, 2), (30, 3), (9.99, 0)])
def test_a_failure_at_the_horizon_counts(horizon, failures):
    plan = ac.plan_repair(part(ac.KaplanMeier([10], [0])), "p", horizon=horizon)
    assert plan.expected_cost["always_replace"] == pytest.approx(failures, abs=1e-5)


def test_optimal_is_never_dearer():
    rng = np.random.default_rng(1)
    for _ in range(25):
        curve = ac.Weibull(rng.uniform(0.7, 4), rng.uniform(4, 40))
        model = part(curve, rng.uniform(0.05, 1.1), rng.uniform(0, 20))
        costs = ac.plan_repair(model, "p", horizon=28, punish=rng.uniform(1, 6)).expected_cost
        assert costs["optimal"] <= min(costs.values()) * (1 + 1e-12)


def test_dr1_costs_1_7_times_the_optimum_where_fixes_fail_fast():
    plan = ac.plan_repair(part(ac.Exponential(0.09)), "p", horizon=28, punish=5)
    assert round(plan.expected_cost["dr1"] / plan.expected_cost["optimal"], 1) == 1.7
    assert plan.action == "replace"
    assert not plan.replaces(28, "dr1")
    assert "Replace with 3.2 months or more left" in repr(plan)


def test_a_tie_in_the_long_run_makes_no_flips():
    plan = ac.plan_repair(part(ac.Exponential(1)), "p", horizon=200, punish=2)
    assert (plan.flips, plan.action) == ((), "fix")


def test_the_age_follows_the_models_clock_and_rates_count_as_curves():
    curve = ac.Weibull(3, 10)
    old = ac.plan_repair(part(curve, age=8), "p", horizon=5)
    assert (
        ac.plan_repair(part(curve, age=3), "p", horizon=5, at=5).expected_cost == old.expected_cost
    )
    model = part(curve)
    model.update("p", dynamics=ac.Intensities([[0, 0.09], [2, 0]]))
    plan = ac.plan_repair(model, "p", horizon=28, after_fix=stats.expon(scale=1 / 0.45), replace=1)
    assert plan.expected_cost["optimal"] == pytest.approx(2.451, rel=0.002)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"dynamics": None}, {}, "no survival curve"),
        ({"costs": ac.Costs(fix=1)}, {}, "no cost to replace"),
        ({}, {"horizon": 0}, "horizon="),
        ({}, {"punish": math.nan}, "punish="),
        ({}, {"punish": 2, "after_fix": ac.Exponential(1)}, "not both"),
        ({}, {"after_fix": ac.KaplanMeier([0], [0])}, "fails again at once"),
        ({"dynamics": ac.Lifetime(ac.KaplanMeier([1], [0]), 2)}, {}, "cannot be working"),
    ],
)
def test_mistakes_are_named(change, options, message):
    model = part(ac.Exponential(0.1))
    model.update("p", **change)
    with pytest.raises(ac.AnticipError, match=message):
        ac.plan_repair(model, "p", **{"horizon": 28, **options})
