"""An edit leaves a valid model and keeps the numbers that apply, or raises and changes nothing."""

import copy
import re

import numpy as np
import pytest
from oracles import joint, random_model

import anticip as ac


@pytest.fixture
def car():
    model = ac.Model("car")
    model.add("battery", ["ok", "flat"], role="fault", table=[0.98, 0.02])
    model.add("lights", ["on", "off"], parents=["battery"], table=[[0.99, 0.01], [0.1, 0.9]])
    model.add("smell", ["no", "yes"], noisy_or={"battery": 0.3}, leak=0.001)
    model.add("stalls", ["no", "yes"], parents=["battery", "smell"], gate="or")
    return model


REFUSALS = {
    "battery → smell → stalls → battery|battery → stalls → battery": lambda m: m.connect(
        "stalls", "battery"
    ),
    "x → x": lambda m: m.add("x", parents=["x"]),
    "already a node 'smell'": lambda m: m.add("smell"),
    "already a node 'lights'": lambda m: m.rename("smell", "lights"),
    "already an arc": lambda m: m.connect("battery", "lights"),
    "no arc from lights": lambda m: m.disconnect("lights", "smell"),
    "Did you mean 'battery'": lambda m: m.add("x", parents=["batery"]),
    "no node 'nothing'": lambda m: m.remove("battery", "nothing"),
    "Did you mean 'table'": lambda m: m.update("battery", tabel=[1, 0]),
    "Did you mean 'fault'": lambda m: m.update("battery", role="fualt"),
    "Did you mean 'flat'": lambda m: m.update("battery", healthy="flt"),
    "lights given battery=flat sums to 0.9": lambda m: m.update("lights", table=[[1, 0], [0, 0.9]]),
    "has nan for 'ok'": lambda m: m.update("battery", table=[np.nan, 1]),
    "has -0.1 for 'ok'": lambda m: m.update("battery", table=[-0.1, 1.1]),
    re.escape("needs shape (2, 2)"): lambda m: m.update("lights", table=[0.5, 0.5]),
    "must be numbers": lambda m: m.update("lights", table=[[1, 0], [1]]),
    "both table= and gate=": lambda m: m.add("x", table=[1, 0], gate="or"),
    "leak= goes only with": lambda m: m.update("lights", leak=0.1),
    "from 0 to 1, not 30": lambda m: m.update("smell", noisy_or={"battery": 30}),
    "needs two": lambda m: m.add("x", ["a", "b", "c"], noisy_or={"battery": 1}),
    "from 1 to 2, not 3": lambda m: m.update("stalls", gate="k_of_n", k=3),
    "takes one parent": lambda m: m.update("stalls", gate="not"),
    "state 'a' twice": lambda m: m.update("battery", states=["a", "a"]),
    "must be a list of names": lambda m: m.add("x", "ok"),
    "has 0 states": lambda m: m.update("battery", states=[]),
    "not blank": lambda m: m.add(" "),
    "half of a character": lambda m: m.update("smell", notes="\ud800"),
    "finite number": lambda m: m.update("smell", position=(0, np.inf)),
    "must be a finite": lambda m: m.update("smell", severity=10**400),
    "0 or more": lambda m: m.update("smell", costs=ac.Costs(fix=-1)),
}


@pytest.mark.parametrize("said", REFUSALS)
def test_a_bad_edit_says_why_and_changes_nothing(car, said):
    before, heard = car.copy(), []
    car.observe(lambda: heard.append(1))
    with pytest.raises(ac.ModelError, match=said):
        REFUSALS[said](car)
    assert (car, heard) == (before, [])


def test_a_huge_table_is_refused_and_a_wide_gate_is_not():
    model = ac.Model()
    parents = [model.add(f"p{index}").name for index in range(111)]
    with pytest.raises(ac.ModelError, match="past the limit"):
        model.add("x", parents=parents)
    assert len(model.add("x", parents=parents, gate="or").parents) == 111


def test_arcs_keep_numbers(car):
    car.connect("smell", "lights")
    assert car.table("lights").tolist() == [[[0.99, 0.01]] * 2, [[0.1, 0.9]] * 2]
    car.remove("battery")
    assert car.table("lights").tolist() == [[0.99, 0.01]] * 2
    assert car.table("smell").tolist() == [0.999, 0.001]


