"""A fleet's answers are those of each unit alone, which other tests check against oracles."""

import numpy as np
import pandas as pd
import pytest
from synthetic import wide_dmatrix

import anticip as ac

TIMES = [0, 30, 100, 55.5, 160, 400]
AGES = pd.DataFrame(
    {"bearing": [0, 300, 900, 300], "seal": [10, np.nan, 200, np.nan]}, list("ABCD")
)
SEEN = {
    "A": [(100, {"hot": "no"}), (200, {"hot": "yes", "drip": [0.2, 3]})],
    "B": [(0, {"bearing": "ok"}), (30, {"drip": ac.Not("no"), "fan": "ok"}), (250, {"hot": "no"})],
    "C": [(160, {"seal": "torn", "hot": "yes"})],
}


def drive():
    model = ac.Model("drive", time_unit="hour")
    model.add("bearing", role="fault", dynamics=ac.Lifetime(ac.Weibull(2, 900), age=50))
    model.add("seal", ["ok", "worn", "torn"], role="fault", table=[0.9, 0.07, 0.03],
              dynamics=ac.Lifetime(ac.Lognormal(0.8, 500), age=70))  # fmt: skip
    model.add("batch", role="cause", table=[0.8, 0.2])
    model.add("shaft", role="fault", noisy_or={"batch": 0.4}, leak=0.01)
    model.add("fan", role="fault", dynamics=ac.Intensities([[0, 0.002], [0.05, 0]]))
    model.add("oil", ["ok", "low", "dry"], table=[0.9, 0.1, 0],
              dynamics=ac.Intensities([[0, 0.01, 0], [0.002, 0, 0.02], [0, 0, 0]]))  # fmt: skip
    model.add("relay", table=[1, 0], dynamics=ac.MarkovChain([[0.9, 0.1], [0.3, 0.7]], step=25))
    causes = {"bearing": 0.9, "fan": 0.7, "shaft": 0.5, "relay": 0.2}
    model.add("hot", ["no", "yes"], noisy_or=causes, leak=0.01, role="test")
    model.add("drip", ["no", "yes"], noisy_or={"seal": 0.8, "oil": 0.3}, leak=0.02, role="test")
    model.add("stops", parents=["hot", "drip"], gate="and", role="effect")
    model.add_monitor("suspect", "P(bearing = failed) > 0.2")
    model.add_monitor("soon", "F[0,2h] (T > 75)")
    model.bind("hot", "T > 80 || (T > 60 && suspect)")
    return model


def alone(model, unit):
    model = model.copy()
    for name, age in AGES.loc[unit].dropna().items():
        model.update(name, dynamics=ac.Lifetime(model.nodes[name].dynamics.curve, age))
    return model


def assert_as_alone(model, seen, own=None, **options):
    own = own or {}
    fleet = ac.forecast(model, TIMES, seen, ages=AGES, **own, **options)
    for unit in AGES.index:
        events = {keyword: each.get(unit) for keyword, each in own.items()}
        findings = seen.get(unit) if isinstance(seen, dict) else seen
        one = ac.forecast(alone(model, unit), TIMES, findings, **events, **options)
        np.testing.assert_allclose(fleet.unit(unit).values, one.values, rtol=1e-9, atol=1e-14)
        assert fleet.unit(unit).log_evidence == pytest.approx(one.log_evidence)
    return fleet


@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize("seen", [None, SEEN["A"], SEEN])
def test_a_forecast_is_that_of_each_unit(seen, filtered):
    own = {"repairs": {"A": [(100, "bearing")]}, "replacements": {"C": [(160, "seal")]}}
    assert_as_alone(drive(), seen, own, filtered=filtered, punish=2)


def test_what_cannot_be_batched_is_still_right():
    model = drive()
    assert_as_alone(model, SEEN | {"D": [((10, 90), {"fan": "ok"})]})
    rates = [[[0, 0.002], [0.05, 0]], [[0, 0.02], [0.05, 0]]]
    model.update("fan", dynamics=ac.Intensities(rates, ["bearing"]))
    assert_as_alone(model, {"B": SEEN["A"]})


