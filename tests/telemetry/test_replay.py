import numpy as np
import pandas as pd
import pytest

import anticip as ac

FAILED = 0.1 * 0.901 / (0.1 * 0.901 + 0.9 * 0.01)


def rig(formula="x > 1", **keywords):
    model = ac.Model("rig", time_unit="hour")
    model.add("pump", role="fault", **(keywords or {"table": [0.9, 0.1]}))
    model.add("alarm", ["pass", "fail"], noisy_or={"pump": 0.9}, leak=0.01)
    model.add_monitor("symptom", formula)
    model.add_monitor("broken", "P(pump = failed) > 0.5")
    model.bind("alarm", "symptom")
    return model


def test_what_a_replay_holds():
    frame = pd.DataFrame({"t": [5, 6, 7, 9], "x": [0, 2, np.nan, 2], "mode": list("abba")})
    model = rig('x > 1 && mode != "c"')
    replay = ac.replay(model, frame)
    model.remove_monitor("broken")
    frame.loc[0, "x"] = 7
    failed = replay.beliefs["pump"].sel(state="failed")
    assert failed.sel(time=[6, 7]).values == pytest.approx([FAILED, 0.1])
    assert [replay.evidence_at(i) for i in (0, 2, -1)] == [{"alarm": "pass"}, {}, {"alarm": "fail"}]
    assert replay.verdicts_at(1) == {"symptom": 1, "broken": 1}
    assert (replay.signals.x[0], replay.signals.mode.values.tolist()) == (0, list("abba"))
    assert replay.events().values.tolist() == [
        [name, t, t, at, 1] for t, at in [(6, 1), (9, 3)] for name in ("symptom", "broken")
    ]
    assert replay.explain("broken", 1).because[0].value == pytest.approx(FAILED)
    assert replay.explain(("alarm", "fail"), 2).deciding.text == "x"
    assert replay.beliefs.to_xarray().log_evidence.dims == ("time",)
    assert "broken" in repr(replay)
    assert "broken" in replay._repr_html_()
    with pytest.raises(ac.AnticipError, match="from 0 to 3"):
        replay.beliefs_at(4)


def test_impossible_samples_are_marked_counted_and_explained():
    model = rig()
    model.add("twin", ["pass", "fail"], parents=["alarm"], gate="or")
    model.bind("twin", {"fail": "y > 1", "pass": "y < 3"})
    replay = ac.replay(model, {"x": [0, 2, 2, 2], "y": [0, 0, 2, 5]})
    assert replay.impossible.values.tolist() == [False, True, True, False]
    assert np.isnan(replay.verdicts.broken).values.tolist() == [False, True, True, False]
    assert replay.beliefs["pump"].attrs["impossible_samples"] == 2
    assert "2 of them with impossible evidence" in repr(replay)
    assert replay.conflict_at(0) is None
    assert replay.conflict_at(1).conflict == {"alarm": "fail", "twin": "pass"}
    assert "are true together" in str(replay.conflict_at(2))


def test_evidence_overrides_a_binding_and_a_stream_can_change_it():
    replay = ac.replay(rig(), {"x": [0, 2]}, evidence={"alarm": [2, 6]})
    wanted = ac.infer(rig(), {"alarm": [2, 6]})
    np.testing.assert_allclose(replay.beliefs.values, [wanted.values] * 2)
    assert replay.beliefs.log_evidence == pytest.approx(wanted.log_evidence)
    stream = ac.ReplayStream(rig())
    for evidence in ({"alarm": "pass"}, {"alarm": None}, {}):
        stream.override(evidence)
        stream.push({"x": 2})
    found = [stream.result().evidence_at(i) for i in range(3)]
    assert found == [{"alarm": "pass"}, {}, {"alarm": "fail"}]


def test_each_run_ages_from_now_in_the_models_unit():
    model = rig(dynamics=ac.Lifetime(ac.Weibull(2, 10), age=1))
    model.now = 2
    frame = pd.DataFrame({"run": list("aabb"), "time": [50, 3650, 0, 7200], "x": np.nan})
    replay = ac.replay(model, frame, run="run")
    assert [replay.model_time(i) for i in range(4)] == [2, 3, 2, 4]
    survival = np.exp(-((np.array([3, 4, 3, 5]) / 10) ** 2))
    np.testing.assert_allclose(replay.beliefs["pump"].sel(state="ok"), survival)
    assert replay.beliefs["alarm"].run.values.tolist() == list("aabb")
    again = ac.monitor({"old": "persists(P(pump = ok) < 0.95, 2h)"}, replay.beliefs)
    assert again.old.values.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("ageing", [{}, {"dynamics": ac.Lifetime(ac.Exponential(0.1), age=1)}])
def test_an_approximate_replay_says_so(ageing):
    signals = {"time": [0, 3600, 7200], "x": [2, np.nan, 0]}
    exact, rough = (ac.replay(rig(**ageing), signals, method=m) for m in ("auto", "approximate"))
    assert (exact.exact, rough.exact, rough.beliefs_at(0).exact) == (True, False, False)
    assert "Approximate" in repr(rough)
    assert rough.verdicts.attrs["approximate"] == rough.beliefs["pump"].attrs["approximate"] == 1
    off = abs(rough.beliefs.values - exact.beliefs.values)
    assert (off <= 5 * rough.beliefs.error + 1e-9).all()