def test_a_link_drawn_into_a_noisy_or_is_marked_until_it_is_given(car):
    car.connect("lights", "smell")
    assert car.nodes["smell"].placeholder
    car.update("smell", noisy_or={"battery": 0.3, "lights": 0.2})
    assert not car.nodes["smell"].placeholder
    assert car.keywords("smell")["leak"] == 0.001


def test_states_keep_numbers(car):
    car.update("battery", states=["weak", "ok", "flat"])
    assert car.table("battery").tolist() == [0, 0.98, 0.02]
    assert car.table("lights").tolist() == [[0.5, 0.5], [0.99, 0.01], [0.1, 0.9]]
    assert car.nodes["lights"].placeholder
    car.update("battery", table=[0.5, 0.4, 0.1])
    car.update("battery", states=["ok", "flat"])
    np.testing.assert_allclose(car.table("battery"), [0.8, 0.2])
    assert car.table("lights").tolist() == [[0.99, 0.01], [0.1, 0.9]]


@pytest.mark.parametrize("seed", range(40))
def test_edits_that_change_no_meaning_change_no_probability(seed):
    model, rng = random_model(seed, size=6), np.random.default_rng(seed)
    expected = joint(model)
    for axis, name in enumerate(list(model.nodes)):
        node = model.nodes[name]
        order = rng.permutation(len(node.states))
        model.update(name, states=[node.states[i] for i in order], parents=node.parents[::-1])
        expected = expected.take(order, axis)
        renamed = ["failed", "ok", "x", "y"][: len(order)]
        model.update(name, states=renamed)
        model.update(name, states=[*renamed, "never"])
        model.update(name, states=renamed)
        model.rename(name, f"{name} again")
        np.testing.assert_allclose(joint(model), expected, atol=1e-15)


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_leave_a_valid_model(seed):
    model, rng = random_model(seed), np.random.default_rng(seed)
    edits = [
        model.connect,
        model.disconnect,
        lambda a, _: model.update(
            a, states=rng.permutation(["s0", "s1", "s2", "ok"])[: rng.integers(1, 5)]
        ),
        lambda a, _: model.update(a, healthy=rng.choice(model.nodes[a].states)),
        lambda a, _: model.update(a, gate=rng.choice(["and", "not", "xor"])),
        lambda a, b: model.update(a, noisy_or={b: rng.random()}),
        lambda a, b: rng.random() < 0.2 and ac.merge_nodes(model, [a, b]),
    ]
    for _ in range(30):
        before = model.copy()
        try:
            edits[rng.integers(len(edits))](*rng.choice(list(model.nodes), 2))
        except ac.ModelError:
            assert model.snapshot() == before.snapshot()
        again = ac.Model.build({name: model.keywords(name) for name in model.nodes})
        assert again.nodes == model.nodes
        assert joint(model).sum() == pytest.approx(1)


def test_a_transaction_is_heard_once_or_undone(car):
    heard = []
    stop = car.observe(lambda: heard.append(len(car.nodes)))
    with car.transaction():
        car.add("a")
        car.add("b")
    before = car.copy()

    def failing():
        with car.transaction():
            car.remove("a")
            car.add("b")

    with pytest.raises(ac.ModelError):
        failing()
    assert car == before
    stop()
    car.add("c")
    assert heard == [6]


def test_snapshots_and_copies_cannot_be_changed_from_outside(car):
    table, ratings = np.array([0.5, 0.5]), {"rate": 1.0}
    car.update("battery", table=table, ratings=ratings)
    snapshot, twin = car.snapshot(), copy.deepcopy(car)
    table[0] = ratings["rate"] = 9
    with pytest.raises(ValueError, match="read-only"):
        car.table("battery")[0] = 1
    with pytest.raises(TypeError, match="update"):
        car.nodes["battery"].ratings["rate"] = 2
    car.remove("battery")
    assert car != twin
    car.restore(snapshot)
    assert car == twin


@pytest.mark.parametrize(
    ("states", "healthy"),
    [
        (["broken", "OK"], "OK"),
        (["yes", "no"], "no"),
        (["on", "off"], "on"),
        ([True, False], "False"),
    ],
)
def test_the_usual_healthy_state(states, healthy):
    assert ac.Model().add("a", states).healthy == healthy


def test_booleans_and_numbers_name_states_by_their_spelling():
    model = ac.Model()
    assert model.add("a", ["True", "False"]).index(True) == 0
    assert model.add("b", ["1", "0"]).index(1.0) == 0
    with pytest.raises(ac.ModelError, match="no state 1"):
        model.add("c").index(1)
