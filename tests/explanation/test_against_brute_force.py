"""Explanations of seeded random networks, with zeros, soft findings and noisy nodes."""

import itertools

import networkx as nx
import numpy as np
import oracles
import pytest
from explanation_oracles import weighted, with_findings

import anticip as ac

SEEDS = range(12)


@pytest.mark.usefixtures("width")
@pytest.mark.parametrize("seed", SEEDS)
def test_most_probable(seed):
    model, evidence = with_findings(seed)
    weights = weighted(model, evidence)
    found = ac.most_probable(model, evidence)
    place = tuple(node.index(found[name]) for name, node in model.nodes.items())
    assert found.exact
    assert weights[place] == pytest.approx(weights.max(), rel=1e-7)
    assert found.probability == pytest.approx(weights[place] / weights.sum(), rel=1e-10)


@pytest.mark.usefixtures("width")
@pytest.mark.parametrize("seed", SEEDS)
def test_diagnoses(seed):
    model, evidence = with_findings(seed)
    chosen = sorted(np.random.default_rng(seed).choice(len(model.nodes), 4, replace=False))
    others = tuple(set(range(len(model.nodes))) - set(chosen))
    after, before = (weighted(model, each).sum(axis=others) for each in (evidence, {}))
    after /= after.sum()
    nodes = [model.nodes[f"n{index}"] for index in chosen]
    found = ac.diagnoses(model, evidence, k=7, faults=[node.name for node in nodes])
    expected = np.sort(after[after > 0])[::-1][:7]
    np.testing.assert_allclose([each.probability for each in found], expected, rtol=1e-7)
    places = [tuple(n.index(each.faults.get(n.name, n.healthy)) for n in nodes) for each in found]
    assert len(set(places)) == len(places)
    for each, place in zip(found, places, strict=True):
        truth = after[place], before[place], after[place] / before[place]
        assert each[1:] == pytest.approx(truth, rel=1e-10)


@pytest.mark.usefixtures("width")
@pytest.mark.parametrize("seed", SEEDS)
def test_explain(seed):
    model, evidence = with_findings(seed)
    node = model.nodes[f"n{seed % 5}"]

    def belief(findings):
        return oracles.brute_force(model, findings)[0][node.name] @ node.axis.active

    found = ac.explain(model, evidence, target=node.name)
    assert (found.belief, found.prior) == pytest.approx((belief(evidence), belief({})))
    assert found.findings.keys() == evidence.keys()
    for name, row in found.to_pandas().iterrows():
        without = belief({other: x for other, x in evidence.items() if other != name})
        expected = without, found.belief - without, belief({name: evidence[name]})
        assert (row.without, row.change, row.alone) == pytest.approx(expected)
        if 0 < found.belief < 1 - 1e-9:
            odds = found.belief / (1 - found.belief) * (1 - without) / without
            assert row.factor == pytest.approx(odds)


@pytest.mark.usefixtures("width")
@pytest.mark.parametrize("seed", SEEDS)
def test_conflict(seed):
    model, evidence = with_findings(seed)

    def chance(names):
        return weighted(model, {name: evidence[name] for name in names}).sum()

    found = ac.conflict(model, evidence)
    apart = np.prod([chance([name]) for name in evidence])
    assert found.measure == pytest.approx(np.log2(apart / chance(evidence)), abs=1e-9)
    for name, row in found.to_pandas().iterrows():
        expected = chance(evidence) / chance(evidence.keys() - {name})
        assert (row.prior, row.expected) == pytest.approx((chance([name]), expected))


@pytest.mark.parametrize("seed", SEEDS)
def test_joint(seed):
    model, evidence = with_findings(seed)
    chosen = np.random.default_rng(seed).choice(len(model.nodes), 1 + seed % 3, replace=False)
    weights = weighted(model, evidence)
    expected = np.einsum(weights, range(weights.ndim), chosen) / weights.sum()
    found = ac.joint(model, evidence, nodes=[f"n{index}" for index in chosen])
    assert found.dims == tuple(f"n{index}" for index in chosen)
    np.testing.assert_allclose(found, expected, rtol=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_d_separation_against_networkx(seed):
    model, evidence = with_findings(seed, most_parents=2)
    graph = nx.DiGraph(model.arcs)
    graph.add_nodes_from(model.nodes)
    hard = {name for name, finding in evidence.items() if isinstance(finding, str)}
    graph.add_edges_from((name, f"{name} seen") for name in evidence.keys() - hard)
    given = hard | {f"{name} seen" for name in evidence.keys() - hard}
    for a, b in itertools.permutations(sorted(model.nodes.keys() - hard), 2):
        assert ac.d_separated(model, a, b, evidence) == nx.is_d_separator(graph, a, b, given)
