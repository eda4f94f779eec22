"""Extreme numbers, bad evidence, the forms of the result, and what causes a compilation."""

import copy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pandas as pd
import pytest
from oracles import random_rows
from scipy.stats import binom

import anticip as ac


@pytest.fixture
def car():
    model = ac.Model("car")
    model.add("battery", ["ok", "flat"], table=[0.98, 0.02])
    model.add("lights", ["on", "off"], parents=["battery"], table=[[0.99, 0.01], [0.1, 0.9]])
    model.add("<b>dead</b>", ["False", "True"], parents=["battery"], gate="or")
    return model


FLAT = 0.02 * 0.9 / (0.02 * 0.9 + 0.98 * 0.01)


def test_a_belief_lost_to_underflow_comes_back():
    model = ac.Model()
    model.add("fault", table=[0.5, 0.5])
    for i in range(601):
        model.add(f"s{i}", parents=["fault"], table=[[0.999, 0.001], [0.001, 0.999]])
    evidence = {f"s{i}": "ok" if i < 300 else "failed" for i in range(601)}
    batch = ac.infer(model, pd.DataFrame([evidence, {"s0": "ok"}] * 20))
    np.testing.assert_allclose(batch["fault"][:2, 1], [0.999, 0.001], rtol=1e-9)
    beliefs = ac.infer(model, evidence)
    assert beliefs["fault"][1] == pytest.approx(0.999, rel=1e-9)
    assert beliefs.log_evidence == pytest.approx(300 * np.log(0.999 * 0.001) + np.log(0.5))


def test_rare_faults_and_wide_gates_keep_their_digits():
    model, inputs = ac.Model(), [f"e{i}" for i in range(111)]
    for name in inputs:
        model.add(name, table=[1, 1e-20])
    model.add("any", parents=inputs, gate="or")
    model.add("three", parents=inputs, gate="k_of_n", k=3)
    model.add("noisy", noisy_or=dict.fromkeys(inputs, 1e-5))
    beliefs = ac.infer(model)
    found = [beliefs[name].values[1] for name in ("any", "three", "noisy")]
    np.testing.assert_allclose(found, [111e-20, binom.sf(2, 111, 1e-20), 111e-25], rtol=1e-9)


def test_likelihoods_of_any_scale(car):
    for scale in (1e-300, 1e300):
        beliefs = ac.infer(car, {"battery": [0.01 * scale, 0.9 * scale], "lights": [scale] * 2})
        assert beliefs["battery"][1] == pytest.approx(FLAT)
        assert beliefs.log_evidence == pytest.approx(np.log(0.0278) + 2 * np.log(scale))


def test_the_forms_of_a_result(car):
    beliefs = ac.infer(car, {"lights": "off", "battery": None})
    assert beliefs["battery"].sel(state="flat") == pytest.approx(FLAT)
    assert beliefs["lights"].values.tolist() == [0, 1]
    assert beliefs.to_pandas().loc[("battery", "flat"), "probability"] == pytest.approx(FLAT)
    assert beliefs.to_xarray().probability.sel(node="battery", state="flat") == pytest.approx(FLAT)
    assert "flat 0.6475" in repr(beliefs)
    assert "<b>dead" not in beliefs._repr_html_()
    assert list(beliefs) == list(car.nodes)
    car.rename("battery", "cell")
    assert beliefs["battery"][1] == pytest.approx(FLAT)