def test_a_second_replay_sees_the_edits_since_the_first():
    for model in (rig(), rig(dynamics=ac.Lifetime(ac.Exponential(0.1), age=1))):
        ac.replay(model, {"x": [2]}, period=1)
        model.update("alarm", leak=0.3)
        replay = ac.replay(model, {"x": [2]}, period=1)
        wanted = ac.infer(model.copy(), {"alarm": "fail"}).values
        np.testing.assert_allclose(replay.beliefs.values, [wanted])


def test_live_samples_equal_the_table_and_a_refused_one_changes_nothing():
    frame = pd.DataFrame({"time": [0, 0.5, 1, 4], "x": [2, 2, 0, 2], "mode": list("abba")})
    model = rig('F[0,1s] (x > 1 && mode == "b")')
    whole = ac.replay(model, frame)
    rows = [{**row, "time": row["time"] or 0} for row in frame.to_dict("records")]
    live = ac.replay(model, iter(rows))
    assert live.verdicts.identical(whole.verdicts)
    assert live.signals.identical(whole.signals)
    stream = ac.ReplayStream(model, keep=False)
    for at, row in enumerate(rows):
        np.testing.assert_array_equal(stream.push(row).beliefs.values[0], whole.beliefs.values[at])
        with pytest.raises(ac.AnticipError, match="backwards"):
            stream.push({"time": -1, "x": 2})
    with pytest.raises(ac.AnticipError, match="keep=True"):
        stream.result()


def test_no_samples():
    for signals in ([], {"time": [], "x": []}):
        replay = ac.replay(rig(dynamics=ac.Lifetime(ac.Exponential(1))), signals)
        assert replay.beliefs["alarm"].shape == (0, 2)
        assert replay.events().empty
        assert "0 samples" in repr(replay)


def test_monitors_along_a_forecast():
    model = rig(dynamics=ac.Lifetime(ac.Exponential(np.log(2) / 10.5)))
    model.add_monitor("lasting", "persists(broken, 2h)")
    model.add_monitor("soon", "F[0,180min] broken")
    verdicts = ac.monitor(model, ac.forecast(model, np.arange(20)))
    assert verdicts.attrs == {"left_out": ["symptom"], "time_unit": "hour"}
    assert {name: int(each.idxmax()) for name, each in verdicts.items()} == {
        "broken": 11,
        "lasting": 13,
        "soon": 8,
    }
    clamped = ac.forecast(model, np.arange(20), [(5, {"pump": "ok"})])
    assert ac.monitor("P(pump = failed) > 0.5", clamped).verdict.idxmax() == 16
    assert list(ac.monitor(model, {"x": [0]})) == ["symptom"]


def by_cycles():
    model = rig(dynamics=ac.Lifetime(ac.Exponential(0.1)))
    model.describe(time_unit="cycle")
    return model


def test_a_forecast_in_other_units_counts_samples():
    beliefs = ac.forecast(by_cycles(), [0, 1e12, 2e12])
    assert ac.monitor("H[0,1] P(pump = ok) < 0.5", beliefs).verdict.values.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ac.replay(ac.examples.load("car"), {"x": [1]}), "add_monitor"),
        (lambda: ac.replay("rig.json", {"x": [1]}), "takes a Model"),
        (lambda: ac.replay(rig(), 3), "must be a DataFrame"),
        (lambda: ac.replay(rig(), {"y": [1]}), "Formula 'symptom', column 1.*no signal"),
        (lambda: ac.replay(rig(), {"x": [1]}, evidence={"alarm": "fial"}), "mean 'fail'"),
        (lambda: ac.replay(rig(), {"x": [1]}, evidence=["alarm"]), "must be a dict"),
        (lambda: ac.replay(rig(), {"x": [1]}, peroid=1), "mean 'period'"),
        (lambda: ac.replay(rig(), [{"x": 1}], run="x"), "do not take 'run='"),
        (lambda: ac.replay(by_cycles(), {"x": [1]}, period=1), r"'cycle'.*still\(model\)"),
        (lambda: ac.replay(rig(dynamics=ac.Lifetime(ac.Exponential(1))), {"x": [1]}), "period="),
        (lambda: ac.replay(rig(dynamics=ac.Lifetime(ac.Exponential(1))), [{"x": 1}]), "period="),
        (lambda: ac.monitor("x > 1", ac.forecast(rig(), [0])), "'x' is a signal"),
        (lambda: ac.monitor("P(pmp = ok) > 0", ac.forecast(rig(), [0])), "mean 'pump'"),
        (lambda: ac.monitor(rig(), ac.infer(rig())), "no times"),
        (lambda: ac.monitor("O[1s] true", ac.forecast(by_cycles(), [0])), "count samples"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(ac.AnticipError, match=message):
        call()


def test_public_logs_replay_as_they_are(corpus):
    logs = {
        "skab-*": ("`Volume Flow RateRMS`", 31, ";", None),
        "alfa-*": ("field.twist.linear.z", -2, ",", None),
        "nasa_battery-*": ("voltage_V", 3, ",", "discharge"),
    }
    seen = set()
    for pattern, (signal, limit, separator, run) in logs.items():
        for path in corpus.glob(f"telemetry/{pattern}"):
            values = pd.read_csv(path, sep=separator)[signal.strip("`")]
            replay = ac.replay(rig(f"{signal} < {limit}"), path, run=run)
            wanted = np.select([values < limit, values >= limit], [FAILED, 0.1 / 9.1], 0.1)
            np.testing.assert_allclose(replay.beliefs.of("pump")[:, 1], wanted)
            seen.add(path)
    assert seen == set(corpus.glob("telemetry/*"))
