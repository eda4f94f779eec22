"""Verdicts against the definitions, against reelay, and across splits into chunks."""

import itertools
import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import reelay
from logic_oracles import random_formula, random_trace, text, verdicts

from anticip import monitor
from anticip.errors import AnticipError
from anticip.monitors.program import Program
from anticip.monitors.stream import MonitorStream
from anticip.monitors.syntax import Probability

CONDITIONED = [
    *(
        f"{name}(y, {d})"
        for name in ("mean", "std", "min", "max", "baseline")
        for d in (0, 4, "1.1s")
    ),
    *("integral(y)", "rate(y)", "prev(y)", "hold(y)", "hold(y, F[0,2] a)", "time", "sample"),
    *("occurs(a, 1, 2s)", "hysteresis(a, b)", "changed(x)", "mean(F[0,1s] a, 1s)", "exp(y) ^ 0.3"),
]


def streamed(formulas, frame, rng):
    """Through chunks of random lengths, with a copy led astray before each."""
    stream, parts, at = MonitorStream(formulas), [], 0
    while at < len(frame):
        size = rng.choice([0, 1, 1, 2, 5, 17])
        chunk = {name: frame[name].to_numpy()[at : at + size] for name in frame}
        if rng.random() < 0.3:
            stream.copy().push({k: v if k == "time" else 1 - v for k, v in chunk.items()})
        parts.append(stream.push({k: v[0] for k, v in chunk.items()} if size == 1 else chunk))
        at += size
    parts.append(stream.pending())
    for name in formulas:
        np.testing.assert_array_equal(np.concatenate([p[name].time for p in parts]), frame.time)
    return {name: np.concatenate([part[name].values for part in parts]) for name in formulas}


@pytest.mark.parametrize("seed", range(24))
def test_random_formulas_match_the_definitions_in_any_chunks(seed):
    rng = random.Random(seed)
    tenths, frame = random_trace(rng, rng.choice([1, 5, 60, 60]), missing=rng.choice([0, 0.1]))
    trees = {f"f{n}": random_formula(rng, 3, units="mixed") for n in range(30)}
    formulas = {name: text(tree) for name, tree in trees.items()}
    whole, split = monitor(formulas, frame), streamed(formulas, frame, rng)
    for name, tree in trees.items():
        wanted = verdicts(tree, tenths, frame)
        np.testing.assert_array_equal(whole[name], wanted, formulas[name])
        np.testing.assert_array_equal(split[name], wanted, formulas[name])


def reelay_text(tree):
    op, *rest = tree
    if op in "abx":
        return "{x}" if rest else f"{{{op}}}"
    window, *args = rest
    p, q = (f"({reelay_text(arg)})" for arg in (args[0], args[-1]))
    span = window and f"[{window[0]}:{window[1]}]"
    forms = {"!": f"not {p}", "&&": f"{p} and {q}", "||": f"{p} or {q}", "->": f"{p} implies {q}"}
    forms |= {"<->": f"({p} implies {q}) and ({q} implies {p})", "S": f"{p} since{span} {q}"}
    forms |= {"O": f"once{span} {p}", "H": f"historically{span} {p}"}
    return forms.get(op) or f"not ((not {p}) since{span} (not {q}))"


def test_past_formulas_match_reelay():
    rng = random.Random(1)
    _, frame = random_trace(rng, 150, missing=0)
    frame["x"] = 2.0 * (frame.x > 1)
    samples = (frame[["a", "b", "x"]] > 0).to_dict("records")
    trees = [random_formula(rng, 3, "HOST", units=False, unbounded=False) for _ in range(150)]
    # To reelay, an upper bound of 0 means none.
    trees = [tree for tree in trees if ":0]" not in reelay_text(tree)]
    pattern = r"x [<>=!]+ 1"
    found = monitor(
        {
            f"f{n}": pd.Series(text(t)).str.replace(pattern, "x > 1", regex=True)[0]
            for n, t in enumerate(trees)
        },
        frame,
    )
    assert len(trees) > 100
    for n, tree in enumerate(trees):
        other = reelay.discrete_timed_monitor(pattern=reelay_text(tree), condense=False)
        assert found[f"f{n}"].values.tolist() == [other.update(s)["value"] for s in samples], text(
            tree
        )


