"""Forecasts of seeded random models with every mix of dynamics, against dense exponentials."""

import numpy as np
import pytest
from timed_oracles import Oracle, random_history, random_timed_model

import anticip as ac
from anticip.temporal import coupling, exact, forecast, joint

TIMES = [0, 0.7, 2.5, 3, 3.5, 4, 5, 5.5, 8]

# Small models are sent down each of the paths that large ones take.
PATHS = {
    "joint": [],
    "unrolled": [(exact, "_ALWAYS_JOINT", 0), (exact, "_JOINT_PRODUCTS", 1e9)],
    "from both ends": [(joint, "_PACKED", 0), (exact, "_SHARED_PRODUCTS", 0)],
    "sparse series": [(joint, "MOST_MATRIX", 0), (coupling, "_MOST_DENSE", 0)],
    "ancestry by ancestry": [(forecast, "_MOST_COUPLED", 0)],
}


def check(seed, stiff=False, filtered=False):
    model = random_timed_model(seed, stiff=stiff)
    history = random_history(model, seed, holds=not stiff)
    expected, total = Oracle(model, **history).forecast(TIMES, filtered)
    if not total:
        with pytest.raises(ac.ImpossibleEvidence):
            ac.forecast(model, TIMES, **history)
        return
    found = ac.forecast(model, TIMES, **history, filtered=filtered, method="exact")
    np.testing.assert_allclose(found.values, expected, atol=1e-8, rtol=0)
    assert found.log_evidence == pytest.approx(np.log(total), abs=1e-8)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("number", range(16))
def test_forecasts(monkeypatch, path, number):
    for change in PATHS[path]:
        monkeypatch.setattr(*change)
    check(number + 100 * list(PATHS).index(path), filtered=number % 4 == 3)


@pytest.mark.parametrize("seed", range(20))
def test_stiff_rates(seed):
    check(seed, stiff=True)


@pytest.mark.parametrize("seed", range(12))
def test_another_time_unit_gives_the_same_answer(seed):
    answers = []
    for unit in (1, 1 / 3600 if seed % 2 else 730):
        model = random_timed_model(seed, unit)
        try:
            found = ac.forecast(model, np.divide(TIMES, unit), **random_history(model, seed, unit))
            answers.append(found.values)
        except ac.ImpossibleEvidence:
            answers.append(0)
    np.testing.assert_allclose(*answers, atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_infer_is_a_forecast_with_one_look(seed):
    model = random_timed_model(seed)
    for time in (0, 3.7, 5):
        expected, total = Oracle(model, [(time, {"t2": "s1"})]).forecast([time])
        if total:
            found = ac.infer(model, {"t2": "s1"}, at=time)
            np.testing.assert_allclose(found.values, expected[0], atol=1e-8)
            assert found.log_evidence == pytest.approx(np.log(total), abs=1e-8)


@pytest.mark.parametrize("whole_paths", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_approximations_are_within_their_errors(monkeypatch, seed, whole_paths):
    if whole_paths:
        monkeypatch.setattr(forecast, "MOST_MATRIX", -1)
    model, filtered = random_timed_model(seed), seed % 4 == 3
    history = random_history(model, seed)
    expected, total = Oracle(model, **history).forecast(TIMES, filtered)
    if total < 1e-3:
        history["observations"] = []
        expected, total = Oracle(model, **history).forecast(TIMES, filtered)
    rough = ac.forecast(
        model, TIMES, **history, filtered=filtered, method="approximate", samples=16384
    )
    assert not rough.exact
    assert (np.abs(rough.values - expected) <= 6 * rough.error + 1e-9).all()
    assert rough.error.max() < 0.1
    assert rough.log_evidence == pytest.approx(np.log(total), abs=0.3)
