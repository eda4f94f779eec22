"""Extremes, large models and bad input."""

import jax
import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad
from scipy.linalg import expm
from synthetic import outcomes, repairable_dmatrix, ring_of_processes
from timed_oracles import two_faults

import anticip as ac


def test_a_belief_lost_to_underflow_comes_back():
    model = ac.Model()
    model.add("fault", table=[0.5, 0.5])
    model.add("sensor", parents=["fault"], table=[[0.999, 0.001], [0.001, 0.999]])
    seen = [(t, {"sensor": "ok" if t < 200 else "failed"}) for t in range(401)]
    beliefs = ac.forecast(model, [0, 199.5, 200, 500], seen)
    np.testing.assert_allclose(beliefs.of("fault")[:, 1], 0.999)
    assert beliefs.log_evidence == pytest.approx(200 * np.log(0.999 * 0.001) + np.log(0.5))


def test_a_long_hold_on_a_fast_process():
    model = ac.Model()
    model.add("flicker", dynamics=ac.Intensities([[0, 100], [100, 0]]))
    beliefs = ac.forecast(model, [7, 21], [((0, 20), {"flicker": "ok"})])
    np.testing.assert_allclose(beliefs.of("flicker")[:, 0], [1, 0.5])
    assert beliefs.log_evidence == pytest.approx(-2000)


@pytest.mark.parametrize(
    "curve",
    [
        ac.Weibull(0.5, 9),
        ac.KaplanMeier([1, 2.5, 4], [0.8, 0.3, 0]),
        ac.Piecewise([2], [0.5]),
        stats.gamma(2),
    ],
)
def test_any_curve_can_drive_a_process(curve):
    model = ac.Model()
    life = model.add("seal", dynamics=ac.Lifetime(curve)).dynamics.curve
    model.add("rust", dynamics=ac.Intensities([[[0, 0], [0, 0]], [[0, 0.7], [0, 0]]], ["seal"]))
    beliefs = ac.forecast(model, [2.5, 5])
    np.testing.assert_allclose(beliefs.of("seal")[:, 0], life.survival([2.5, 5]), atol=1e-9)
    failures = life.quantile((np.arange(200_000) + 0.5) / 200_000)
    rusty = -np.expm1(-0.7 * np.maximum(5 - failures, 0)).mean()
    assert beliefs.of("rust")[1, 1] == pytest.approx(rusty, abs=1e-6)


def test_many_parts_seen_twice_are_exact():
    model, parts = ac.Model(), [f"part {i}" for i in range(60)]
    for part in parts:
        model.add(part, role="fault", dynamics=ac.Lifetime(ac.Exponential(0.001)))
    model.add("down", parents=parts, gate="or")
    beliefs = ac.forecast(model, [5, 15], [(10, {"down": "ok"}), (20, {"down": "failed"})])
    assert beliefs.exact
    expected = [np.expm1(-0.005) / np.expm1(-0.6), np.expm1(-0.3) / np.expm1(-0.6)]
    np.testing.assert_allclose([beliefs.of(n)[1, 1] for n in ("part 7", "down")], expected)


def test_a_wide_dmatrix_is_approximated_and_says_so():
    model, times = repairable_dmatrix(60, 30, seen=6), np.linspace(0, 1200, 25)
    seen = [(time, outcomes(model, 8, seed=time // 500)) for time in range(100, 1100, 100)]
    beliefs = ac.forecast(model, times, seen)
    assert not beliefs.exact
    assert beliefs.error.shape == beliefs.values.shape
    assert beliefs["F0"].attrs["approximate"]
    with pytest.raises(ac.TooWide, match="No exact forecast fits"):
        ac.forecast(model, times, seen, method="exact")


def test_too_many_coupled_processes_are_sampled():
    model = ring_of_processes(24)
    beliefs = ac.infer(model, {"P3": "failed"}, at=2)
    assert not beliefs.exact
    assert beliefs.of("P3").tolist() == pytest.approx([0, 1])


def test_changing_an_age_or_a_rate_compiles_nothing(caplog):
    model = two_faults()
    model.add("seal", dynamics=ac.Lifetime(ac.Weibull(2, 30)))
    ac.infer(model)
    with jax.log_compiles():
        for value in (1, 2):
            model.update("seal", dynamics=ac.Lifetime(ac.Weibull(2, 30), age=value))
            model.update("F1", dynamics=ac.Intensities([[0, value], [1, 0]]))
            model.now = value
            healthy = np.exp(-((2 * value / 30) ** 2))
            assert ac.infer(model).of("seal")[0] == pytest.approx(healthy)
            assert ac.forecast(model, [value]).of("seal")[0, 0] == pytest.approx(healthy)
    assert not caplog.records


def test_the_forms_of_a_forecast():
    beliefs = ac.forecast(two_faults(), [0.1 + 0.2, 5, 1], {0.3: {"T1": "fail"}})
    assert beliefs["T1"].dims == ("time", "state")
    assert beliefs.of("T1")[0].tolist() == [0, 1]
    assert beliefs.to_pandas().loc[5, ("F1", "ok")] == beliefs.of("F1")[1, 0]
    assert (
        beliefs.to_xarray().probability.sel(time=1, node="F2", state="ok") == beliefs.of("F2")[2, 0]
    )
    assert "at 3 times" in repr(beliefs)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"times": [-1]}, "0 or more, not -1"),
        ({"times": [1, np.nan]}, "finite"),
        ({"times": "soon"}, "times must list numbers"),
        ({"observations": {"T1": "fail"}}, "observations must be a list such as"),
        ({"observations": [(5, {"T1": "failed"})]}, "at 5, T1: T1 has no state.*mean 'fail'"),
        ({"observations": [((9, 5), {"F1": "ok"})]}, "ends before it starts"),
        ({"observations": [((5, 9), {"T1": "fail"})]}, "T1 is drawn afresh.*over an interval"),
        ({"observations": [((5, 9), {"F1": [0.5, 1]})]}, "no likelihoods"),
        ({"repairs": [(5, "T1")]}, "can't be repaired"),
        ({"repairs": [(5, "F3")]}, "no node 'F3'"),
        ({"repairs": 5}, "must be a list such as"),
        ({"repairs": [(5, ["F1"])]}, "must be text"),
        ({"observations": [(np.timedelta64(5, "ns"), {})]}, "number of time units"),
        (
            {"observations": [((5, 9), {"F1": "ok"}), (6, {"T1": "fail"}), (7, {"F1": "failed"})]},
            "cannot hold together: from 5 to 9, F1=ok; at 7, F1=failed. Retract",
        ),
    ],
)
def test_bad_input_is_explained(keywords, message):
    with pytest.raises(ac.AnticipError, match=message):
        ac.forecast(two_faults(), **{"times": [1], **keywords})


