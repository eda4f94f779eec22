"""Sensitivities against finite differences, and tuning against the belief that it gives."""

import math

import numpy as np
import oracles
import pytest
from explanation_oracles import with_findings

import anticip as ac


def changed(model, row, value):
    """A copy with one parameter set, through the keywords that a user would give."""
    copy, node, keywords = model.copy(), model.nodes[row.node], model.keywords(row.node)

    def covary(entries):
        own = np.arange(len(entries)) == node.index(row.state)
        rest = np.where(own, 0, entries)
        rest = rest if rest.any() else ~own
        return np.where(own, value, rest / rest.sum() * (1 - value))

    if row.kind == "table":
        table = keywords["table"] = np.array(keywords["table"])
        place = tuple(model.nodes[parent].index(row.given[parent]) for parent in node.parents)
        table[place] = covary(table[place])
    elif row.given:
        ((parent, state),) = row.given.items()
        if row.kind == "link":
            keywords["noisy_max"][parent][state] = covary(keywords["noisy_max"][parent][state])
        else:
            strengths = node.distribution.strengths[node.parents.index(parent)]
            known = dict(zip(model.nodes[parent].states, strengths, strict=True))
            keywords["noisy_or"][parent] = known | {state: value}
    else:
        keywords[row.kind] = value if "noisy_or" in keywords else covary(keywords["leak"])
    copy.update(row.node, **keywords)
    return copy


def belief(model, evidence, name):
    beliefs = oracles.brute_force(model, evidence)[0]
    return beliefs and beliefs[name] @ model.nodes[name].axis.active


@pytest.mark.usefixtures("width")
@pytest.mark.parametrize("seed", range(8))
def test_against_finite_differences(seed):
    model, evidence = with_findings(seed, size=6, most_parents=3)
    target = f"n{seed % 6}"
    found = ac.sensitivity(model, evidence, target=target, spread=3)
    assert found.belief == pytest.approx(belief(model, evidence, target))
    frame = found.to_pandas()
    shuffled = frame.sample(frac=1, random_state=seed)
    picked = shuffled.groupby(["kind", shuffled.value == 0, shuffled.value == 1]).head(2)
    for row in [*frame.head(3).itertuples(), *picked.itertuples()]:
        step = 1e-7 if row.value < 0.5 else -1e-7
        values = row.value + step, row.low, row.high
        near, *ends = (belief(changed(model, row, x), evidence, target) for x in values)
        assert row.derivative == pytest.approx((near - found.belief) / step, rel=1e-3, abs=1e-7)
        assert [row.lowered, row.raised] == pytest.approx(ends)


def test_every_parameter_is_listed():
    found = ac.sensitivity(ac.examples.load("cooling"), {"Puddle": "yes"}).to_pandas()
    counts = {"table": 4 * 2 + 6, "strength": 2 + 2 + 5, "link": 12, "leak": 3 + 3, "miss": 3}
    assert found.kind.value_counts().to_dict() == counts
    assert found.index.is_unique
    assert (found.derivative[found.node == "Fan"] == 0).all()


def test_a_zero_belief_has_the_slope_of_its_zero_parameter():
    model = ac.Model()
    model.add("part", table=[1, 0], role="fault")
    model.add("test", ["pass", "fail"], noisy_or={"part": 0.9}, leak=0.1, miss=0.2)
    (bar,) = ac.sensitivity(model, {"test": "fail"}, spread=math.inf).top()
    assert str(bar.parameter) == "P(part=failed)"
    assert bar[1:] == pytest.approx(((0.9 * 0.8 + 0.1 * 0.1) / 0.1, 0, 1, 0, 1))


def test_a_rare_belief_keeps_its_digits():
    model = ac.Model()
    model.add("part", table=[1, 1e-30], role="fault")
    model.add("test", ["pass", "fail"], parents=["part"], table=[[1 - 1e-9, 1e-9], [0.5, 0.5]])
    slopes = ac.sensitivity(model, {"test": "fail"}).to_pandas().derivative
    for state, sign in (("fail", -1), ("pass", 1)):
        assert slopes[f"P(test={state} | part=ok)"] == pytest.approx(sign * 5e-13, rel=1e-9, abs=0)


@pytest.mark.parametrize("seed", range(8))
def test_each_change_gives_the_wanted_belief(seed):
    model, evidence = with_findings(seed, size=6, most_parents=3)
    target, to = f"n{seed % 3}", [0.5, 0.1, 0, 1][seed % 4]
    found = ac.tune(model, evidence, target=target, to=to)
    assert [change.factor for change in found] == pytest.approx(sorted(x.factor for x in found))
    for rank in {0, len(found) // 2, len(found) - 1} if found else ():
        found.apply(rank, copy := model.copy())
        assert belief(copy, evidence, target) == pytest.approx(to, abs=1e-9)
    frame = ac.sensitivity(model, evidence, target=target, spread=math.inf).to_pandas()
    crossing = frame[(frame.lowered - to) * (frame.raised - to) < -1e-9]
    assert set(crossing.node) <= {change.parameter.node for change in found}


def test_tuning_the_car():
    model, evidence = ac.examples.load("car"), {"Starts": "no", "Water": "low"}
    found = ac.tune(model, evidence, target="Battery", to=0.5, nodes="Battery")
    before = model.copy()
    assert found.apply() == found.best
    assert ac.infer(model, evidence).of("Battery")[1] == pytest.approx(0.5)
    assert [name for name in model.nodes if model.nodes[name] != before.nodes[name]] == ["Battery"]
    with pytest.raises(ac.ModelError, match="has changed since"):
        found.apply()
    assert "already" in repr(ac.tune(model, evidence, target="Battery", to=0.5))


def test_a_belief_out_of_reach():
    model = ac.examples.load("car")
    found = ac.tune(model, {"Water": "low"}, target="Battery", to=0.9, nodes=["Water"])
    assert (found.best, found.reach) == (None, pytest.approx((0.02, 0.02)))
    with pytest.raises(ac.ModelError, match="No one parameter"):
        found.apply()
