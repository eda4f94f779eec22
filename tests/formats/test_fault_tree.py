"""Open-PSA fault trees, against truth tables and closed forms."""

import itertools
import math
import random
from pathlib import Path

import pytest

import anticip as ac
from anticip.errors import AnticipWarning

COOLING = Path(__file__).parent / "samples/cooling.xml"
CLOCK = "<system-mission-time/>"
EVENT = f'<exponential><parameter name="lambda"/>{CLOCK}</exponential>'
CHANCES = {"a": 0.1, "b": 0.25, "c": 0.6, "d": 0.85}
MEANINGS = {
    "and": all,
    "or": any,
    "nand": lambda x: not all(x),
    "nor": lambda x: not any(x),
    "xor": lambda x: sum(x) % 2 == 1,
    'atleast min="2"': lambda x: sum(x) >= 2,
    'cardinality min="1" max="2"': lambda x: 1 <= sum(x) <= 2,
    'cardinality min="0" max="1"': lambda x: sum(x) <= 1,
    "not": lambda x: not x[0],
    "imply": lambda x: x[1] or not x[0],
    "iff": lambda x: x[0] == x[1],
}


def failed(model, name):
    return float(ac.infer(model)[name][1])


def edited(tmp_path, old, new):
    assert old in COOLING.read_text()
    (tmp_path / "a.xml").write_text(COOLING.read_text().replace(old, new))
    return tmp_path / "a.xml"


def floats(*values):
    return "".join(f'<float value="{value}"/>' for value in values)


def weibull(scale, shape, shift):
    return f"<Weibull>{floats(scale, shape, shift)}{CLOCK}</Weibull>"


def formula(rng, depth):
    """A random formula as XML, and as a function of the basic events."""
    tag = rng.choice(list(MEANINGS))
    parts = [
        formula(rng, depth - 1)
        if depth and rng.random() < 0.5
        else (f'<event name="{name}"/>', lambda world, name=name: world[name])
        for name in rng.sample(list(CHANCES), {"not": 1, "imply": 2, "iff": 2}.get(tag, 3))
    ]
    text = f"<{tag}>{''.join(text for text, _ in parts)}</{tag.split()[0]}>"
    return text, lambda world: MEANINGS[tag]([holds(world) for _, holds in parts])


def test_nested_formulas_match_their_truth_tables(tmp_path):
    events = "".join(
        f'<define-basic-event name="{name}"><float value="{p}"/></define-basic-event>'
        for name, p in CHANCES.items()
    )
    for seed in range(60):
        text, holds = formula(random.Random(seed), 1)
        (tmp_path / "a.xml").write_text(
            f'<opsa-mef><define-fault-tree name="t"><define-gate name="top">{text}</define-gate>'
            f"{events}</define-fault-tree></opsa-mef>"
        )
        worlds = (dict(zip(CHANCES, w, strict=True)) for w in itertools.product([0, 1], repeat=4))
        expected = sum(
            math.prod(p if world[name] else 1 - p for name, p in CHANCES.items())
            for world in worlds
            if holds(world)
        )
        assert failed(ac.read_fault_tree(tmp_path / "a.xml"), "top") == pytest.approx(expected)


@pytest.mark.parametrize(("given", "hours"), [(None, 8760), (100, 100), (0, 0)])
def test_the_mission_time_is_used_or_assumed(given, hours):
    model = ac.read_fault_tree(COOLING, mission_time=given)
    pumps = (1 - math.exp(-1e-5 * hours)) * 0.2
    assert failed(model, "no cooling") == pytest.approx(1 - (1 - pumps) * 0.99)
    assert ("mission time is 8,760 hours" in repr(model.report)) == (given is None)


@pytest.mark.parametrize(
    ("event", "hazard", "now"),
    [
        (EVENT, lambda t: 1e-5 * t, 500),
        (weibull(900, 2.5, 0), lambda t: (t / 900) ** 2.5, 500),
        (weibull(900, 0.5, 300), lambda t: (max(t - 300, 0) / 900) ** 0.5, 500),
        (f"<exponential>{floats(1e-4, 24)}</exponential>", lambda t: 1e-4 * t, 24),
    ],
)
def test_the_top_event_over_time(tmp_path, event, hazard, now):
    model = ac.read_fault_tree(edited(tmp_path, EVENT, event), mission_time=500)
    times = [0, now, 2000]
    expected = [1 - (1 - 0.2 * (1 - math.exp(-hazard(time)))) * 0.99 for time in times]
    assert ac.forecast(model, times)["no cooling"].values[:, 1] == pytest.approx(expected)
    assert failed(model, "no cooling") == pytest.approx(expected[1])


