"""Errors, limits, and what the formula editor is built on."""

import random
import subprocess
import sys
import time

import numpy as np
import pytest

from anticip import monitor
from anticip.errors import AnticipError
from anticip.monitors.editing import TEMPLATES, thresholds, vocabulary
from anticip.monitors.explaining import explain
from anticip.monitors.functions import FUNCTIONS
from anticip.monitors.program import Program
from anticip.monitors.syntax import FormulaError, Probability
from anticip.monitors.words import in_words

SIGNALS = {
    "t": [0, 1, 2, 3, 4, 5],
    "T": [70, 90, 70, 70, np.nan, 70],
    "x": [1, 1, 0, 1, 1, 1],
    "command": [0, 1, 0, 0, 0, 1],
    "mode": ["idle", "idle", "cruise", "cruise", "cruise", "idle"],
    "flow rate": [1, 2, 3, 4, 5, 6],
}
CALLS = [
    f"{function.name}({', '.join('x' if kind else '2s' for _, kind in function.takes)})"
    for function in FUNCTIONS
]


@pytest.mark.parametrize(
    ("formula", "marked", "said"),
    [
        ("O[0,3s] comand", "comand", "Did you mean 'command'"),
        ("flow_rat > 1", "flow_rat", "`flow rate`"),
        ("flow rate > 1", "rate", "backticks"),
        ("mode == cruise", "cruise", 'write "cruise"'),
        ("persist(x, 3s)", "persist", "'persists'"),
        ("persists(x)", "persists(x)", "persists(condition, d)"),
        ("persists(x, T)", "T", "a length"),
        ("T > 21.0V", "V", "without their unit"),
        ("T > 21,5", ",", "with a point"),
        ("O[5,30s] x", "5,30s", "one bound has a unit"),
        ("O[5,3] x", "5,3", "ends before"),
        ("O[0,1.5] x", "1.5", "counts samples"),
        ("O[0:3] x", ":", "[0,30s]"),
        ("G x", "x", "needs an interval"),
        ("x U T > 1", "U", "until"),
        ("(T > 1", "", "')'"),
        ("x && T + 1", "T + 1", "a condition is needed"),
        ('T + "a" > 1', '"a"', "text can only"),
        ("P(pump) > 0.5", ")", "P(node = state)"),
        ("P(pump = worn) > 0.5", "P(pump = worn)", "needs a model"),
        ("latest(eventually x)", "eventually x", "without limit"),
        ("latest(F[0,1] F[0,1s] x)", "F[0,1] F[0,1s] x", "one kind of bound"),
        ("x &&\n  O[0,1e30s] x", "1e30s", "line 2, column 7"),
    ],
)
def test_an_error_marks_its_place(formula, marked, said):
    with pytest.raises(FormulaError) as caught:
        monitor({"alarm": formula}, SIGNALS)
    error = caught.value
    assert (error.name, formula[error.start : error.end]) == ("alarm", marked)
    assert said in str(error)


def test_formulas_use_each_other_in_any_order_but_not_in_a_circle():
    found = monitor({"x": "x && warm", "warm": "smooth > 75", "smooth": "mean(T, 1)"}, SIGNALS)
    assert found.smooth.values.tolist() == [70, 80, 80, 70, 70, 70]
    assert found.x.values.tolist() == [0, 1, 0, 0, 0, 0]
    with pytest.raises(FormulaError, match="use each other"):
        Program({"a": "!b", "b": "c", "c": "a"})
    with pytest.raises(FormulaError, match="hides the signal"):
        Program({"volts": "volts < 21", "high": "volts > 26"})


def test_a_formula_that_must_be_a_condition_is_made_one_or_refused():
    program = Program({"on": "x", "level": "x + 1"}, feeding=["on"])
    assert program.terms[program.roots["on"]].kind == "truth"
    with pytest.raises(FormulaError, match="a condition is needed"):
        Program({"level": "x + 1"}, feeding=["level"])
    with pytest.raises(AnticipError, match="'idle' is not a number"):
        monitor("mode", SIGNALS)


def test_limits_refuse_quickly_and_sharing_does_not_expand():
    start = time.process_time()
    for text in ["!" * 5000 + "x", "x+" * 5000 + "x", "(" * 20_000, "x" * 60_000, "1e999 > x"]:
        with pytest.raises(FormulaError):
            Program(text)
    doubling = {f"f{n}": f"f{n - 1} && O[0,1] f{n - 1}" for n in range(1, 1200)} | {"f0": "x"}
    assert monitor(doubling, SIGNALS).f1199[0] == 1
    assert explain(doubling, SIGNALS, "f1199", 0).value is True
    for wrap in ("rises(", "persists(x && "):
        deep = wrap * 49 + "x" + (")" if wrap == "rises(" else ", 1)") * 49
        assert in_words(deep)
    deepest = "occurs(" * 99 + "x" + ", 1, 3)" * 99
    assert monitor(deepest, SIGNALS).verdict.size == 6
    assert in_words(deepest)
    assert time.process_time() - start < 5