def test_a_model_too_wide_for_one_circuit():
    model = wide_dmatrix(22, 22, 5)
    for name in ("bearing", "seal"):
        model.add(name, role="fault", dynamics=ac.Lifetime(ac.Weibull(2, 900)))
    for number in range(4):
        model.add(f"worn {number}", noisy_or={"bearing": 0.5, f"F{number}": 0.9}, leak=0.01)
    assert_as_alone(model, {"A": [(100, {"worn 0": "failed"})], "C": [(9, {"worn 1": "ok"})]})


def test_evidence_that_swings_past_the_range_of_floats():
    looks = [(t, {"batch": [1, 1e-90] if t < 5 else [1e-90, 1]}) for t in range(1, 9)]
    fleet = assert_as_alone(drive(), {"B": looks})
    assert fleet["batch"].sel(unit="B", time=0, state="failed") == pytest.approx(0.2)


def test_a_forecast_has_a_unit_dimension():
    seen = pd.DataFrame({"serial": ["C", "A"], "time": [9, 5], "hot": ["yes", None]})
    fleet = ac.forecast(drive(), TIMES, seen, ages=AGES, unit="serial")
    same = ac.forecast(drive(), TIMES, {"C": [(9, {"hot": "yes"})]}, ages=AGES)
    np.testing.assert_allclose(fleet.values, same.values)
    failed = fleet["bearing"].sel(state="failed")
    assert failed.dims == ("unit", "time")
    assert failed.sel(unit="B", time=100) == pytest.approx(1 - np.exp(-((400 / 900) ** 2)))
    assert fleet.to_pandas().loc[("B", 100), ("bearing", "failed")] == failed.sel(
        unit="B", time=100
    )
    assert fleet.to_xarray().probability.shape == fleet.values.shape
    assert fleet.summary().index[0] == "C"
    assert "4 units at 6 times" in repr(fleet)
    rough = ac.forecast(drive(), TIMES, SEEN, ages=AGES, method="approximate", samples=256)
    assert not rough.exact
    assert rough["hot"].attrs["approximate"]
    assert "Approximate" in rough._repr_html_()


def test_a_fleet_needs_no_ageing():
    model = ac.examples.load("car")
    fleet = ac.forecast(
        model, [0], {1: [(0, {"Starts": model.nodes["Starts"].states[1]})], 2: []}, unit="car"
    )
    seen = ac.infer(model, {"Starts": model.nodes["Starts"].states[1]})
    np.testing.assert_allclose(fleet.values[:, 0], [seen.values, ac.infer(model).values])


def test_ages_come_as_people_keep_them(tmp_path):
    file = tmp_path / "ages.csv"
    file.write_text("Fleet at 1 May\n\nSerial;Bearing;Age (hours)\n7;300,5 h;20\n8;;40\n")
    given = {7: {"bearing": 300.5, "seal": 20}, 8: 40}
    read, meant = (ac.forecast(drive(), TIMES, ages=each) for each in (file, given))
    np.testing.assert_array_equal(read.unit(7).values, meant.unit("7").values)
    np.testing.assert_array_equal(read.values, meant.values)
    file.write_text("unit,bearing\nA,3\nB,12 days\n")
    with pytest.raises(ac.AnticipError, match=r"line 3, column B.*'12 days'"):
        ac.forecast(drive(), TIMES, ages=file)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"ages": {"A": {"baering": 3}}}, "Did you mean 'bearing'"),
        ({"ages": {"A": {"fan": 3}}}, "fan has no Lifetime"),
        ({"ages": {"A": -1}}, "unit 'A'.*0 or more"),
        ({"ages": AGES.iloc[[0, 0]]}, "'A' twice"),
        ({"ages": AGES, "observations": {"E": []}}, "no unit 'E'"),
        ({"ages": AGES, "observations": {"B": [(1, {"hot": "maybe"})]}}, "Unit 'B'.*'maybe'"),
        ({"ages": AGES, "observations": {"A": [(0, {"bearing": "failed"})]}}, "Unit 'A'.*zero"),
        ({"ages": AGES, "client": "tcp"}, "must be a dask"),
        ({"client": object()}, "Give ages="),
    ],
)
def test_mistakes_are_named(keywords, message):
    with pytest.raises(ac.AnticipError, match=message):
        ac.forecast(drive(), TIMES, **keywords)


def logs():
    rng = np.random.default_rng(0)
    return {
        unit: pd.DataFrame(
            {"time": 3600 * np.arange(count) + count, "T": rng.normal(65, 15, count)}
        )
        for unit, count in zip("ABCD", (30, 45, 20, 1), strict=True)
    }