@pytest.mark.parametrize("seed", range(6))
def test_conditioning_is_the_same_to_the_bit_in_any_chunks(seed):
    rng = random.Random(seed)
    _, frame = random_trace(rng, 120)
    frame["y"] = frame.x * [rng.choice([rng.gauss(0, 1)] * 30 + [9.9e37]) for _ in frame.x]
    formulas = {formula: formula for formula in CONDITIONED if formula != "time"} | {
        "clock": "time"
    }
    whole, split = monitor(formulas, frame), streamed(formulas, frame, rng)
    for name in formulas:
        np.testing.assert_array_equal(split[name], whole[name], name)


@pytest.mark.parametrize("seed", range(4))
def test_conditioning_matches_plain_loops(seed):
    rng = random.Random(seed)
    tenths, frame = random_trace(rng, 150)
    frame["y"] = frame.x * 0 + [
        rng.choice([1e6 + rng.gauss(0, 0.01)] * 40 + [9.9e37]) for _ in frame.x
    ]
    t, y = np.array(tenths), frame.y.to_numpy()
    statistics = {
        "mean": np.mean,
        "min": np.min,
        "max": np.max,
        "std": lambda v: np.std(v, ddof=1) if len(v) > 1 else np.nan,
    }
    for (name, statistic), (d, at) in itertools.product(
        statistics.items(), [("1.2s", t), ("12", np.arange(150))]
    ):
        windows = [
            y[: i + 1][(at[i] - at[: i + 1] <= 12) & ~np.isnan(y[: i + 1])] for i in range(150)
        ]
        wanted = [statistic(values) if len(values) else np.nan for values in windows]
        np.testing.assert_allclose(monitor(f"{name}(y, {d})", frame).verdict, wanted, rtol=1e-9)
    x, seconds = frame.x.to_numpy(), (t - t[0]) / 10
    found = monitor(
        {"area": "integral(x)", "base": "baseline(x, 4s)", "slope": "rate(x)", "held": "hold(x)"},
        frame,
    )
    known = ~np.isnan(x)
    areas = [
        np.trapezoid(x[: i + 1][known[: i + 1]], seconds[: i + 1][known[: i + 1]])
        for i in range(150)
    ]
    np.testing.assert_allclose(found.area, np.where(known, areas, np.nan), atol=1e-4)
    np.testing.assert_allclose(found.base[seconds > 4], np.nanmean(x[seconds <= 4]))
    assert found.base[seconds < 4].isnull().all()
    slopes = np.diff(x) / np.where(np.diff(t), np.diff(seconds), np.nan)
    np.testing.assert_allclose(found.slope, [np.nan, *slopes], rtol=1e-5)
    np.testing.assert_array_equal(found.held, frame.x.ffill())


