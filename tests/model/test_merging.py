"""Merging models by name, and duplicate nodes, against probabilities worked out by hand."""

import numpy as np
import pytest
from oracles import brute_force, joint, random_model

import anticip as ac
from anticip.model import Remark, Report


def build(name="m", **nodes):
    """A number is a root's probability of failure, and None a placeholder root."""
    for key, given in nodes.items():
        if not isinstance(given, dict):
            nodes[key] = {} if given is None else {"table": [1 - given, given]}
    return ac.Model.build(nodes, name=name)


def failed(model, name, evidence=None):
    return brute_force(model, evidence)[0][name][1]


def said(model, kind):
    return " ".join(remark.text for remark in model.report.remarks if remark.kind == kind)


def test_a_tree_a_matrix_and_an_fmea_make_one_model():
    tree = build("tree", a=0.1, b=0.2, top={"parents": ["a", "b"], "gate": "and"})
    test = {"states": ["pass", "fail"], "noisy_or": {"a": 0.9}, "role": "test"}
    matrix = build("matrix", a=None, t=test)
    fmea = build("fmea", a=0.5, t={"noisy_or": {"b": 0.5}, "role": "effect", "severity": 3}, b=None)
    before = matrix.copy()
    merged = ac.merge(matrix, tree, fmea)
    assert list(merged.nodes) == ["a", "t", "b", "top"]
    assert failed(merged, "top") == pytest.approx(0.02)
    assert failed(merged, "t") == pytest.approx(1 - (1 - 0.09) * (1 - 0.1))
    assert (merged.nodes["t"].role, merged.nodes["t"].severity) == ("test", 3)
    assert not any(node.placeholder for node in merged.nodes.values())
    assert said(merged, "conflict") == (
        "a has two priors. P(failed) = 0.1 is kept, and P(failed) = 0.5 is left out."
    )
    assert matrix == before


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("gate", "logic"), [("and", 0.02), ("or", 0.28)])
def test_a_list_of_causes_never_bypasses_a_gate(order, gate, logic):
    tree = build("tree", a=0.1, b=0.2, top={"parents": ["a", "b"], "gate": gate})
    fmea = build("fmea", a=0.1, c=0.3, top={"noisy_or": {"a": 0.9, "c": 0.5}, "leak": 0.01})
    merged = ac.merge(*[tree, fmea][::order])
    assert failed(merged, "top") == pytest.approx(1 - (1 - logic) * (1 - 0.15))
    assert "direct links from 'a'" in said(merged, "conflict")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("prior", [0, 1e-12, 0.01, 0.9])
def test_a_real_prior_survives_placeholder_causes(order, prior):
    fmea = build("fmea", x=None, y=None, a={"noisy_or": {"x": 1, "y": 0.5}, "placeholder": True})
    merged = ac.merge(*[build(a=prior), fmea][::order])
    assert merged.nodes["a"].parents == ("x", "y")
    assert failed(merged, "a") == pytest.approx(prior, rel=1e-12, abs=0)


def test_a_real_prior_survives_a_placeholder_table():
    merged = ac.merge(build(a=0.1), build(x=0.3, a={"parents": ["x"]}))
    assert (merged.nodes["a"].parents, failed(merged, "a")) == (("x",), pytest.approx(0.1))


def test_real_causes_replace_a_prior_and_say_so():
    merged = ac.merge(build(a=0.1), build(x=0.3, a={"noisy_or": {"x": 0.5}}))
    assert failed(merged, "a") == pytest.approx(0.15)
    assert "P(failed) = 0.1 is left out" in said(merged, "conflict")


def test_states_are_matched_by_name_or_health_or_else_kept_apart():
    first = build(a=None, b=None, c=0.1)
    second = build(
        "second",
        a={"states": ["failed", "ok"], "table": [0.2, 0.8]},
        b={"states": ["yes", "no"], "table": [0.3, 0.7]},
        c={"states": ["ok", "hot", "cold"], "table": [0.5, 0.25, 0.25]},
        all={"parents": ["a", "b", "c"], "gate": "and"},
    )
    merged = ac.merge(first, second)
    assert [failed(merged, name) for name in ("a", "b", "c", "all")] == pytest.approx(
        [0.2, 0.3, 0.1, 0.03]
    )
    assert "now 'c (second)'" in said(merged, "conflict")


def test_an_arc_that_would_close_a_cycle_is_left_out():
    merged = ac.merge(
        build(a=0.1, b={"noisy_or": {"a": 1}}), build(b=None, a={"noisy_or": {"b": 1}})
    )
    assert (merged.arcs, failed(merged, "a")) == ([("a", "b")], pytest.approx(0.1))
    assert "cycle" in said(merged, "conflict")


