import itertools

import numpy as np
import pandas as pd
import pytest

import anticip as ac


def places(found, kind):
    return [each.place for each in found if each.kind == kind]


@pytest.fixture
def pump():
    model = ac.Model("pump")
    model.add("seal", role="fault", table=[0.9, 0.1])
    model.add("wet", role="test", noisy_or={"seal": 0.9}, leak=0.01)
    model.add_monitor("damp", "persists(humidity > 80, 2s)")
    model.bind("wet", "damp && pressure < 3")
    return model


def test_a_sound_model_passes(pump):
    found = ac.check(pump, pd.DataFrame({"time": [0, 1], "humidity": 3, "pressure": [4, None]}))
    assert found.ok
    assert repr(found) == "Check of 'pump': no problems."


def test_each_kind_names_its_place(pump):
    pump.add("motor <b>", role="fault", source="pump.xlsx, row 4")
    pump.add("noise", ["low", "high", "deafening"], parents=["seal"], role="test",
             table=[[1, 0, 0], [0.5, 0.5, 0]])  # fmt: skip
    pump.add_monitor("cold", "T < 0")
    pump.add_monitor("alarm", "P(seal = failed) > 0.5")
    found = ac.check(pump)
    assert [(each.kind, each.place) for each in found] == [
        ("placeholder", "motor <b>"),
        ("unreachable", "noise"),
        ("unbound", "noise"),
        ("undetected", "motor <b>"),
        ("unused", "cold"),
    ]
    assert "'deafening'" in found.problems[1].text
    assert "pump.xlsx, row 4" in repr(found)
    assert "motor <b>" not in found._repr_html_()
    assert found.to_pandas().level.tolist() == ["problem"] * 4 + ["note"]
    assert ac.check(pump, ignore=["placeholder", "unreachable", "unbound", "undetected"]).ok
    with pytest.raises(ac.AnticipError, match="Did you mean 'unbound'"):
        ac.check(pump, ignore="unbund")


@pytest.mark.parametrize("seed", range(12))
def test_unreachable_states_are_those_of_no_joint_state(seed):
    rng, model = np.random.default_rng(seed), ac.Model()
    for number in range(6):
        parents = [name for name in model.nodes if rng.random() < 0.5]
        table = rng.random((3,) * (len(parents) + 1))
        table *= (table == table.max(axis=-1, keepdims=True)) | (rng.random(table.shape) < 0.15)
        model.add(f"n{number}", list("abc"), parents=parents,
                  table=table / table.sum(axis=-1, keepdims=True))  # fmt: skip
    tables, possible = {name: model.table(name) for name in model.nodes}, set()
    for states in itertools.product(range(3), repeat=6):
        joint = dict(zip(model.nodes, states, strict=True))
        if all(tables[n][*(joint[p] for p in x.parents), joint[n]] for n, x in model.nodes.items()):
            possible.update(joint.items())
    found = {each.place: each.text for each in ac.check(model) if each.kind == "unreachable"}
    for name, (index, state) in itertools.product(model.nodes, enumerate("abc")):
        assert (f"'{state}'" in found.get(name, "")) == ((name, index) not in possible)


def test_states_that_time_brings_are_reachable():
    model = ac.Model()
    model.add("new", role="fault", dynamics=ac.Lifetime(ac.Weibull(3, 1e6)))
    moves = [[0.9, 0.1, 0, 0], [0, 0.9, 0.1, 0], [0, 0, 1, 0], [1, 0, 0, 0]]
    model.add("wear", ["ok", "worn", "broken", "lost"], table=[1, 0, 0, 0],
              dynamics=ac.MarkovChain(moves))  # fmt: skip
    for name, state in (("driven", 2), ("idle", 3)):
        rates = np.zeros((4, 2, 2))
        rates[state, 0, 1] = 0.1
        model.add(name, role="fault", table=[1, 0], dynamics=ac.Intensities(rates, ["wear"]))
    model.add("both", parents=["new", "driven"], gate="and")
    assert places(ac.check(model), "unreachable") == ["wear", "idle"]


def test_a_state_whose_probability_underflows_is_reachable():
    model = ac.Model()
    for number in range(60):
        model.add(f"part {number}", role="fault", table=[1, 1e-9])
    model.add("all", parents=list(model.nodes), gate="and")
    assert not places(ac.check(model, ignore="undetected"), "unreachable")


def test_signals_are_checked_against_a_log(pump, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("time,humidty,p\n0,1,2\n")
    found = ac.check(pump, log)
    assert places(found, "signal") == ["humidity", "pressure"]
    assert "Did you mean 'humidty'?" in found.problems[0].remedy
    log.write_text("time,humidity,pressure\n0,1,\n1,2,N/A\n")
    assert places(ac.check(pump, log), "signal") == ["pressure"]
    log.write_text("time,humidity,pressure\n1,1,1\n0,2,1\n")
    assert "line 3" in ac.check(pump, log).problems[0].remedy
    with pytest.raises(ac.FileError, match="Cannot read"):
        ac.check(pump, tmp_path / "none.csv")
