"""The marks and hints that wrong answers get. The right ones are in test_notebooks.py."""

import math

import numpy as np
import pandas as pd
import pytest

import anticip as ac
from anticip.course import check, progress
from anticip.course.lessons import EXERCISES


@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        ("1.1", 0.95, "other way round"),
        ("1.1", 0.0095, "Divide by P(water low)"),
        ("1.1", 3.1, "percentage"),
        ("1.1", 0.969, "opposite"),
        ("1.1", 0.03, "close"),
        ("1.1", 0.2, "too high"),
        ("1.2", "Same", "rivals"),
        ("1.2", "upp", "Did you mean 'up'?"),
        ("1.3", 0, "not ruled out"),
        ("3.1", 7 / 4, "ratio of the ratings"),
        ("3.2", "Low charge", "just as likely before"),
        ("4.1", math.exp(-1.08), "opposite"),
        ("4.2", math.exp(-2.25), "reached 10 already"),
        ("4.2", math.exp(-0.25), "treats it as new"),
        ("4.4", ["Battery", "Radiator", "Ignition"], "10.36 on average"),
        ("4.4", ["Ignition"] * 3, "once"),
        ("5.1", 0, "detour"),
        ("5.2", ["broken", "leaking"], "can leave 'leaking'"),
        ("5.2", "broken", "one more"),
        ("5.3", 0.4, "container steps too"),
        ("6.1", ["Antenna"], "takes two"),
        ("6.2", ["Amplifier", "Antenna"], "still fail the same tests"),
        ("6.3", 240 / 1500, "whole cycle"),
        ("7.2", "persists(U_batt < 20, 30s)", "cries wolf"),
        ("7.2", "persists(U_batt < 20, 60s)", "60 s after"),
        ("7.2", "G[0,40s] U_batt < 20", "future"),
        ("7.2", "time > 3000", "still above 20 V"),
        ("7.2", "false", "never fires"),
        ("7.2", "persists(U_bat < 20, 40s)", "Did you mean 'U_batt'?"),
        ("7.3", "occurs(U_batt < 20, 3, 600s)", "needs four"),
    ],
)
def test_a_usual_slip_gets_its_own_hint(exercise, answer, hint):
    feedback = check(exercise, answer)
    assert not feedback
    assert hint in feedback.message


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("1.1", np.array([0.031])),
        ("1.2", " UP "),
        ("6.2", ("power supply", "amplifier")),
        ("7.2", "H[0,50s] U_batt < 20"),
    ],
)
def test_any_right_answer_passes(exercise, answer):
    assert check(exercise, answer)


@pytest.mark.parametrize("exercise", EXERCISES)
def test_nonsense_is_marked_and_never_raises(exercise):
    car = ac.examples.load("car")
    for answer in [None, "", "<b>", math.nan, 10**400, [], [[1]], {}, np.eye(2), pd.Series(), car]:
        feedback = check(exercise, answer)
        assert feedback.mark == "not yet"
        assert "<b><" not in feedback._repr_html_().partition("Not yet.")[2]


def test_a_drawing_is_guided_step_by_step_and_left_as_it_was():
    torch = ac.Model()
    assert check("1.4", torch).mark == "unanswered"
    torch.add("battery", table=[0.9, 0.1])
    assert "no node called Bulb" in check("1.4", torch).message
    torch.add("bulb", ["blown", "ok"], table=[0.2, 0.8])
    torch.add("light", ["on", "off"])
    torch.connect("light", "bulb")
    assert "from cause to effect" in check("1.4", torch).message
    torch.disconnect("light", "bulb")
    torch.update("light", parents=["battery", "bulb"], gate="and")
    assert "0.2, not 0.02" in check("1.4", torch).message
    torch.update("bulb", table=[0.02, 0.98])
    assert "must fail for certain" in check("1.4", torch).message
    torch.update("light", gate="or")
    assert check("1.4", torch)
    assert list(torch.nodes) == ["battery", "bulb", "light"]


def test_progress_keeps_the_latest_marks():
    for exercise, answer in {"1.1": 0.031, "1.2": "down", "1.3": ..., "1.4": ...}.items():
        check(exercise, answer)
    assert list(progress(1).marks.values()) == ["passed", "not yet", "unanswered", "unanswered"]
    assert repr(progress(1)) == "1 of 4 exercises passed."


def test_an_unknown_exercise_or_lesson_is_refused():
    with pytest.raises(ac.AnticipError, match=r"Try '1\.1'"):
        check("1.9", 0)
    with pytest.raises(ac.AnticipError, match="from 1 to 8"):
        progress(9)