def test_near_names_are_suggested_and_other_time_units_refused():
    assert "'Oil_pump' and 'oil pump'" in said(
        ac.merge(build(Oil_pump=0.1), build(**{"oil pump": 0.1})), "suggestion"
    )
    monthly = ac.Model(time_unit="month")
    monthly.add("a", ratings={"rate": 0.1})
    with pytest.raises(ac.ModelError, match="time_unit"):
        ac.merge(build(), monthly)


@pytest.mark.parametrize("seed", range(30))
def test_merging_is_idempotent_and_always_valid(seed):
    model = random_model(seed, size=5)
    same = ac.merge(model, model)
    assert (same.nodes, said(same, "conflict")) == (model.nodes, "")
    other, rng = random_model(seed + 100, size=5), np.random.default_rng(seed)
    for name in model.nodes:
        for each in (model, other):
            each.update(name, states=["s0", "s1"], healthy="s0", placeholder=rng.random() < 0.3)
    reverse = dict(zip(other.nodes, rng.permutation(list(other.nodes)), strict=True))
    for old in reverse:
        other.rename(old, f"was {old}")
    for old, new in reverse.items():
        other.rename(f"was {old}", new)
    merged = ac.merge(model, other)
    assert ac.Model.build({n: merged.keywords(n) for n in merged.nodes}).nodes == merged.nodes
    assert joint(merged).sum() == pytest.approx(1)


def test_like_worded_effects_become_one_in_one_edit():
    model = build(
        a=0.1,
        b=0.2,
        e1={"noisy_or": {"a": 0.9}, "leak": 0.01, "severity": 4},
        e2={"noisy_or": {"b": 0.5}, "leak": 0.02, "severity": 7},
        alarm={"noisy_or": {"e1": 0.6, "e2": 0.8}},
    )
    model.describe(report=Report("sheet", (Remark("suggestion", "Merge them.", "", ("e1", "e2")),)))
    heard = []
    model.observe(lambda: heard.append(list(model.nodes)))
    node = ac.merge_nodes(model, ["e1", "e2"], into="no flow")
    assert heard == [["a", "b", "no flow", "alarm"]]
    assert failed(model, "alarm") == pytest.approx(0.8 * (1 - 0.91 * 0.9 * 0.98))
    assert (node.severity, said(model, "suggestion")) == (7, "")
    assert all(set(remark.nodes) <= set(model.nodes) for remark in model.report.remarks)


@pytest.mark.parametrize("names", [["a", "c"], ["c", "a"]])
def test_a_child_of_both_keeps_the_rows_where_they_agree(names):
    rows = np.arange(8).reshape(2, 2, 2) / 10
    table = np.stack([1 - rows, rows], axis=-1)
    vote = {"parents": [*"abc"], "gate": "k_of_n", "k": 2}
    model = build(a=0.1, b=0.2, c=0.1, t={"parents": [*"abc"], "table": table}, vote=vote)
    ac.merge_nodes(model, names)
    for state, index in [("ok", 0), ("failed", 1)]:
        evidence = {names[0]: state, "b": "ok"}
        assert failed(model, "t", evidence) == pytest.approx(rows[index, 0, index])
        assert failed(model, "vote", evidence) == index


@pytest.mark.parametrize("into", ["a", "b"])
def test_an_arc_between_the_duplicates_goes(into):
    model = build(x=0.5, a=0.1, b={"noisy_or": {"a": 0.9}}, c={"noisy_or": {"b": 1, "x": 1}})
    ac.merge_nodes(model, ["a", "b"], into)
    assert (model.arcs, failed(model, into)) == ([(into, "c"), ("x", "c")], pytest.approx(0.1))


@pytest.mark.parametrize(
    ("names", "why"),
    [
        (["a", "c"], "cycle"),
        (["a", "d"], "don't match"),
        (["a"], "two or more"),
        (["a", "z"], "'z'"),
    ],
)
def test_a_refused_merge_changes_nothing(names, why):
    model = build(a=0.1, b={"noisy_or": {"a": 1}}, c={"noisy_or": {"b": 1}}, d={"states": [*"xyz"]})
    before = model.copy()
    with pytest.raises(ac.ModelError, match=why):
        ac.merge_nodes(model, names)
    assert model.snapshot() == before.snapshot()


def test_a_real_prior_survives_a_chain_of_placeholders():
    fmea = build(x=None, y={"noisy_or": {"x": 1}}, a={"noisy_or": {"x": 1, "y": 1}})
    assert failed(ac.merge(fmea, build(a=0.1)), "a") == pytest.approx(0.1)
