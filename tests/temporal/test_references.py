"""The papers' examples, and closed forms."""

import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import expm
from timed_oracles import Oracle, random_timed_model, two_faults

import anticip as ac

PARTS = ["ignition", "battery", "radiator"]


@pytest.mark.parametrize(
    ("ages", "expected"),
    [
        (None, [0.1616, 0.3266, 0.5118]),
        ((5, 12, 3), [0.1626, 0.5565, 0.2809]),
        ((3, 12, 5), [0.0765, 0.4797, 0.4439]),
    ],
)
def test_the_car(ages, expected):
    car = ac.Model(time_unit="month")
    for part, prior in zip(PARTS, (0.01, 0.02, 0.01), strict=True):
        car.add(part, role="fault", table=[1 - prior, prior])
    car.add("starts", ["yes", "no"], parents=PARTS, gate="or", healthy="yes")
    car.add("water", ["ok", "low"], parents=["radiator"], table=[[0.7, 0.3], [0.05, 0.95]])
    for part, age in zip(PARTS, ages or (), strict=False):
        car.update(part, dynamics=ac.Lifetime(ac.Exponential(0.09), age))
    for single in (True, PARTS):
        beliefs = ac.infer(car, {"starts": "no", "water": "low"}, single_fault=single)
        np.testing.assert_allclose([beliefs[part][1] for part in PARTS], expected, atol=5e-5)
        assert beliefs.values.shape == (10,)
    assert ac.infer(car, {"starts": "no"}, single_fault=True).log_evidence == pytest.approx(0)
    with pytest.raises(ac.ImpossibleEvidence, match="under single_fault: ignition=failed, battery"):
        ac.infer(car, dict.fromkeys(PARTS[:2], "failed"), single_fault=True)


@pytest.fixture
def pump():
    model = ac.Model()
    moves = [[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0.2, 0, 0.8, 0, 0], [0, 0.4, 0, 0.6, 0]]
    chain = ac.MarkovChain([*moves, [0.02, 0, 0.04, 0.04, 0.9]])
    modes = ["broken", "occluded", "leaking", "partly occluded", "correct"]
    model.add("pump", modes, role="fault", table=np.array([0, 1, 0, 1, 1]) / 3, dynamics=chain)
    chain = ac.MarkovChain([[1, 0, 0], [0.3, 0.7, 0], [0, 0.1, 0.9]])
    model.add("container", ["punctured", "leaking", "correct"], role="fault", dynamics=chain)
    return model


def test_the_pump(pump):
    seen = [(0, {"container": "correct"}), (1, {"pump": "occluded", "container": "correct"})]
    first, second = ac.trajectories(pump, seen, k=3, plausibility=0.01)
    assert first.states == {"pump": ("occluded",) * 2, "container": ("correct",) * 2}
    assert second.states["pump"] == ("partly occluded", "occluded")
    found = [(*each.steps, each.joint, each.revised) for each in (first, second)]
    np.testing.assert_allclose(found, [[9 / 10, 3 / 10, 5 / 7], [9 / 25, 3 / 25, 2 / 7]])
    assert len(ac.trajectories(pump, seen, plausibility=0.4, per="component")) == 2
    (only,) = ac.trajectories(pump, seen, plausibility=0.4)
    assert (only.revised, only.probability) == pytest.approx((1, 5 / 7))
    assert not ac.trajectories(pump, seen, plausibility=0.95)
    assert ac.forecast(pump, [0], seen).of("pump")[0, 1] == pytest.approx(5 / 7)


def test_kinds_of_mode(pump):
    pump.add("valve", dynamics=ac.Intensities([[0, 1], [2, 0]]))
    pump.add("seal", dynamics=ac.Lifetime(ac.Weibull(2, 5)))
    kinds = ac.classify_modes(pump)
    assert kinds.loc["pump"].kind.tolist() == ["permanent", "permanent", "transient", "transient"]
    assert not kinds.loc["pump"].reversible.any()
    assert kinds.loc["valve", "failed"].tolist() == ["recurrent", True]
    assert kinds.loc["seal", "failed"].tolist() == ["permanent", False]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("merged", [True, False])
def test_the_best_trajectories_are_those_of_enumeration(monkeypatch, seed, merged):
    model = random_timed_model(seed, stiff=True)
    for name in [name for name in model.nodes if name[0] == "p"]:
        if not model.nodes[name].dynamics:  # so that every persistent node is a component
            size = len(model.nodes[name].states)
            model.update(name, dynamics=ac.Intensities(np.ones((size, size)) - np.eye(size), []))
    seen = [(0, {"t0": "s1"}), (0.4, {"t1": "s0"}), (0.9, {"t2": "s1"})]
    oracle = Oracle(model, seen)
    axes, kept = list(range(len(model.nodes))), [oracle.names.index(n) for n in oracle.kept]
    a, b, c = (np.einsum(oracle.look(time), axes, kept).ravel() for time, _ in seen)
    steps = oracle.step(0, 0.4), oracle.step(0.4, 0.9)
    paths = np.einsum(
        "i,ij,j,jk,k->ijk", a, steps[0] * (steps[0] >= 0.05), b, steps[1] * (steps[1] >= 0.05), c
    )
    if not merged:
        monkeypatch.setattr("anticip.temporal.trajectories._MOST_MERGED", 0)
    found = ac.trajectories(model, seen, k=7, plausibility=0.05)
    expected = np.sort(paths[paths > 0])[::-1]
    np.testing.assert_allclose([each.joint for each in found], expected[:7], rtol=1e-7)
    assert found[0].revised == (pytest.approx(expected[0] / paths.sum()) if merged else None)


