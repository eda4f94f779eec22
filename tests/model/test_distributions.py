"""Each distribution's full table, against its definition worked out one case at a time."""

import itertools
import math

import numpy as np
import pytest
from oracles import random_rows

import anticip as ac

# Healthy states at the start, at the end and in the middle.
PARENTS = {"a": ["ok", "bad"], "b": ["low", "high", "ok"], "c": ["x", "ok", "y"]}
WORLDS = list(itertools.product(*PARENTS.values()))
GATES = {
    "and": all,
    "or": any,
    "nand": lambda on: not all(on),
    "nor": lambda on: not any(on),
    "xor": lambda on: on[0] ^ on[1] ^ on[2],
    "k_of_n": lambda on: sum(on) >= 2,
}


def rows(states, **keywords):
    """The child's distribution in each world, by state name."""
    model = ac.Model()
    for name, each in PARENTS.items():
        model.add(name, each)
    model.add("child", states, **keywords)
    table = model.table("child").reshape(len(WORLDS), len(states))
    return [(w, dict(zip(states, row, strict=True))) for w, row in zip(WORLDS, table, strict=True)]


@pytest.mark.parametrize("states", [["no", "yes"], ["yes", "no"]])
@pytest.mark.parametrize("gate", GATES)
def test_gates(gate, states):
    extra = {"k": 2} if gate == "k_of_n" else {}
    for world, row in rows(states, parents=list(PARENTS), gate=gate, **extra):
        fires = GATES[gate]([state != "ok" for state in world])
        assert row == {"yes": fires, "no": not fires}


def test_not_gate():
    model = ac.Model()
    model.add("a", PARENTS["c"])
    model.add("b", parents=["a"], gate="not")
    assert model.table("b").tolist() == [[1, 0], [0, 1], [1, 0]]


@pytest.mark.parametrize("states", [["pass", "fail"], ["fail", "pass"]])
@pytest.mark.parametrize(("leak", "miss"), [(0, 0), (0.05, 0), (0.02, 0.1)])
def test_noisy_or(states, leak, miss):
    links = {"a": 0.3, "b": {"low": 0.9, "ok": 0.1}, "c": 0.5}
    chances = [{"bad": 0.3}, links["b"], {"x": 0.5, "y": 0.5}]
    for world, row in rows(states, noisy_or=links, leak=leak, miss=miss):
        quiet = math.prod(1 - c.get(state, 0) for c, state in zip(chances, world, strict=True))
        fails = (1 - quiet) * (1 - miss) + quiet * leak
        assert row == pytest.approx({"fail": fails, "pass": 1 - fails})


def test_a_tiny_strength_is_not_rounded_away():
    row = dict(rows(["pass", "fail"], noisy_or={"a": 1e-20, "b": 2e-20, "c": 0}))["bad", "low", "x"]
    assert row["fail"] == pytest.approx(3e-20, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("states", "order"),
    [
        *(
            (["none", "mild", "grave"], order)
            for order in itertools.permutations(["none", "mild", "grave"])
        ),
        (["none", "mild", "grave"], None),
        (["grave", "mild", "none"], None),
    ],
)
def test_noisy_max(states, order):
    rng = np.random.default_rng(0)
    links = {p: {state: random_rows(rng, 3) for state in each} for p, each in PARENTS.items()}
    leak, rank = random_rows(rng, 3), (order or ["none", "mild", "grave"]).index
    for world, row in rows(
        states, noisy_max=links, leak=leak, **({"order": order} if order else {})
    ):
        causes = [leak, *(links[p][state] for p, state in zip(PARENTS, world, strict=True))]
        expected = dict.fromkeys(states, 0)
        for drawn in itertools.product(range(3), repeat=4):
            worst = max((states[index] for index in drawn), key=rank)
            expected[worst] += math.prod(c[i] for c, i in zip(causes, drawn, strict=True))
        assert row == pytest.approx(expected)


def test_deterministic_from_a_function_or_a_list():
    def rule(a, b, c):
        return "stop" if b == "high" else "slow" if "bad" in (a, c) or c == "y" else "go"

    states = ["go", "slow", "stop"]
    for given in (rule, [rule(*world) for world in WORLDS]):
        for world, row in rows(states, parents=list(PARENTS), deterministic=given):
            assert row == {state: state == rule(*world) for state in states}
