import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import anticip as ac

#        0         1         2         3
#        0123456789012345678901234567890123456789
TRUTH = "0000011111100000000011110000000111000000"
HOT = "0010000111111000000000000100001111000010"


def heater():
    """The belief is 0.9 while it is hot, and 0.1 otherwise."""
    model = ac.Model("heater")
    model.add("relay", ["ok", "stuck"], role="fault", table=[0.5, 0.5])
    model.add("heat", ["no", "yes"], parents=["relay"], role="test", table=[[0.9, 0.1], [0.1, 0.9]])
    model.add_monitor("hot", "O[0,0s] T2 > 50")
    model.bind("heat", "hot")
    return model


def log(truth=TRUTH, hot=HOT):
    columns = {"time": 100 + 10 * np.arange(len(hot)), "T2": [20 + 40 * int(c) for c in hot]}
    return pd.DataFrame(columns | {"label": list(map(int, truth))})


def test_a_run_that_was_scored_by_counting_its_marks():
    found = ac.evaluate(heater(), log(), "label")
    assert found.confusion.to_numpy().tolist() == [[21, 6], [6, 7]]
    assert found.events["detected"].tolist() == [True, False, True]
    assert found.events["already on"].tolist() == [False, False, True]
    np.testing.assert_array_equal(found.events["delay"], [20, np.nan, np.nan])
    assert found.false_alarms["start"].tolist() == [20, 250, 300, 380]
    row = found.by_event.loc["relay"]
    assert row["false alarms an hour"] == pytest.approx(4 / (270 / 3600))
    assert row["at most (95%)"] == pytest.approx(9.1535 / (270 / 3600), rel=1e-4)  # Poisson's table
    np.testing.assert_allclose(found.calibration["observed"], [6 / 27, 7 / 13])
    assert found.brier == pytest.approx((12 * 0.81 + 28 * 0.01) / 40)
    assert "2 of 3 events detected" in repr(found)

    lenient = ac.evaluate(heater(), log(), "label", grace="20s")
    np.testing.assert_array_equal(lenient.events["delay"], [20, 50, np.nan])
    assert lenient.false_alarms["start"].tolist() == [20, 300, 380]
    assert not ac.evaluate(heater(), log(), "label", grace=10).events["detected"][1]


@pytest.mark.parametrize("grace", [0, 25])
def test_events_agree_with_a_walk_through_the_samples(grace):
    rng = np.random.default_rng(grace)
    runs = (np.cumsum(rng.random((12, 2, 40)) < 0.2, axis=-1) % 2).tolist()
    delays, false = [], 0
    for truth, alarm in runs:
        since = np.inf  # the time since the fault was last present
        for at, (present, on) in enumerate(zip(truth, alarm, strict=True)):
            rises = on and not (at and alarm[at - 1])
            if present and since > 0:
                delays.append("missed")
                onset = at
            since = 0 if present else since + 10
            false += rises and since >= 10 + grace
            if on and since < 10 + grace and delays[-1] == "missed":
                delays[-1] = 10 * (at - onset) if rises else "early"
    found = ac.evaluate(heater(), [log(*run) for run in runs], "label", grace=grace)
    events = found.events
    others = np.where(events["detected"], "early", "missed")
    assert events["delay"].astype(object).where(events["delay"].notna(), others).tolist() == delays
    assert len(found.false_alarms) == false


def test_every_way_of_giving_the_truth_agrees(tmp_path):
    frame, expected = log(), ac.evaluate(heater(), log(), "label").events.drop(columns="run")
    frame["state"] = np.where(frame["label"], "Stuck", "OK")
    frame["fault"] = np.where(frame["label"], "relay", "")
    frame.to_csv(tmp_path / "a.csv", sep=";", index=False)
    spans = [(150, 210), ("200s", "4min"), (410, 440)]
    for truth in ["state", "fault", {"relay": "label"}, {"relay": spans}, [{"relay": spans}]]:
        for source in (frame, tmp_path / "a.csv"):
            assert ac.evaluate(heater(), source, truth).events.drop(columns="run").equals(expected)
    frame["time"] = pd.Timestamp("2024-03-01") + pd.to_timedelta(frame["time"] - 100, "s")
    spans = [(50, 110), ("2024-03-01 00:03:20", "2024-03-01 00:04"), (310, 340)]
    found = ac.evaluate(heater(), frame, {"relay": spans})
    assert found.events.drop(columns="run").equals(expected)


def test_runs_are_kept_apart_however_they_come():
    runs = {"a": log("0011", "0001"), "b": log("1100", "1011"), "c": log("0000", "1000")}
    mixed = pd.concat(runs, names=["unit"]).reset_index("unit").sort_values("time", kind="stable")
    truths = {"a": {"relay": 120}, "b": {"relay": (100, 120)}, "c": {}}
    for found in [
        ac.evaluate(heater(), runs, "label"),
        ac.evaluate(heater(), runs, truths),
        ac.evaluate(heater(), mixed, "label", run="unit"),
        ac.evaluate(heater(), mixed, truths, run="unit"),
        ac.evaluate(heater(), mixed, "label", run="unit", resample="5s"),
    ]:
        assert found.events[["run", "delay"]].to_numpy().tolist() == [["a", 10], ["b", 0]]
        assert found.false_alarms["run"].tolist() == ["b", "c"]