TIMES = [50, 100, 115, 130, 200]
SEEN = [(100, {"T1": "fail", "T2": "pass"}), (130, {"T2": "fail"})]


@pytest.mark.parametrize(
    ("form", "f1", "f2", "log_evidence"),
    [
        (
            ["independent"],
            [0.035049, 0.253495, 0.128443, 0.070253, 0.021034],
            [0.167375, 0.499004, 0.638572, 0.834467, 0.250314],
            -5.479620,
        ),
        (
            ["shared"],
            [0.035023, 0.253132, 0.128275, 0.070174, 0.021032],
            [0.167313, 0.498761, 0.638406, 0.834394, 0.250298],
            -5.480105,
        ),
        (
            ["shared", 1],
            [0.034958, 0.251439, 0.127487, 0.069808, 0.021021],
            [0.166877, 0.501525, 0.640527, 0.834724, 0.250369],
            -5.475970,
        ),
    ],
)
def test_the_two_fault_dmatrix(form, f1, f2, log_evidence):
    model = two_faults(*form)
    beliefs = ac.forecast(model, TIMES, SEEN)
    np.testing.assert_allclose(beliefs["F1"].sel(state="failed"), f1, atol=1e-6)
    np.testing.assert_allclose(beliefs["F2"].sel(state="failed"), f2, atol=1e-6)
    assert beliefs.log_evidence == pytest.approx(log_evidence, abs=1e-6)
    unobserved = [0.018077, 0.019488, 0.019552, 0.019582, 0.019607]
    np.testing.assert_allclose(1 - ac.availability(model, "F1", TIMES), unobserved, atol=1e-6)


def test_remaining_life_of_a_part():
    model, life = ac.Model(), stats.weibull_min(2, scale=30)
    model.add("part", dynamics=ac.Lifetime(ac.Weibull(2, 30), age=12))
    wait, shares = ac.remaining_life(model, "part", at=3), np.array([1e-6, 0.1, 0.5, 0.9])
    np.testing.assert_allclose(wait.survival([10, 0]), [life.sf(25) / life.sf(15), 1])
    np.testing.assert_allclose(
        wait.quantile(shares), life.isf((1 - shares) * life.sf(15)) - 15, 1e-7
    )
    assert ac.first_time(model, "part").probability(0) == pytest.approx(life.cdf(12))
    broken = [(5, {"part": "failed"})]
    with pytest.raises(ac.EvidenceError, match="no life left"):
        ac.remaining_life(model, "part", broken)
    fixed = ac.remaining_life(model, "part", broken, repairs=[(5, "part")], punish=3)
    assert fixed.survival(10) == pytest.approx(life.sf(10) ** 3)
    assert "median" in repr(fixed)


def test_first_time_to_an_outage_of_a_repairable_pair():
    model, rate, repair = ac.Model(), 1e-5, 1.0
    for name in "ab":
        model.add(name, role="fault", dynamics=ac.Intensities([[0, rate], [repair, 0]]))
    model.add("down", parents=["a", "b"], gate="and")
    wait = ac.first_time(model, "down", [(4, {"a": "failed", "b": "ok"})])
    lumped = np.array([[-2 * rate, 2 * rate, 0], [repair, -rate - repair, rate], [0, 0, 0]])
    expected = [expm(lumped * time)[1, 2] for time in (1, 1000)]
    np.testing.assert_allclose(wait.probability([1, 1000]), expected, rtol=1e-7)
    mttf = (3 * rate + repair) / (2 * rate**2)
    assert ac.first_time(model, "down").median == pytest.approx(mttf * np.log(2), rel=1e-6)
    model.add("alarm", noisy_or={"down": 0.9})
    with pytest.raises(ac.ModelError, match="alarm is drawn afresh"):
        ac.first_time(model, "alarm")


def test_first_time_of_a_chain_and_of_a_noisy_effect(pump):
    wait = ac.remaining_life(pump, "container")
    assert wait.survival([0.5, 1, 3]).tolist() == pytest.approx([1, 0.9, 0.729])
    assert wait.median == pytest.approx(7)
    assert ac.first_time(pump, "pump", state="broken").median == np.inf
    pump.add("both", parents=["pump", "container"], gate="and")
    assert ac.first_time(pump, "both").probability(2) == pytest.approx(0.19 * (1 - 0.81 / 3))
    pump.add("seal", dynamics=ac.Lifetime(ac.Exponential(0.1)))
    pump.add("drip", noisy_or={"seal": 0.9})
    assert ac.first_time(pump, "drip").probability(10) == pytest.approx(0.9 * (1 - np.exp(-1)))


def test_sample_trajectories_agree_with_the_forecast():
    times, repairs = [0, 1, 2.5, 6], [(2, "p1")]
    for seed in itertools.islice(
        (s for s in range(99) if random_timed_model(s).nodes["p1"].dynamics), 4
    ):
        model = random_timed_model(seed)
        runs = ac.simulate(model, times, 4000, seed=1, repairs=repairs)
        beliefs = ac.forecast(model, times, repairs=repairs)
        for name in model.nodes:
            seen = (runs.sel(node=name) == "s0").mean("run")
            np.testing.assert_allclose(seen, beliefs.of(name)[:, 0], atol=0.04)
    assert runs.equals(ac.simulate(model, times, 4000, seed=1, repairs=repairs))