def test_cases_as_people_type_them(car):
    columns = {"lights": ["off ", "", None, np.nan], "<b>dead</b>": [None, True, False, pd.NA]}
    frame = pd.DataFrame(columns, index=list("abcd"))
    beliefs = ac.infer(car, frame)
    np.testing.assert_allclose(beliefs["battery"].sel(state="flat"), [FLAT, 1, 0, 0.02])
    assert beliefs["battery"].sel(case="a", state="flat") == pytest.approx(FLAT)
    assert beliefs.to_pandas().loc["b", ("battery", "flat")] == 1
    assert beliefs.to_xarray().log_evidence.sel(case="b") == pytest.approx(np.log(0.02))
    assert "<b>dead" not in beliefs._repr_html_()
    assert ac.infer(car, frame.loc["a"])["battery"][1] == pytest.approx(FLAT)
    assert ac.infer(car, frame[:0]).values.shape == (0, 6)


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"lights": "of"}, "lights has no state 'of'.*Did you mean 'off'"),
        ({"light": "off"}, "no node 'light'. Did you mean 'lights'"),
        ({"lights": 1}, "lights has no state 1"),
        ({"lights": [1, 2, 3]}, "a likelihood for each of 'on' and 'off'"),
        ({"lights": ["on", "off"]}, "use Not"),
        ({"lights": [1, -1]}, "not negative"),
        ({"lights": [1, np.nan]}, "finite"),
        ({"lights": {"on": 0.3}}, "leave out 'off'"),
        ({"lights": [0, 0]}, "probability zero"),
        ({"lights": ac.Not("on", "off")}, "probability zero: lights is not on or off"),
        (["lights"], "must be a dict"),
        (pd.DataFrame({"lights": ["on", "dim"]}), "Case 1: lights has no state 'dim'"),
        (pd.DataFrame({"id": [1]}), "no node 'id'.*make them the index"),
        (
            pd.DataFrame({"battery": "ok", "lights": "on", "<b>dead</b>": [False, True]}),
            "Case 1: These findings cannot hold together: battery=ok, <b>dead</b>=True. Retract",
        ),
    ],
)
def test_bad_evidence_is_explained(car, evidence, message):
    with pytest.raises(ac.AnticipError, match=message):
        ac.infer(car, evidence)


def test_degenerate_models():
    model = ac.Model()
    assert ac.infer(model).values.shape == (0,)
    for i in range(80):
        model.add(f"only{i}", ["so"], parents=list(model.nodes)[-20:])
    model.add("gate", gate="and")
    assert ac.infer(model, {"only3": "so"}).values.tolist() == [1] * 80 + [0, 1]


def test_threads_share_a_model(car):
    cases = [{"lights": "off"}, {}] * 200
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda case: ac.infer(car, case).values[1], cases))
    np.testing.assert_allclose(found, [FLAT, 0.02] * 200)
    assert ac.infer(copy.deepcopy(car)).values[1] == pytest.approx(0.02)


def test_drawing_and_editing_compile_nothing(caplog):
    rng, model = np.random.default_rng(0), ac.Model()
    for i in range(100):
        parents = [f"n{i // 2}"] if i else []
        model.add(f"n{i}", parents=parents, table=random_rows(rng, (2, 2) if i else 2, 0.4))
    ac.infer(model)
    with jax.log_compiles():
        for i in range(10, 100, 10):
            model.connect(f"n{i - 7}", f"n{i}")
            ac.infer(model)
            model.update(f"n{i}", table=random_rows(rng, (2, 2, 2), 0))
            ac.infer(model)
        model.update("n0", table=[1, 1e-250])
        assert ac.infer(model, {"n0": "failed"}).log_evidence == pytest.approx(np.log(1e-250))
        assert not caplog.records
        jax.jit(lambda x: x + 1)(1)
        assert caplog.records  # a compilation would have shown


def test_importing_is_light_and_jax_settings_are_left_alone():
    code = """
import sys, anticip as ac
assert not {"jax", "bokeh", "pgmpy", "pandas", "IPython"} & set(sys.modules)
ac.infer(ac.examples.load("car"))
import jax
assert jax.numpy.ones(1).dtype == "float32"
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_method_that_is_not_a_name_is_refused():
    with pytest.raises(ac.AnticipError, match="no method"):
        ac.infer(ac.examples.load("car"), method=np.ones(2))