def test_unlabelled_samples_and_gaps_in_the_log_are_not_credited():
    frame = log("0001110", "0110010").astype({"label": float})
    frame.loc[[1, 2, 4], "label"] = np.nan
    frame.loc[1:, "time"] += 86_400
    found = ac.evaluate(heater(), frame, "label")
    assert found.confusion.to_numpy().tolist() == [[2, 0], [1, 1]]
    assert found.by_event.iloc[0][["events", "false alarms"]].tolist() == [1, 0]
    assert found.by_event["healthy hours"].item() == pytest.approx(110 / 3600)


def test_impossible_samples_are_counted_and_raise_no_alarm():
    model = heater()
    model.update("heat", table=[[1, 0], [1, 0]])
    found = ac.evaluate(model, log(), "label", threshold=0.6)
    assert (found.impossible, found.alarms.sum()) == (13, 0)
    assert "13 samples had impossible evidence" in found._repr_html_()


def test_simulated_flights_are_isolated():
    faults = [{"MOSFET fault": 600}, {"PWM fault": 900}, {}]
    flights = [ac.examples.fly(2400, each) for each in faults]
    model = ac.examples.load("powertrain")
    found = ac.evaluate(model, flights, faults)
    assert found.by_event.loc["all", ["events", "detected"]].tolist() == [2, 2]
    belief = ac.replay(model, flights[1]).beliefs["PWM fault"].sel(state="failed")
    assert found.events["delay"][1] == belief.time[belief >= 0.5][0] - 900
    assert found.confusion.sum(axis=1)[["MOSFET fault", "PWM fault"]].tolist() == [181, 151]


def test_cases_agree_with_scikit_learn_and_a_true_model_is_calibrated():
    model = ac.Model()
    model.add("mode", ["worn", "ok", "bent"], role="fault", table=[0.3, 0.5, 0.2])
    for name, rates in {"a": [0.8, 0.1, 0.3], "b": [0.3, 0.2, 0.9], "c": [0.6, 0.1, 0.6]}.items():
        model.add(name, parents=["mode"], role="test", table=[[1 - p, p] for p in rates])
    cases = ac.sample(model, 20_000, blank=dict.fromkeys("abc", 0.2))
    beliefs = ac.infer(model, cases.drop(columns="mode"))["mode"]
    found = ac.evaluate(model, cases)
    said, order = beliefs.idxmax("state").values, ["ok", "worn", "bent"]
    expected = metrics.confusion_matrix(cases["mode"], said, labels=order)
    np.testing.assert_array_equal(found.confusion.loc[order, order], expected)
    assert (found.calibration["believed"] - found.calibration["observed"]).abs().max() < 0.04

    one = ac.evaluate(model, cases, target=("mode", "bent"), threshold=0.3)
    true, belief = cases["mode"] == "bent", beliefs.sel(state="bent").values
    assert one.brier == pytest.approx(metrics.brier_score_loss(true, belief))
    scores = metrics.precision_recall_fscore_support(true, belief >= 0.3, average="binary")[:3]
    np.testing.assert_allclose(one.by_sample.iloc[0][["precision", "recall", "F1"]], scores)
    labelled = cases.rename(columns={"mode": "found"})
    assert ac.evaluate(model, labelled, "found").confusion.equals(found.confusion)
    with pytest.raises(ac.AnticipError, match="no events"):
        _ = found.events


def test_a_simulation_has_events_in_the_models_time():
    model = ac.Model(time_unit="day")
    model.add("seal", role="fault", dynamics=ac.Lifetime(ac.Exponential(0.1)))
    model.add("drip", role="test", parents=["seal"], gate="or")
    runs = ac.simulate(model, range(10), 30)
    found = ac.evaluate(model, runs)
    failed = runs.sel(node="seal") == "failed"
    assert (
        found.events["start"].tolist() == failed.idxmax("time")[failed.any("time")].values.tolist()
    )
    assert (found.accuracy, found.time_unit, found.events["delay"].max()) == (1, "day", 0)
    assert found.by_event["healthy hours"].item() == 24 * (~failed).sum()