def test_the_mean_of_a_steady_signal_is_that_value():
    frame = pd.DataFrame({"x": [7.3, 1e9, *[0.1] * 40_000]})
    found = monitor({"same": "mean(x, 6) == 0.1 && std(x, 6) == 0"}, frame)
    assert found.same[8:].all()


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        ("above(x, 2)", "00101100"),
        ("below(x, 1)", "10010001"),
        ("between(x, 0, 4)", "01100010"),
        ("persists(x < 9, 2s)", "00111100"),
        ("persists(x > 2, 1)", "00000100"),
        ('when(mode == "Hover", x > 2)', "00001100"),
        ("blocked(x > 2, changed(mode), 1s)", "00100100"),
        ("occurs(x > 0, 1, 3s)", "00001000"),
        ("expects(x == 0, x > 3, 1s)", "0111111?"),
        ("expects_before(x > 3, x == 0, 1s)", "11111011"),
        ("expects_during(x > 2, x > 0, 1s)", "11011111"),
        ("hysteresis(x > 3, x < 1)", "00001110"),
        ("hold(x, rises(x > 2)) == 3", "??110000"),
        ("always x < 9", "????????"),
        ("x < 5 until x == 5", "111111??"),
        ("not x > 2 and time >= 1min / 20", "00010011"),
        ("-x ^ 2 + 1 == -3 or 7 % 4 == x", "00100010"),
        ("false -> false -> false", "11111111"),
    ],
)
def test_patterns_and_words(formula, wanted):
    frame = {
        "t": [0, 1, 2, 3, 4, 5, 20, 21],
        "x": [0, 1, 3, 0, 4, 5, 2, 0],
        "mode": ["climb"] * 3 + ["hover"] * 5,
    }
    found = monitor(formula, frame).verdict.values
    assert "".join("?" if np.isnan(v) else str(int(v)) for v in found) == wanted


@pytest.mark.parametrize("units", [False, True])
def test_latest_gives_the_verdict_of_a_horizon_ago_without_looking_ahead(units):
    rng = random.Random(3)
    tenths, frame = random_trace(rng, 70)
    at = np.array(tenths if units else range(70))
    trees = {f"f{n}": random_formula(rng, 3, units=units, unbounded=False) for n in range(60)}
    program = Program({name: text(tree) for name, tree in trees.items()})
    formulas = {name: f"latest({text(tree)})" for name, tree in trees.items()}
    split = streamed(formulas, frame, rng)
    for name, tree in trees.items():
        horizon = program.needs(name).horizon
        due = np.searchsorted(at, at - horizon.samples - round(horizon.seconds * 10), "right") - 1
        due = np.minimum(due, np.arange(70))
        wanted = np.where(due >= 0, verdicts(tree, tenths, frame)[due], np.nan)
        np.testing.assert_array_equal(split[name], wanted, formulas[name])
    live = MonitorStream(formulas)
    for sample in frame.head(20).to_dict("records"):
        assert {len(each.values) for each in live.push(sample).values()} == {1}


def test_probabilities_are_columns_that_the_caller_supplies():
    formulas = {"likely": "P(`main pump` = worn) > 0.5", "soon": "F[0,2s] G[0,1s] likely && T > 1"}
    needs = Program(formulas).needs("soon")
    key = Probability("main pump", "worn")
    assert needs[:3] == (("T",), (key,), ("likely",))
    assert needs.horizon.seconds == 3
    assert monitor(
        formulas, {"t": [0, 1], "T": [0, 0], key: [0.2, 0.7]}
    ).likely.values.tolist() == [0, 1]


def test_a_stream_survives_a_bad_sample_and_takes_partial_ones():
    stream = MonitorStream({"hot": "O[0,2s] T > 80"})
    assert stream.push({"T": 90}, time=0)["hot"].values.tolist() == [1]
    for sample, time in [({"T": 0}, -1), ({"T": "hot"}, 1), ({"T": [1, 2]}, 1)]:
        with pytest.raises(AnticipError):
            stream.push(sample, time)
    assert stream.push({}, time=1.5)["hot"].values.tolist() == [1]
    assert np.isnan(stream.push({"T": 0}, time=2.5)["hot"].values).all()


def test_a_streams_memory_is_bounded_by_its_windows():
    stream = MonitorStream(
        {f"f{n}": f for n, f in enumerate([*CONDITIONED, "a S[2s,9s] F[1s,5s] b", "once a"])}
    )
    rng, sizes = np.random.default_rng(0), []
    tracemalloc.start()
    for start in range(0, 40_000, 1000):
        chunk = {name: rng.integers(0, 2, 1000) for name in "abxy"}
        stream.push(chunk, time=np.arange(start, start + 1000) / 10)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(sizes[25:]) < max(sizes[:10]) + 100_000
