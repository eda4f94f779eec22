"""`fit_lifetime`, against scipy's censored fits, closed forms and published data."""

import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import anticip as ac

FAMILIES = {"weibull": stats.weibull_min, "lognormal": stats.lognorm}
TIMES, EVENTS = [120, 340, 340, 560.5, 780, 1200], [1, 0, 0, 1, 1, 0]
CLEAN = pd.DataFrame({"time": TIMES, "event": EVENTS})
CENSORED = [1 - event for event in EVENTS]


def marked(failed, working):
    return [failed if event else working for event in EVENTS]


def saved(tmp_path, text):
    (tmp_path / "lives.csv").write_text(text)
    return tmp_path / "lives.csv"


@pytest.mark.parametrize(
    "name", ["automotive", "circuit_breaker", "defective_sample", "electronics"]
)
def test_public_data_gives_the_maximum_likelihood_weibull(corpus, name):
    expected = json.loads((corpus / "life-data/expected.json").read_text())[f"{name}.csv"]
    curve = ac.fit_lifetime(corpus / f"life-data/{name}.csv", "weibull")
    assert curve.shape == pytest.approx(expected["shape"], rel=1e-5)
    assert curve.scale == pytest.approx(expected["scale"], rel=1e-5)
    assert curve.fit.log_likelihood == pytest.approx(expected["log_likelihood"], abs=1e-4)


@pytest.mark.parametrize("kind", FAMILIES)
@pytest.mark.parametrize("seed", range(3))
def test_every_kind_of_censoring_agrees_with_scipy(kind, seed):
    rng = np.random.default_rng(seed)
    lives = FAMILIES[kind](rng.uniform(0.5, 3), scale=50).rvs((4, 20), random_state=rng)
    exact, left, right = lives[0], lives[1] * 1.5, lives[2] / 2
    interval = np.transpose([lives[3] / 1.3, lives[3] * 1.2])
    open_end = np.full(20, np.nan)
    frame = pd.DataFrame(
        {
            "lower": np.concatenate([exact, open_end, right, interval[:, 0]]),
            "upper": np.concatenate([exact, left, open_end, interval[:, 1]]),
        }
    )
    data = stats.CensoredData(exact, left=left, right=right, interval=interval)
    shape, _, scale = FAMILIES[kind].fit(data, floc=0)
    curve = ac.fit_lifetime(frame, kind)
    assert (curve.shape, curve.scale) == pytest.approx((shape, scale), rel=2e-4)
    assert list(curve.fit.counts.values()) == [20, 20, 20, 20, 0]


@pytest.mark.parametrize("kind", FAMILIES)
def test_late_entries_and_intervals_agree_with_the_plain_likelihood(kind):
    rng = np.random.default_rng(0)
    lives, entry = 40 * rng.weibull(2, 200), rng.uniform(0, 40, 200)
    lives, entry = lives[lives > entry], entry[lives > entry]
    time, seen = np.minimum(lives, entry + 15), lives < entry + 15

    def cost(logs):
        curve = FAMILIES[kind](math.exp(logs[0]), scale=math.exp(logs[1]))
        return -np.sum(np.where(seen, curve.logpdf(time), curve.logsf(time)) - curve.logsf(entry))

    best = optimize.minimize(cost, [0, 3], method="Nelder-Mead", tol=1e-8)
    steps = 1e-3 * np.eye(2)
    bend = [
        [sum(s * t * cost(best.x + s * a + t * b) for s in (1, -1) for t in (1, -1)) for a in steps]
        for b in steps
    ]
    errors = np.sqrt(np.diag(np.linalg.inv(np.array(bend) / 4e-6)))
    frame = pd.DataFrame({"age": time, "failed": seen, "entry": entry})
    fit = ac.fit_lifetime(frame, kind, confidence=0.9).fit
    expected = np.exp(best.x[:, None] + np.outer(errors, [0, -1.644854, 1.644854]))
    assert_allclose(fit.intervals.loc[["shape", "scale"]], expected, rtol=1e-4)
    assert fit.log_likelihood == pytest.approx(-best.fun)


def test_an_exponential_rate_is_failures_over_exposure():
    curve = ac.fit_lifetime(CLEAN.assign(entry=100), "exponential")
    rate = 3 / (sum(TIMES) - 600)
    assert (curve.rate, curve.shape, curve.scale) == pytest.approx((rate, 1, 1 / rate))
    bounds = rate * np.exp(np.array([0, -1, 1]) * 1.959964 / math.sqrt(3))
    assert_allclose(curve.fit.intervals.loc["rate"], bounds, rtol=1e-6)


