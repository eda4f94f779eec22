"""A D-matrix with rates as a continuous-time network, against brute-force values."""

import math

import numpy as np
import pandas as pd
import pytest

import anticip as ac
from anticip.formats.dmatrix import set_cell, write_dmatrix

MATRIX = pd.DataFrame({"T1": [1, 1], "T2": [0, 1]}, ["F1", "F2"])
RATES = {"mtbf": {"F1": 1000, "F2": 500}, "mttr": {"F1": 20, "F2": 50}}
TIMES = [50, 100, 115, 130, 200]
SEEN = [(100, {"T1": "fail", "T2": "pass"}), (130, {"T2": "fail"})]


def test_with_nothing_observed():
    beliefs = ac.forecast(ac.read_dmatrix(MATRIX, **RATES), TIMES)
    expected = [0.018077, 0.019488, 0.019552, 0.019582, 0.019607]
    assert beliefs["F1"].values[:, 1] == pytest.approx(expected, abs=6e-7)


@pytest.mark.parametrize(
    ("keywords", "first", "second", "log_evidence"),
    [
        (
            {},
            [0.035049, 0.253495, 0.128443, 0.070253, 0.021034],
            [0.167375, 0.499004, 0.638572, 0.834467, 0.250314],
            -5.479620,
        ),
        (
            {"misses": "shared"},
            [0.035023, 0.253132, 0.128275, 0.070174, 0.021032],
            [0.167313, 0.498761, 0.638406, 0.834394, 0.250298],
            -5.480105,
        ),
        (
            {"misses": "shared", "test_time": 1},
            [0.034958, 0.251439, 0.127487, 0.069808, 0.021021],
            [0.166877, 0.501525, 0.640527, 0.834724, 0.250369],
            -5.475970,
        ),
    ],
)
def test_the_reference_values(keywords, first, second, log_evidence):
    beliefs = ac.forecast(ac.read_dmatrix(MATRIX, **RATES, **keywords), TIMES, observations=SEEN)
    assert beliefs["F1"].values[:, 1] == pytest.approx(first, abs=6e-7)
    assert beliefs["F2"].values[:, 1] == pytest.approx(second, abs=6e-7)
    assert beliefs.log_evidence == pytest.approx(log_evidence, abs=6e-7)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    "keywords",
    [
        RATES,
        {"mtbf": {"F1": 1e3 / 7}, "mission_time": 0},
        {**RATES, "mission_time": 12.5, "test_time": {"T1": 0.3}, "prior": {"F2": 0.2}},
    ],
)
def test_rates_and_times_read_back(tmp_path, keywords, suffix):
    model = ac.read_dmatrix(MATRIX, **keywords)
    write_dmatrix(model, tmp_path / f"a{suffix}")
    back = ac.read_dmatrix(tmp_path / f"a{suffix}")
    assert back.now == model.now
    ours, theirs = (ac.forecast(each, TIMES, observations=SEEN).values for each in (model, back))
    np.testing.assert_allclose(theirs, ours, rtol=1e-10)


def test_other_dynamics_are_shown_as_they_stand_now():
    model = ac.read_dmatrix(MATRIX, **RATES, mission_time=15)
    model.update("F1", dynamics=ac.Lifetime(ac.Weibull(2, 30)))
    with pytest.warns(ac.AnticipWarning, match="dynamics of 'F1' are left out"):
        assert ac.to_dmatrix(model).prior["F1"] == pytest.approx(1 - math.exp(-0.25))


def test_a_cell_changes_the_rates_of_its_test():
    model = ac.read_dmatrix(MATRIX, **RATES, test_time=2)
    set_cell(model, "F1", "T2", 0.6)
    set_cell(model, "F2", "T2", None)
    expected = [[[0, 1 / 0.98], [1 / 0.02, 0]], [[0, 1 / 0.4], [1 / 0.6, 0]]]
    np.testing.assert_allclose(model.nodes["T2"].dynamics.rates * 2, expected)


@pytest.mark.parametrize(
    ("keywords", "said"),
    [({"test_time": 1, "false_alarm": 0}, "infinite rate"), ({"test_time": 0}, "above 0")],
)
def test_infinite_rates_are_refused(keywords, said):
    with pytest.raises(ac.AnticipError, match=said):
        ac.read_dmatrix(MATRIX, **RATES, **keywords)
