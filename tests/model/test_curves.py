"""Survival curves, against scipy and values worked out by hand."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import anticip as ac

AGES = np.array([0, 1e-9, 1e-3, 0.5, 7, 30, 200])
SHARES = np.array([1e-15, 1e-6, 0.1, 0.5, 0.99, 1 - 1e-9, 1])


@pytest.mark.parametrize(
    ("curve", "reference"),
    [
        (ac.Exponential(0.09), stats.expon(scale=1 / 0.09)),
        (ac.Weibull(2, 30), stats.weibull_min(2, scale=30)),
        (ac.Weibull(0.4, 1e6), stats.weibull_min(0.4, scale=1e6)),
        (ac.Lognormal(0.7, 12), stats.lognorm(0.7, scale=12)),
        (ac.Piecewise([1, 5], np.exp([-0.2, -1])), stats.expon(scale=5)),
        (ac.Lifetime(stats.gamma(2, scale=10)).curve, stats.gamma(2, scale=10)),
        (ac.Lifetime(stats.weibull_min(c=3, loc=2, scale=9)).curve, stats.weibull_min(3, 2, 9)),
    ],
)
def test_a_curve_agrees_with_scipy(curve, reference):
    hazards = -reference.logsf(AGES)
    assert_allclose(curve.cumulative_hazard(AGES), hazards, rtol=1e-10)
    assert_allclose(curve.survival(AGES), reference.sf(AGES), rtol=1e-10)
    assert_allclose(curve.quantile(SHARES), reference.ppf(SHARES), rtol=1e-7)
    told = (hazards > 1e-6) & (hazards < 500)
    assert_allclose(curve.age_at(hazards[told]), AGES[told], rtol=1e-9)
    assert curve.survival([-1, math.inf]).tolist() == [1, 0]
    assert curve.quantile(0) == 0


def test_kaplan_meier_steps_as_scipy_does():
    lives = stats.CensoredData([2, 3, 3, 8], right=[2.5, 9])
    steps = stats.ecdf(lives).sf
    curve = ac.KaplanMeier(steps.quantiles, steps.probabilities)
    ages = [0, 1.99, 2, 2.7, 3, 8, 100]
    assert_allclose(curve.survival(ages), steps.evaluate(ages))
    assert curve.quantile([0, 0.1, 0.5, 0.7, 0.9]).tolist() == [0, 2, 3, 8, math.inf]


def test_piecewise_holds_a_rate_between_points():
    curve = ac.Piecewise([0, 10, 20, 30], [0.9, 0.9, 0.4, 0.1])
    assert_allclose(curve.survival([0, 5, 15, 25, 40]), [0.9, 0.9, 0.6, 0.2, 0.025])
    assert_allclose(curve.quantile([0.05, 0.4, 0.8, 0.975]), [0, 15, 25, 40])


@pytest.mark.parametrize("curve", [ac.Exponential(0), ac.Piecewise([5], [1])])
def test_a_part_may_never_fail(curve):
    assert curve.survival([0, 9, math.inf]).tolist() == [1, 1, 1]
    assert curve.quantile([0, 0.5]).tolist() == [0, math.inf]


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: ac.Weibull(0, 1), "shape of Weibull must be a finite number, above 0"),
        (lambda: ac.Exponential(10**400), "rate of Exponential"),
        (lambda: ac.Lognormal(1, math.nan), "scale of Lognormal"),
        (lambda: ac.Piecewise([2, 1], [0.9, 0.8]), "must rise"),
        (lambda: ac.Piecewise([1, 2], [0.9, 0]), "use KaplanMeier"),
        (lambda: ac.KaplanMeier([1, 2], [0.5, 0.8]), "must fall"),
        (lambda: ac.KaplanMeier([1, 2], [0.5]), "one length"),
        (lambda: ac.ScipyCurve("gama", [2]), "Did you mean 'gamma'"),
        (lambda: ac.ScipyCurve("gamma", [-2]), "does not take"),
        (lambda: ac.Lifetime(stats.poisson(3)), "not a survival curve"),
        (lambda: ac.Lifetime(ac.Weibull(1, 1), age=-1), "An age"),
        (lambda: ac.Weibull(1, 1).quantile(90), "from 0 to 1"),
        (lambda: ac.Weibull(1, 1).survival([1, math.nan]), "Ages are numbers"),
    ],
)
def test_bad_numbers_are_refused(call, said):
    with pytest.raises(ac.ModelError, match=said):
        call()


def test_a_curve_that_scipy_cannot_work_out_gives_no_nan():
    with pytest.raises(ac.ModelError, match="scipy cannot work out"):
        ac.ScipyCurve("vonmises", [2], scale=0.1).survival(3)


def test_a_curve_that_would_take_scipy_hours_is_refused():
    with pytest.raises(ac.ModelError, match="irwinhall"):
        ac.ScipyCurve("irwinhall", [1e6])