def ageing(curve=None, age=0):
    model = ac.Model()
    model.add("a", role="fault", dynamics=ac.Lifetime(curve or ac.Exponential(0.01), age))
    return model


def test_filtering_by_samples_heeds_a_hold_in_progress():
    model = ageing()
    model.add("hot", noisy_or={"a": 0.9})
    seen = [((100, 200), {"a": "ok"})]
    rough = ac.forecast(model, [50, 120, 150], seen, filtered=True, method="approximate")
    np.testing.assert_allclose(rough.of("a")[:, 0], [np.exp(-0.5), 1, 1], atol=0.03)
    np.testing.assert_allclose(rough.of("hot")[1:], [[1, 0]] * 2)


def test_a_rare_failure_that_drives_a_process_keeps_its_digits():
    model = ageing(ac.Weibull(4, 2e4))
    model.add("b", dynamics=ac.Intensities([[[0, 0], [0, 0]], [[0, 0.5], [0, 0]]], ["a"]))
    life = stats.weibull_min(4, scale=2e4)
    spared = quad(lambda t: life.pdf(t) / life.cdf(100) * np.exp(0.5 * (t - 100)), 0, 100)[0]
    assert ac.infer(model, {"a": "failed"}, at=100).of("b")[0] == pytest.approx(spared, rel=1e-8)


def test_lifetimes_far_out():
    assert ac.forecast(ageing(), [1], [((0, 1e5), {"a": "ok"})]).log_evidence == pytest.approx(
        -1000
    )
    wait = ac.remaining_life(ageing(age=68_000), "a")
    np.testing.assert_allclose(wait.quantile([0.5, 1 - 2**-43]), np.log([2, 2**43]) * 100, 1e-8)
    assert wait.quantile(1) == np.inf
    assert ac.remaining_life(ageing(ac.KaplanMeier([3], [0])), "a").quantile(1) == pytest.approx(3)


def test_rounding_does_not_put_a_replacement_before_its_cause():
    seen, events = [(0.1 * 3, {"a": "failed"})], [(0.3, "a")]
    assert ac.forecast(ageing(), [0.31], seen, replacements=events).of("a")[0, 1] < 1e-3
    assert ac.first_time(ageing(), "a", seen, at=0.3).probability(0) == 1


def test_a_first_time_agrees_with_the_findings_on_its_effect():
    model = ageing()
    model.add("hot", noisy_or={"a": 0.9})
    assert ac.first_time(model, "hot", [(200, {"hot": "failed"})]).probability(0) == 1
    wait, cool = ac.first_time(model, "hot", [(200, {"hot": "ok"})]), 0.1 + 0.9 * np.exp([-2, -3])
    np.testing.assert_allclose(wait.survival([0, 100]), cool / cool[0])
    model.add("alarm", noisy_or={"hot": 0.9})
    with pytest.raises(ac.ModelError, match="hot is noisy and the findings bear on it"):
        ac.first_time(model, "hot", [(200, {"alarm": "ok"})])
    model.add("switch", role="test", table=[0.7, 0.3])
    with pytest.raises(ac.ModelError, match="switch is drawn afresh"):
        ac.first_time(model, "switch")


def test_long_and_endless_waits():
    model, parts = ac.Model(), [f"p{i}" for i in range(12)]
    for part in parts:
        model.add(part, dynamics=ac.Intensities([[0, 1e-4], [0.1, 0]]))
    model.add("down", parents=parts, gate="k_of_n", k=3)
    lumped = np.array([[-12e-4, 12e-4, 0], [0.1, -0.1011, 11e-4], [0, 0.2, -0.201]])
    wait = ac.first_time(model, "down")
    assert expm(lumped * wait.median)[0].sum() == pytest.approx(0.5, rel=1e-6)
    model.add("mode", ["ok", "safe"], dynamics=ac.MarkovChain([[0.5, 0.5], [0, 1]]))
    model.add("harm", dynamics=ac.Intensities([[[0, 0.01], [0, 0]], [[0, 0], [0, 0]]], ["mode"]))
    assert "median never" in repr(ac.first_time(model, "harm"))


def test_a_chain_whose_moves_cannot_be_counted_is_refused():
    model = ac.Model(now=1e10)
    model.add("a", dynamics=ac.MarkovChain([[0.5, 0.5], [0.1, 0.9]], step=1e-300))
    with pytest.raises(ac.ModelError, match="longer step"):
        ac.infer(model)
