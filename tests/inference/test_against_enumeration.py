"""Posteriors of seeded random models, against the full joint distribution."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import brute_force, random_model

import anticip as ac
from anticip.circuit import circuit

seeds = st.integers(0, 2**32)

# Small models are sent down each of the paths that large ones take.
PATHS = {
    "instructions": [],
    "enumeration": [(circuit, "is_tiny", lambda plan: math.prod(plan.sizes) <= 2**14)],
    "lowered late": [(circuit, "_PROMPTLY_LOWERED_PRODUCTS", 0)],
    "matrix products": [(circuit, "_MOST_LOWERED_PRODUCTS", 0)],
    "instructions in logs": [(circuit, "TRUSTED_TOTAL", np.inf)],
    "matrix products in logs": [
        (circuit, "_MOST_LOWERED_PRODUCTS", 0),
        (circuit, "TRUSTED_TOTAL", np.inf),
    ],
    "compiled for the evidence": [("anticip.inference.compiled.plan_for", lambda *_, **__: None)],
}


@pytest.fixture(scope="module", params=PATHS, autouse=True)
def _path(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(circuit, "is_tiny", lambda plan: False)
        for change in PATHS[request.param]:
            patch.setattr(*change)
        yield


def random_evidence(model, rng):
    """Findings of every kind, and the same as lists for the oracle."""
    findings, lists = {}, {}
    for name in map(str, rng.choice(list(model.nodes), rng.integers(5), replace=False)):
        states = model.nodes[name].states
        state, weights = str(rng.choice(states)), (rng.random(len(states)) * 3).tolist()
        findings[name], lists[name] = [
            (state, state),
            (state, state),
            (ac.Not(state), [each != state for each in states]),
            (weights, weights),
            (dict(reversed(list(zip(states, weights, strict=True)))), weights),
        ][rng.integers(5)]
    return findings, lists


def check(beliefs, expected, total):
    assert beliefs.exact
    np.testing.assert_allclose(beliefs.values, np.concatenate([*expected.values()]), rtol=1e-11)
    assert beliefs.log_evidence == pytest.approx(np.log(total), abs=1e-11)


@given(seeds)
def test_posteriors_or_a_minimal_conflict(seed):
    model, rng = random_model(seed, size=9, most_parents=5), np.random.default_rng(seed)
    for _ in range(3):
        findings, lists = random_evidence(model, rng)
        expected, total = brute_force(model, lists)
        if total:
            check(ac.infer(model, findings), expected, total)
            continue
        with pytest.raises(ac.ImpossibleEvidence) as raised:
            ac.infer(model, findings)
        conflict = {name: lists[name] for name in raised.value.conflict}
        assert brute_force(model, conflict)[1] == 0
        for spared in conflict:
            assert brute_force(model, {k: v for k, v in conflict.items() if k != spared})[1] > 0


@given(seeds)
def test_an_intervention_is_a_node_cut_from_its_parents(seed):
    model, rng = random_model(seed), np.random.default_rng(seed)
    cut, do = model.copy(), {}
    for name in map(str, rng.choice(list(model.nodes), 2, replace=False)):
        states = model.nodes[name].states
        do[name] = str(rng.choice(states))
        cut.update(name, parents=[], table=[float(state == do[name]) for state in states])
    findings, lists = random_evidence(model, rng)
    expected, total = brute_force(cut, lists)
    if total:
        check(ac.infer(model, findings, do=do), expected, total)
    else:
        with pytest.raises(ac.ImpossibleEvidence, match="under do"):
            ac.infer(model, findings, do=do)


@given(seeds)
def test_a_single_fault(seed):
    model, rng = random_model(seed, size=6, most_parents=2), np.random.default_rng(seed)
    roots = [node for node in model.nodes.values() if not node.parents]
    model.add("sign", noisy_or={node.name: rng.random() for node in model.nodes.values()}, miss=0.1)
    gated, names = model.copy(), [node.name for node in roots]

    def one(*states):
        faulty = sum(state != node.healthy for state, node in zip(states, roots, strict=True))
        return "ok" if faulty == 1 else "failed"

    gated.add("one", parents=names, deterministic=one)
    findings, lists = random_evidence(model, rng)
    expected, total = brute_force(gated, lists | {"one": "ok"})
    if total:
        del expected["one"]
        beliefs = ac.infer(model, findings, single_fault=names)
        check(beliefs, expected, total / brute_force(gated, {"one": "ok"})[1])
    else:
        with pytest.raises(ac.ImpossibleEvidence):
            ac.infer(model, findings, single_fault=names)


@pytest.mark.parametrize("seed", range(4))
def test_a_table_of_cases(seed):
    model, rng = random_model(seed), np.random.default_rng(seed)
    drawn = [random_evidence(model, rng) for _ in range(90)]
    rows = [(findings, *brute_force(model, lists)) for findings, lists in drawn]
    rows = [row for row in rows if row[2]]
    beliefs = ac.infer(model, pd.DataFrame([findings for findings, _, _ in rows]))
    expected = [np.concatenate([*posteriors.values()]) for _, posteriors, _ in rows]
    np.testing.assert_allclose(beliefs.values, expected, rtol=1e-11)
    np.testing.assert_allclose(beliefs.log_evidence, np.log([row[2] for row in rows]), atol=1e-11)
    few = pd.DataFrame([findings for findings, _, _ in rows[:11]])
    for _ in range(6):  # small batches that keep coming take another way
        np.testing.assert_allclose(ac.infer(model, few).values, expected[:11], rtol=1e-11)


@given(seeds)
def test_answers_follow_edits(seed):
    model, rng = random_model(seed), np.random.default_rng(seed)
    for _ in range(4):
        check(ac.infer(model), *brute_force(model))
        node = model.nodes[str(rng.choice(list(model.nodes)))]
        match rng.integers(4):
            case 0:
                model.update(node.name, healthy=str(rng.choice(node.states)))
            case 1 if node.parents:
                model.disconnect(node.parents[0], node.name)
            case 2 if len(node.states) == 2 and node.parents:
                model.update(node.name, gate=str(rng.choice(["and", "or", "xor"])))
            case _:  # zeros come and go
                model.update(node.name, table=np.roll(model.table(node.name), 1, axis=-1))
    check(ac.infer(model), *brute_force(model))