@pytest.mark.filterwarnings("ignore::anticip.errors.AnticipWarning")
def test_mutated_formulas_give_a_result_or_an_error():
    rng = random.Random(0)
    seeds = [
        *CALLS,
        *(each.formula for each in TEMPLATES),
        "x S[1s,2s] G[1,2] !command -> -T % 2 < 1",
    ]
    pieces = [
        *"()[],!-^`\"'.=<0 9#é\n",
        "1e99",
        "inf",
        "s",
        "P(",
        "true",
        "time",
        '"a"',
        " U[0,0] ",
    ]
    for _ in range(1500):
        text = rng.choice(seeds)
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text) + 1)
            text = (
                text[:at]
                + rng.choice(["", *pieces, rng.choice(seeds)])
                + text[at + rng.randrange(3) :]
            )
            text = text.replace("x", rng.choice(["x", "x", "1", "true", rng.choice(seeds)]), 1)
        try:
            in_words(text)
            thresholds(text)
            repr(explain(text, SIGNALS, "verdict", 3))
        except AnticipError:
            continue


def test_parsing_loads_neither_pandas_nor_xarray():
    script = (
        "import sys, anticip.monitors.words, anticip.monitors.editing, anticip.monitors.evaluator;"
        "assert not {'pandas', 'xarray'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_templates_and_completions_are_valid():
    assert len({each.pattern for each in TEMPLATES}) == 6
    for text in [*CALLS, *(each.formula for each in TEMPLATES)]:
        assert monitor(text, SIGNALS).verdict.size == 6
        assert "{" not in in_words(text)
    offered = vocabulary(["flow rate", "time", "a`b"], ["hot"], [("main pump", "1")])
    program = Program(" && ".join(f"{each.insert} > 0" for each in offered[:5]))
    term = Probability("main pump", "1")
    assert list(program.inputs) == ["flow rate", "time", "a`b", "hot", term]


@pytest.mark.parametrize(
    ("formula", "reading"),
    [
        ("persists(U_batt < 21, 60s)", "For the whole of the last 1 min, U_batt is below 21."),
        (
            "O[0,3] hot && !idle",
            "(At some sample from 3 samples ago to now, hot holds) and idle does not hold.",
        ),
        ("P(pump = worn) >= 0.9", "The probability that pump is worn is at least 0.9."),
        ("a - (b - c) > 1", "a minus (b minus c) is above 1."),
        (
            "a -> G[2s,5s] b",
            "If a holds, then (at every sample between 2 s and 5 s from now, b holds).",
        ),
    ],
)
def test_reading_in_words(formula, reading):
    assert in_words(formula) == reading


def test_moving_a_threshold_rewrites_only_its_number():
    text = "(-2.5) < mean(T, 30s) <= 80 && between(`flow rate`,1,  5) && time > 3s # 80"
    found = thresholds(text)
    assert [each[:4] for each in found] == [
        ("mean(T, 30s)", ("T",), ">", -2.5),
        ("mean(T, 30s)", ("T",), "<=", 80),
        ("`flow rate`", ("flow rate",), ">", 1),
        ("`flow rate`", ("flow rate",), "<", 5),
    ]
    assert found[0].moved(0.1 + 0.2) == text.replace("-2.5", "0.3")
    assert thresholds(found[1].moved(-1e-7))[1].value == -1e-7


@pytest.mark.parametrize(
    ("formula", "sample", "value", "deciding"),
    [
        ("x && O[0,2s] hot", 3, True, ("alarm", "x && O[0,2s] hot", 3)),
        ("!x || O[0,2s] hot", 3, True, ("hot", "T > 80", 1)),
        ("!hot && x > 0", 2, False, ("alarm", "x > 0", 2)),
        ("x > 0 since hot", 3, False, ("alarm", "x > 0", 2)),
        ("persists(x > 0, 2s)", 3, False, ("alarm", "x > 0", 2)),
        ("G[0,2] !hot", 3, None, ("hot", "T", 4)),
        ("latest(F[0,2s] hot)", 2, True, ("hot", "T > 80", 1)),
    ],
)
def test_an_explanation_finds_the_part_that_decided(formula, sample, value, deciding):
    formulas = {"alarm": formula, "hot": "T > 80"}
    reason = explain(formulas, SIGNALS, "alarm", sample)
    part = reason.deciding
    assert (reason.value, (part.formula, part.text, part.sample)) == (value, deciding)
    assert formulas[part.formula][slice(*part.span)] == part.text


def test_an_explanation_shows_values_and_says_when_time_decided():
    assert "mode is cruise at 2" in repr(explain('mode == "idle"', SIGNALS, "verdict", 2))
    assert "too little time" in explain("persists(x, 3s)", SIGNALS, "verdict", 1).note
    assert "end before" in explain("F[0,3s] !x", SIGNALS, "verdict", 4).note


def test_half_of_a_character_is_refused_since_no_file_could_hold_it():
    with pytest.raises(FormulaError, match="column 7: this is half of a character") as caught:
        Program({"f": "a > `b\ud800`"})
    assert str(caught.value).isascii()