@pytest.mark.parametrize(
    ("time", "hours"), [(floats(24), 24), (f"<div>{CLOCK}{floats(4)}</div>", 125)]
)
def test_an_event_on_another_clock_keeps_its_probability(tmp_path, time, hours):
    path = edited(tmp_path, floats(0.99), f"<exponential>{floats(0.01)}{time}</exponential>")
    model = ac.read_fault_tree(path, mission_time=500)
    found = ac.forecast(model, [0, 500])["fan turns"].values[:, 1]
    assert found == pytest.approx([1 - math.exp(-0.01 * hours)] * 2)
    assert "'fan turns' stays the same in a forecast" in repr(model.report)


def test_names_roles_and_rates():
    model = ac.read_fault_tree(COOLING)
    top, pump = model.nodes["no cooling"], model.nodes["pumps.a"]
    assert (top.role, top.label, top.states) == ("effect", "Cooling is lost", ("ok", "failed"))
    assert (pump.role, pump.group, pump.ratings) == ("fault", ("pumps",), {})
    assert (pump.dynamics, model.now) == (ac.Lifetime(ac.Exponential(1e-5)), 8760)
    assert ac.read(COOLING) == model


@pytest.mark.parametrize(("unit", "hourly"), [("fit", 1e-14), ("years-1", 1e-5 / 8760)])
def test_rates_are_converted_and_tiny_ones_kept(tmp_path, unit, hourly):
    model = ac.read_fault_tree(edited(tmp_path, "hours-1", unit), mission_time=0.001)
    assert model.nodes["pumps.a"].dynamics.curve.rate == pytest.approx(hourly, rel=1e-12, abs=0)
    assert failed(model, "pumps.a") == pytest.approx(hourly * 0.001, rel=1e-9, abs=0)


def test_an_event_without_a_number_is_a_placeholder_until_data_is_merged(tmp_path):
    with pytest.warns(AnticipWarning, match="no probabilities for 'fan'"):
        tree = ac.read_fault_tree(
            edited(tmp_path, '<basic-event name="fan turns"', '<basic-event name="fan"')
        )
    assert tree.nodes["fan"].placeholder
    data = ac.Model()
    data.add("fan", table=[0.01, 0.99])
    expected = failed(ac.read_fault_tree(COOLING), "no cooling")
    assert failed(ac.merge(tree, data), "no cooling") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("<model-data>", '<define-CCF-group name="x"/><model-data>', "21: <define-ccf-group> 'x'"),
        ("<model-data>", '<define-event-tree name="x"/><model-data>', "21: <define-event-tree>"),
        ("<model-data>", '<include file="x.xml"/><model-data>', "21: <include>"),
        ("exponential", "GLM", "16: <glm>"),
        ("exponential", "Weibull", "16: <weibull> has 2 arguments. Give it 4"),
        (EVENT, weibull(0, 2, 0), "16: the scale and the shape"),
        ("mul>", "lognormal-deviate>", "18: <lognormal-deviate>"),
        ("pumps.both", "both", "7: the event 'both' is not defined"),
        ('min="2"', 'min="3"', "13: min is '3'"),
        ('<event name="b"/>', '<event name="a"/>', "13: <atleast> counts pumps.a 2 times"),
        ('<event name="b"/>', '<event name="no cooling"/>', r"\d+: .*cycle"),
        ('value="0.99"', 'value="99"', "24: fan turns has the probability 99"),
        ('<float value="1e-5"/>', '<parameter name="lambda"/>', "22: .*in a loop"),
        ('name="summer"><', 'name="fan turns"><', "24: fan turns is already defined on line 23"),
        (
            '<parameter name="lambda"/><system-mission-time/>',
            '<float value="1"/><system-mission-time unit="years"/>',
            "16: years or FIT",
        ),
    ],
)
def test_the_rest_is_refused_with_its_line(tmp_path, old, new, said):
    with pytest.raises(ac.FileError, match=f"a.xml, line {said}"):
        ac.read_fault_tree(edited(tmp_path, old, new))


@pytest.mark.parametrize("time", [-1, math.nan, "a year"])
def test_a_bad_mission_time_is_refused(time):
    with pytest.raises(ac.AnticipError, match="number of hours"):
        ac.read_fault_tree(COOLING, mission_time=time)