@pytest.mark.parametrize("kind", [*FAMILIES, "exponential"])
@pytest.mark.parametrize("factor", [1e-9, 1e12])
def test_the_unit_of_time_changes_only_the_scale(kind, factor):
    one, other = (ac.fit_lifetime(CLEAN.assign(time=CLEAN.time * f), kind) for f in (1, factor))
    assert (other.shape, other.scale / factor) == pytest.approx((one.shape, one.scale), rel=1e-8)


@pytest.mark.parametrize("shape", [0.1, 500])
def test_extreme_shapes_are_found(shape):
    lives = 7 * np.random.default_rng(0).weibull(shape, 400)
    low, high = ac.fit_lifetime(pd.DataFrame({"life": lives})).fit.intervals.iloc[0, 1:]
    assert low < shape < high < 1.2 * low


def test_kaplan_meier_agrees_with_scipy():
    rng = np.random.default_rng(0)
    time, event = np.append(rng.integers(1, 20, 60), 30), np.append(rng.random(60) < 0.6, False)
    steps = stats.ecdf(stats.CensoredData.right_censored(time, ~event)).sf
    curve = ac.fit_lifetime(pd.DataFrame({"time": time, "event": event}), "Kaplan-Meier")
    assert_allclose(curve.survival(np.arange(35)), steps.evaluate(np.arange(35)))
    band = steps.confidence_interval(method="log-log")
    assert_allclose(curve.fit.intervals.lower, band.low.evaluate(curve.ages))
    assert_allclose(curve.fit.intervals.upper, band.high.evaluate(curve.ages))


def test_kaplan_meier_counts_a_part_only_after_its_entry():
    frame = pd.DataFrame(
        {"time": [2, 5, 6], "event": [1, 1, 0], "entry": [0, 0, 2], "n": [1, 1, 3]}
    )
    assert ac.fit_lifetime(frame, "kaplan_meier").values == (1 / 2, 1 / 2 * 3 / 4)


@pytest.mark.parametrize(
    ("columns", "keywords"),
    [
        ({"Censored": CENSORED}, {}),
        ({"is_censored": marked(False, True), "failed": marked("Yes", "no")}, {}),
        ({"censored": marked("F", "T")}, {}),
        ({"failed": marked("T", "F")}, {}),
        ({"failed": marked("F", "S")}, {}),
        ({"Status": marked("Failure", "still running"), "Serial": range(6)}, {}),
        ({"how it ended": marked("failed", "right-censored")}, {}),
        ({"status": EVENTS}, {"event": "status"}),
        ({"cens": CENSORED}, {"censored": "cens"}),
        ({"status": marked(2, 1)}, {"codes": {2: "failed", 1: "censored"}}),
        ({"failed": marked("x", None)}, {"codes": {"": "censored"}}),
        ({"Number failed": EVENTS, "Number suspended": CENSORED}, {}),
        ({"event": EVENTS, "days": range(6)}, {"time": "Age (hours)"}),
    ],
)
def test_other_spellings_give_the_same_curve(columns, keywords):
    frame = pd.DataFrame({"Age (hours)": TIMES, **columns})
    assert ac.fit_lifetime(frame, **keywords) == ac.fit_lifetime(CLEAN)


@pytest.mark.parametrize(
    "text",
    [
        "Pump life\n\nHours;Qty;State\n120;1;F\n340;2;S\n560,5;1;F\n780;1;F\n1 200;1;S\nTotal;6;",
        "hours,failures,suspensions\n120 h,1,\n340 h,0,2\n560.5 h,1,0\n780 h,1,0\n1200 h,0,1\n",
        "left,right,n\n120,120,1\n340,inf,2\n560.5,560.5,1\n780,780,1\n1200,*,1\n",
        "Number in State,Last Inspected,State F or S,State End Time\n"
        "1,120,F,120\n2,340,S,340\n1,,F,560.5\n1,780,F,780\n1,,S,1200\n",
    ],
)
def test_grouped_files_give_the_same_curve(tmp_path, text):
    curve, clean = ac.fit_lifetime(saved(tmp_path, text)), ac.fit_lifetime(CLEAN)
    assert_allclose(curve.fit.intervals, clean.fit.intervals, rtol=1e-7)


