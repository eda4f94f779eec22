import numpy as np
import pytest
from oracles import joint, random_model
from synthetic import outcomes, wide_dmatrix

import anticip as ac


def assert_drawn_from(cases, expected):
    """Every cell of the joint distribution is within five standard errors, and zeros are zeros."""
    counts = np.zeros(expected.shape)
    np.add.at(counts, tuple(cases[name].cat.codes for name in cases), 1)
    mean = len(cases) * expected / expected.sum()
    assert not counts[expected == 0].any()
    assert (np.abs(counts - mean) <= 5 * np.sqrt(mean) + 3).all()


@pytest.mark.parametrize("seed", range(15))
def test_cases_follow_the_joint_distribution_with_and_without_evidence(seed):
    model = random_model(seed)
    expected, cases = joint(model), ac.sample(model, 20_000, seed=seed)
    assert_drawn_from(cases, expected)
    last, soft = cases["n6"][0], np.linspace(0.1, 1, expected.shape[5])
    given = ac.sample(model, 20_000, {"n6": last, "n5": soft}, seed=seed)
    hard = np.equal(model.nodes["n6"].states, last)
    assert_drawn_from(given, expected * soft[:, None] * hard)


@pytest.mark.parametrize(
    ("name", "keywords"),
    [("pump", {"at": 20}), ("radio", {"at": 300}), ("car", {"single_fault": True})],
)
def test_cases_agree_with_infer(name, keywords):
    model = ac.examples.load(name)
    cases, beliefs = ac.sample(model, 40_000, **keywords), ac.infer(model, **keywords)
    assert list(cases) == list(model.nodes)
    for node in model.nodes:
        shares = cases[node].value_counts(normalize=True, sort=False)
        np.testing.assert_allclose(shares, beliefs.of(node), atol=0.012)


def chain():
    model = ac.Model()
    model.add("a", table=[1 - 1e-12, 1e-12])
    model.add("b", parents=["a"], gate="or")
    return model


def test_seeing_a_rare_effect_tells_of_its_cause_and_forcing_it_does_not():
    assert set(ac.sample(chain(), 50, {"b": "failed"})["a"]) == {"failed"}
    forced = ac.sample(chain(), 50, do={"b": "failed"})
    assert (set(forced["a"]), set(forced["b"])) == ({"ok"}, {"failed"})
    with pytest.raises(ac.ImpossibleEvidence, match="a=ok, b=failed"):
        ac.sample(chain(), 5, {"a": "ok", "b": "failed"})


def test_a_seed_fixes_the_cases_and_blanking_changes_nothing_else():
    model = random_model(1)
    full, holed = ac.sample(model, 5000, seed=3), ac.sample(model, 5000, seed=3, blank=0.3)
    assert holed.isna().to_numpy().mean() == pytest.approx(0.3, abs=0.01)
    assert full.where(holed.notna()).equals(holed)
    assert not full.equals(ac.sample(model, 5000, seed=4))
    some = ac.sample(model, 9, nodes=["n2", "n1"], blank={"n1": 1})
    assert some.count().to_dict() == {"n2": 9, "n1": 0}


def test_a_wide_model_is_drawn_from_given_its_tests():
    model = wide_dmatrix(200, 100)
    evidence = outcomes(model, 5)
    failed = (ac.sample(model, 4000, evidence) == "failed").mean()
    beliefs = ac.infer(model, evidence)
    assert max(abs(failed[f"F{i}"] - beliefs.of(f"F{i}")[1]) for i in range(200)) < 0.04


@pytest.mark.parametrize(
    "keywords",
    [{"count": -1}, {"count": 1.5}, {"count": 10**10}, {"blank": 30}, {"nodes": ["c"]}],
)
def test_bad_arguments_are_refused(keywords):
    with pytest.raises(ac.AnticipError):
        ac.sample(chain(), **keywords)