def mixed():
    frame = pd.concat(log.assign(serial=unit) for unit, log in logs().items())
    return frame.sort_values("time", ignore_index=True)


def test_a_replay_is_that_of_each_unit():
    model = drive()
    fleet = ac.replay(model, mixed(), unit="serial", ages=AGES)
    for unit, log in logs().items():
        one, own = ac.replay(alone(model, unit), log), fleet.unit(unit)
        np.testing.assert_allclose(own.beliefs.values, one.beliefs.values, atol=1e-12)
        assert own.verdicts.identical(one.verdicts)
        assert own.model.nodes["bearing"].dynamics.age == AGES.bearing[unit]
        soon = fleet.verdicts.soon.sel(unit=unit)[: len(log)]
        np.testing.assert_array_equal(soon, one.verdicts.soon)
        np.testing.assert_array_equal(soon.time, log.time)
        assert (fleet.events().unit == unit).sum() == len(one.events())
    assert fleet.beliefs["seal"].dims == ("unit", "sample", "state")
    assert fleet.beliefs["seal"].sel(unit="C")[20:].isnull().all()
    assert not fleet.impossible.any()
    by_dict = ac.replay(model, logs(), ages=AGES)
    assert by_dict.summary().equals(fleet.summary())
    with pytest.raises(ac.AnticipError, match="no unit 'D'"):
        ac.replay(model, logs(), ages=AGES[:3])


def test_units_with_the_same_stamps_are_over_time():
    frame = pd.concat({unit: logs()["A"].set_index("time") for unit in "AB"}, names=["unit"])
    fleet = ac.replay(drive(), frame.to_xarray(), ages=AGES)
    assert fleet.beliefs["bearing"].dims == ("unit", "time", "state")
    assert fleet.signals["T"].equals(frame.to_xarray()["T"])


def test_plots_name_the_worst_units():
    fleet = ac.forecast(drive(), TIMES, ages={f"u{age}": age for age in range(0, 2000, 100)})
    figure = ac.plot(fleet, nodes="bearing")
    lines = {each.name: each.data_source.data["p"] for each in figure.renderers if each.name}
    assert list(lines)[:2] == ["median, and 5 to 95%", "u1900"]
    np.testing.assert_allclose(lines["u1900"], np.sort(fleet.unit("u1900").of("bearing")[:, 1]))
    assert len(ac.plot(ac.replay(drive(), logs(), ages=AGES), units="B").children) == 3


def test_a_cluster_of_two_workers_gives_the_same(tmp_path):
    distributed = pytest.importorskip("distributed")
    model = drive()
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            local_directory=str(tmp_path),
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        there = ac.forecast(model, TIMES, SEEN, ages=AGES, client=client)
        replayed = ac.replay(model, mixed(), unit="serial", ages=AGES, client=client)
        with pytest.raises(ac.ImpossibleEvidence, match="Unit 'A'"):
            ac.forecast(model, TIMES, [(0, {"bearing": "failed"})], ages=AGES, client=client)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    np.testing.assert_allclose(there.values, ac.forecast(model, TIMES, SEEN, ages=AGES).values)
    here = ac.replay(model, mixed(), unit="serial", ages=AGES)
    np.testing.assert_allclose(replayed.beliefs.values, here.beliefs.values, atol=1e-12)
    assert replayed.verdicts.identical(here.verdicts)
    for sample in range(45):
        assert replayed.unit("B").evidence_at(sample) == here.unit("B").evidence_at(sample)


def test_no_unit_loses_or_shares_its_own_events():
    model, ages = drive(), {101: 50, 102: 50}
    with pytest.raises(ac.EvidenceError, match="are units"):
        ac.forecast(model, TIMES, ages=ages, replacements={101: "bearing"})
    looks = [(time, {"bearing": model.nodes["bearing"].healthy}) for time in (9, 1)]
    with pytest.raises(ac.AnticipError, match="two spellings"):
        ac.forecast(model, TIMES, {101: looks[:1], "101": looks[1:]}, ages=ages)
    rows = pd.DataFrame({"time": time} | seen for time, seen in looks).assign(unit=[101, "101"])
    found, expected = (ac.forecast(model, TIMES, x, ages=ages) for x in (rows, {101: looks}))
    np.testing.assert_allclose(found.values, expected.values)