@pytest.mark.parametrize(
    ("text", "kind", "said"),
    [
        ("time,status\n1,1\n2,0", "weibull", "line 2, column B: .*Pass event='status' if 1"),
        ("time,censor\n1,1\n2,0", "weibull", "censored='censor' if 0"),
        ("time,event,censored\n1,1,1\n2,0,1", "weibull", "line 2: .* disagree"),
        ("time,event\n1,1\n2,2", "weibull", "line 3, column B: '2' does not say"),
        ("time,event\n1,1\n2,", "weibull", "line 3, column B: '' does not say"),
        ("time,kaput\n1,1\n2,0", "weibull", "no column says which parts failed"),
        ("hours,cycles,event\n1,1,1", "weibull", "'hours' and 'cycles' may each be the age"),
        ("start,stop,event\n0,1,1", "weibull", "pass entry='start' .* or lower='start'"),
        ("time,n,n failed\n1,9,2\n2,9,4", "weibull", "counts both parts and failures"),
        ("a,b\n1,1", "weibull", "Name it with time="),
        ("time,event\n-1,1", "weibull", "line 2, column A: '-1' is not an age"),
        ("time,event\n2024-03-01,1", "weibull", "is not an age"),
        ("time,event\n1 day,1\n5 h,1", "weibull", "line 3, column A: .* second unit"),
        ("time,event\n1,1\n500+,1", "weibull", "line 3, column A: .* mark"),
        ("time,event\n,1", "weibull", "line 2: it has no age"),
        ("time,event,entry\n5,1,6", "weibull", "line 2: the watch ends at 5, before"),
        ("time,event,entry\n5,1,5", "weibull", "line 2: the part fails as it enters"),
        ("time,event,count\n5,1,0.5", "weibull", "not a whole number"),
        ("time,event\n", "weibull", "no lives"),
        ("time,event\n1,0\n2,0", "exponential", "No part in lives.csv failed"),
        ("time,event\n0,1\n2,1\n3,1", "weibull", "line 2: a part failed at age 0"),
        ("time,event\n2,1\n2,1\n3,0", "lognormal", "all at one age"),
        ("lower,upper\n1,5\n2,6\n3,7", "weibull", "don't settle"),
        ("lower,upper\n1,5\n2,6\n3,7", "lognormal", "don't settle"),
        ("lower,upper\n1,2\n2,3", "weibull", "don't settle"),
        ("lower,upper\n,5\n,6", "weibull", "don't settle"),
        ("lower,upper\n,5\n,6", "exponential", "don't settle"),
        ("lower,upper\n,5\n,6\n8,\n9,", "lognormal", "don't settle"),
        ("lower,upper\n1,5\n6,6", "kaplan_meier", "only within an interval"),
        ("time,event,entry\n2,1,0\n5,1,3", "kaplan_meier", "watched at age 2"),
        ("time\n1\n2", "weibul", "Did you mean 'weibull'"),
    ],
)
def test_what_cannot_be_fitted_is_refused(tmp_path, text, kind, said):
    with pytest.raises(ac.AnticipError, match=said):
        ac.fit_lifetime(saved(tmp_path, text), kind)


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"time": "tine"}, "Did you mean 'time'"),
        ({"evnt": "event"}, "Did you mean 'event'"),
        ({"confidence": 95}, "between 0 and 1"),
        ({"codes": {1: "dead"}}, "not 'dead'"),
    ],
)
def test_wrong_keywords_are_refused(keywords, said):
    with pytest.raises(ac.AnticipError, match=said):
        ac.fit_lifetime(CLEAN, **keywords)


def test_ages_alone_are_failures():
    curve = ac.fit_lifetime(CLEAN[["time"]])
    assert "Every part is taken to have failed" in repr(curve.fit)
    assert ac.fit_lifetime(CLEAN.rename(columns={"event": "lot"}), all_failed=True) == curve


def test_a_fit_tells_how_it_read_the_table_and_goes_into_a_model(tmp_path):
    curve = ac.fit_lifetime(CLEAN.assign(**{"<b>": 1}))
    assert "6 parts in DataFrame: 3 failed, 3 right-censored" in repr(curve.fit)
    assert "Not used: &#x27;&lt;b&gt;" in curve._repr_html_()
    assert replace(curve, shape=2).fit is None
    model = ac.Model()
    model.add("pump", dynamics=ac.Lifetime(curve))
    ac.write(model, tmp_path / "a.json")
    assert ac.read(tmp_path / "a.json") == model


def test_a_count_that_would_overflow_is_refused(tmp_path):
    with pytest.raises(ac.FileError, match=r"line 3, column B: 1e\+308 parts is past the limit"):
        ac.fit_lifetime(saved(tmp_path, "time,count\n1,2\n3,1e308\n"))
