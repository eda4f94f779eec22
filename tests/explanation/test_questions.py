"""Time, interventions, wide models, and what users get wrong."""

import math
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import synthetic
from explanation_oracles import weighted, with_findings
from synthetic import wide_dmatrix

import anticip as ac
from anticip.circuit import search

SYMPTOMS = {"Starts": "no", "Water": "low"}
VERBS = [ac.most_probable, ac.diagnoses, ac.explain, ac.conflict, ac.sensitivity]
VERBS += [partial(ac.tune, to=0.5), partial(ac.joint, nodes="Battery"), ac.arithmetic_circuit]


def test_the_car_of_the_paper():
    found = ac.diagnoses(ac.examples.load("aged car"), SYMPTOMS, single_fault=True)
    assert [str(each) for each in found] == ["Battery=failed", "Radiator=failed", "Ignition=failed"]
    assert [each.probability for each in found] == pytest.approx([0.5565, 0.2809, 0.1626], abs=1e-4)
    assert sum(each.prior for each in found) == pytest.approx(1)


def coupled():
    model = synthetic.ring_of_processes(3)
    model.add("T", ["pass", "fail"], noisy_or={"P1": 0.9}, leak=0.1)
    return model


@pytest.mark.parametrize(
    ("model", "evidence", "name", "terms"),
    [
        (ac.examples.load("aged car"), SYMPTOMS, "Battery", {"at": 7, "single_fault": True}),
        (ac.examples.load("car"), {"Starts": "no"}, "Battery", {"do": {"Water": "low"}}),
        (ac.examples.load("cooling"), {"Coolant": "hot"}, "Fan", {"do": {"Flow": "low"}}),
        (coupled(), {"T": "fail"}, "P0", {"at": 3}),
    ],
)
@pytest.mark.usefixtures("width")
def test_the_keywords_of_infer_mean_the_same(model, evidence, name, terms):
    beliefs = ac.infer(model, evidence, **terms)
    belief = pytest.approx(beliefs.of(name)[1])
    assert ac.explain(model, evidence, target=name, **terms).belief == belief
    assert (found := ac.sensitivity(model, evidence, target=name, **terms)).belief == belief
    assert set(found.to_pandas().node) <= model.nodes.keys() - terms.get("do", {}).keys()
    assert ac.joint(model, evidence, nodes=[name, *evidence], **terms)[1].sum() == belief
    every = ac.diagnoses(model, evidence, k=99, **terms)
    assert sum(each.probability for each in every if name in each.faults) == belief
    best = ac.most_probable(model, evidence, **terms)
    chance = ac.infer(model, best, **terms).log_evidence - beliefs.log_evidence
    assert best.log_probability == pytest.approx(chance)
    drawn = ac.arithmetic_circuit(model, evidence, **terms)
    assert drawn.indicator(name, model.nodes[name].states[1]).derivative / drawn.value == belief
    ac.tune(model, evidence, target=name, to=0.4, **terms).apply(0, copy := model.copy())
    assert ac.infer(copy, evidence, **terms).of(name)[1] == pytest.approx(0.4)


def test_diagnoses_of_a_wide_model():
    model = synthetic.wide_dmatrix(300, 150)
    evidence = synthetic.outcomes(model, 6, others_pass=False)
    found = ac.diagnoses(model, evidence, k=4)
    assert found.exact
    healthy = {name: "ok" for name, node in model.nodes.items() if node.is_health}
    total = ac.infer(model, evidence).log_evidence

    def chance(faults):
        states = healthy | faults | evidence
        rows = (
            model.table(name)[tuple(model.nodes[n].index(states[n]) for n in (*node.parents, name))]
            for name, node in model.nodes.items()
            if name in states
        )
        return math.prod(rows) / math.exp(total)

    assert [chance(x.faults) for x in found] == pytest.approx([x.probability for x in found])
    listed = [each.faults for each in found]
    suspects = {parent for test in evidence for parent in model.nodes[test].parents}
    rivals = [listed[0] | {name: "failed"} for name in suspects]
    assert max(chance(x) for x in rivals if x not in listed) <= found[-1].probability * (1 + 1e-9)


def test_a_search_that_gives_up_says_so(monkeypatch):
    monkeypatch.setattr(search, "_PATIENCE", 0)
    monkeypatch.setattr(search, "_SUMMED_FIRST", (0,))
    model = synthetic.wide_dmatrix(40, 20, 8)
    found = ac.diagnoses(model, synthetic.outcomes(model, 10, others_pass=False), k=1)
    assert not found.exact
    assert "may have missed" in repr(found)


def test_the_conflict_points_at_the_odd_sensor():
    model = ac.Model()
    model.add("leak", table=[0.9, 0.1], role="fault")
    for name, miss in {"a": 0.02, "b": 0.02, "c": 0.02, "sure": 0}.items():
        model.add(name, ["pass", "fail"], parents=["leak"], table=[[0.99, 0.01], [miss, 1 - miss]])
    assert ac.conflict(model, dict.fromkeys("abc", "fail")).suspect is None
    assert ac.conflict(model, {"a": "fail", "b": "pass", "c": "fail"}).suspects == ["b"]
    found = ac.conflict(model, {"leak": "failed", "a": "fail", "sure": "pass"})
    assert (found.measure, set(found.suspects)) == (math.inf, {"leak", "sure"})