def test_sweeps_equal_evaluations_made_one_by_one():
    found = ac.evaluate(heater(), log(), "label")
    swept = ac.sweep(found, [0.05, 0.5, 0.95])
    assert swept.table["recall"].tolist() == [1, 7 / 13, 0]
    assert (swept.best(), swept.best("false alarms")) == (0.5, 0.95)
    for number, value, formula in [
        ("0s", 20, "O[0,20s] T2 > 50"),
        ("0s", "1min", "O[0,1min] T2 > 50"),
        (50, -5, "O[0,0s] T2 > -5"),
    ]:
        model = heater()
        model.update_monitor("hot", formula)
        expected = ac.evaluate(model, log(), "label", alarms={"relay": "hot"}).summary()
        row = ac.sweep(found, [value], monitor="hot", number=number).table.loc[value]
        assert row.to_dict() == pytest.approx(expected, nan_ok=True)
    with pytest.raises(ac.AnticipError, match="are '0', '0s' and '50'"):
        ac.sweep(found, [1], monitor="hot")


def test_a_negative_number_is_swept_with_its_sign():
    model = heater()
    model.update_monitor("hot", "T2 - 70 > -20 && T2 > 20  # 20")
    swept = ac.sweep(ac.evaluate(model, log(), "label"), [-20, 5], monitor="hot", number=-20)
    assert swept.table["recall"].tolist() == [7 / 13, 0]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "If this is telemetry, give its truth="),
        ({"truth": "lable"}, "Did you mean 'label'"),
        ({"truth": "T2"}, "row 0, column 'T2': the label '20'"),
        ({"truth": {"rellay": 150}}, "Did you mean 'relay'"),
        ({"truth": {"relay": (5, 20)}}, "no sample lies in the interval"),
        ({"truth": ["label", "label"]}, "2 truths for 1 tables"),
        ({"truth": "label", "threshold": 50}, "from 0 to 1"),
        ({"truth": "label", "alarms": {"relay": "cold"}}, "cold"),
        ({"truth": "label", "treshold": 0.5}, "treshold"),
    ],
)
def test_mistakes_are_named(keywords, message):
    with pytest.raises(ac.AnticipError, match=message):
        ac.evaluate(heater(), log(), **keywords)


def test_the_plots_show_the_figures():
    from bokeh.models import ColumnDataSource

    def columns(result, name):
        sources = ac.plot(result).select({"type": ColumnDataSource})
        return [list(source.data[name]) for source in sources if name in source.data]

    found = ac.evaluate(heater(), log(), "label")
    assert ["21", "6", "6", "7"] in columns(found, "count")
    assert [50, 200, 310] in columns(found, "left")
    assert [1, 7 / 13, 0] in columns(ac.sweep(found, [0.95, 0.05, 0.5]), "y")
    learning = ac.learn(heater(), ac.sample(heater(), 50, blank=0.3))
    assert columns(learning, "y") == [list(learning.objective)]


def two_ageing_parts():
    model = ac.Model(time_unit="hour", now=10)
    for part in "ab":
        model.add(part, role="fault", dynamics=ac.Lifetime(ac.Exponential(0.05)))
        model.add(f"sees {part}", role="test", noisy_or={part: 1})
    return model


def test_cases_that_the_model_rules_out_are_counted():
    model = two_ageing_parts()
    cases = ac.sample(model, 200)
    single = (cases["a"] == "failed") != (cases["b"] == "failed")
    found = ac.evaluate(model, cases, single_fault=True, progress=False)
    assert found.impossible == (~single).sum() > 0
    assert found.by_sample.loc["all", "hit"] == single.sum()
    run = ac.simulate(model, [0, 20, 40, 400]).isel(run=0)
    failed = (run.sel(node=["a", "b"]) == "failed").sum("node")
    assert ac.evaluate(model, run, single_fault=True).impossible == (failed != 1).sum()
    with pytest.raises(ac.ImpossibleEvidence, match="later at="):
        ac.evaluate(model, cases[single], at=0)


def test_a_fault_that_the_truth_leaves_out_keeps_its_own_column():
    model = two_ageing_parts()
    cases = ac.sample(model, 100)
    found = ac.evaluate(model, cases.rename(columns={"a": "label"}), {"a": "label"})
    assert found.by_sample["false"].sum() == 0
    assert list(ac.sweep(found, [0.2, 0.4])) == [0.2, 0.4]


@pytest.mark.parametrize("states", [["yes", "no"], ["1", "0"]])
def test_a_flag_is_never_taken_for_a_healthy_state_of_the_same_spelling(states):
    model = ac.Model()
    model.add("works", states, healthy=states[0], role="fault", table=[0.8, 0.2])
    model.add("lamp", role="test", noisy_or={"works": 1})
    cases = pd.DataFrame({"lamp": ["ok", "failed"], "anomaly": [False, True]})
    with pytest.raises(ac.EvidenceError, match="may say whether there is a fault"):
        ac.evaluate(model, cases.assign(anomaly=states[::-1]), "anomaly")
    assert ac.evaluate(model, cases.assign(anomaly=["no fault", "works"]), "anomaly").accuracy == 1
    model.add_monitor("dark", "light < 1")
    model.bind("lamp", {"failed": "dark", "ok": "!dark"})
    log = pd.DataFrame({"time": [0.0, 1, 2], "light": [2, 2, 0], "Works": [1, 1, 0]})
    assert ac.evaluate(model, log, "Works").accuracy == 1