@pytest.mark.parametrize("seed", range(6))
def test_the_drawn_circuit_against_brute_force(seed):
    model, evidence = with_findings(seed, size=5, most_parents=2)
    found = ac.arithmetic_circuit(model, evidence)
    assert found.value == pytest.approx(weighted(model, evidence).sum())
    weights = weighted(model, evidence)
    for part in found.parts:
        if part.kind == "indicator":
            total = weighted(model, evidence | {part.node: part.state}).sum()
            assert part.derivative == pytest.approx(total)
        elif part.kind == "parameter":
            states = dict([*part.given, (part.node, part.state)])
            place = [
                n.index(states[name]) if name in states else slice(None)
                for name, n in model.nodes.items()
            ]
            assert part.value * part.derivative == pytest.approx(weights[tuple(place)].sum())


def test_odd_names_and_lone_states():
    name, model = "<b>$a$\x01", ac.Model()
    model.add("always", ["so"])
    model.add(name, ["ok", "<i>"], parents=["always"], table=[[0.4, 0.6]], role="fault")
    model.add("test", noisy_or={name: 0.9, "always": 0}, leak=0.1)
    evidence = pd.Series({"test": "failed"})
    assert ac.most_probable(model, evidence).faults == {name: "<i>"}
    assert ac.joint(model, nodes=["always", name]).values.tolist() == [[0.4, 0.6]]
    for verb in VERBS[:6]:
        assert "<i>" not in verb(model, evidence)._repr_html_()
    for verb in VERBS[1:5]:
        assert ac.plot(verb(model, evidence)).renderers
    picture = ElementTree.fromstring(ac.arithmetic_circuit(model, evidence).to_svg())
    assert "<b>$a$ =<i>" in picture.itertext()


@pytest.mark.parametrize("verb", VERBS)
def test_bad_evidence_is_named(verb):
    model = ac.examples.load("car")
    with pytest.raises(ac.AnticipError, match="Did you mean 'Water'"):
        verb(model, {"water": "low"})
    with pytest.raises(ac.EvidenceError, match="one case"):
        verb(model, pd.DataFrame({"Water": ["low", "ok"]}))
    with pytest.raises(ac.ImpossibleEvidence, match="Starts=yes"):
        verb(model, {"Starts": "yes"}, do={"Battery": "failed"})


@pytest.mark.parametrize(
    ("verb", "keywords", "message"),
    [
        (ac.diagnoses, {"k": 0}, "whole number"),
        (ac.diagnoses, {"faults": []}, "no faults"),
        (ac.explain, {"target": ("Battery", "flat")}, "no state 'flat'"),
        (ac.explain, {"target": 3}, "target= must be"),
        (ac.sensitivity, {"spread": 0.1}, "above 1"),
        (ac.tune, {"to": 50}, "from 0 to 1"),
        (ac.tune, {"to": np.nan}, "from 0 to 1"),
        (ac.joint, {}, "needs some nodes"),
        (ac.joint, {"nodes": ["Water", "Water"]}, "twice"),
    ],
)
def test_bad_keywords_are_named(verb, keywords, message):
    with pytest.raises(ac.AnticipError, match=message):
        verb(ac.examples.load("car"), **keywords)


def test_limits():
    model = synthetic.wide_dmatrix(60, 5, 3)
    with pytest.raises(ac.TooWide, match="diagnoses"):
        ac.joint(model, nodes=model.nodes.keys())
    with pytest.raises(ac.TooWide, match="nodes="):
        ac.arithmetic_circuit(model)
    assert ac.arithmetic_circuit(model, nodes="T0").value == pytest.approx(1)


def test_a_single_fault_in_a_wide_model_with_every_test_seen():
    model = wide_dmatrix(100, 50, 8)
    seen = {f"T{test}": "fail" if test % 2 else "pass" for test in range(50)}
    beliefs = ac.infer(model, seen, single_fault=True)
    chances = {f"F{fault}": beliefs.of(f"F{fault}")[1] for fault in range(100)}
    ranked = sorted(chances, key=chances.get, reverse=True)
    found = ac.diagnoses(model, seen, k=3, single_fault=True)
    assert found.exact
    np.testing.assert_allclose([x.probability for x in found], [chances[x] for x in ranked[:3]])
    assert list(ac.most_probable(model, seen, single_fault=True).faults) == ranked[:1]
    impact = ac.explain(model, seen, single_fault=True)
    others = {test: state for test, state in seen.items() if test != next(iter(impact.findings))}
    without = ac.infer(model, others, single_fault=True).of(ranked[0])[1]
    np.testing.assert_allclose(impact.without[0], without)
