"""Models that are too wide to compile whole."""

import numpy as np
import pandas as pd
import pytest
from oracles import brute_force, random_model
from peers import leaves, sampled_evidence
from synthetic import outcomes, wide_dmatrix, wide_fmea

import anticip as ac
from anticip import progress


@pytest.fixture(scope="module")
def matrix():
    return wide_dmatrix(faults=300, tests=150)


def quickscore(model, evidence, fault=None):
    """P(evidence, and the fault if given) by inclusion-exclusion over the failed tests."""
    failed = [test for test, outcome in evidence.items() if outcome == "fail"]
    passed = [test for test in evidence if test not in failed]
    total = 0.0
    for subset in range(2 ** len(failed)):
        quiet = passed + [test for i, test in enumerate(failed) if subset >> i & 1]
        term = (-1.0) ** subset.bit_count() * 0.98 ** len(quiet)
        for name, node in model.nodes.items():
            if node.role == "fault":
                ok, bad = model.table(name)
                seen = sum(name in model.nodes[test].parents for test in quiet)
                term *= ok * (name != fault) + bad * (0.05 / 0.98) ** seen
        total += term
    return total


def test_a_dmatrix_is_exact(matrix):
    suspect = max(matrix.nodes, key=lambda name: len(matrix.children(name)))
    tests = matrix.children(suspect)
    evidence = {f"T{i}": "pass" for i in range(20) if f"T{i}" not in tests}
    evidence |= dict.fromkeys(tests[:3], "fail")
    beliefs, total = ac.infer(matrix, evidence, method="exact"), quickscore(matrix, evidence)
    assert beliefs.exact
    assert beliefs.log_evidence == pytest.approx(np.log(total), abs=1e-8)
    assert beliefs[suspect][1] == pytest.approx(quickscore(matrix, evidence, suspect) / total)
    for test in {*tests[3:], *(f"T{i}" for i in range(140, 150))} - evidence.keys():
        passes = quickscore(matrix, evidence | {test: "pass"}) / total
        assert beliefs[test][0] == pytest.approx(passes)


def test_the_last_resort_says_so_and_exact_refuses(matrix):
    evidence = outcomes(matrix, 100)
    beliefs = ac.infer(matrix, evidence)
    assert not beliefs.exact
    assert 0 < beliefs.error.max() < 0.2
    assert "Approximate" in repr(beliefs)
    assert "Approximate" in beliefs._repr_html_()
    assert "error" in beliefs.to_pandas()
    assert "error" in beliefs.to_xarray()
    assert beliefs["F0"].attrs["approximate"]
    assert np.array_equal(beliefs.values, ac.infer(matrix, evidence).values)
    with pytest.raises(ac.TooWide, match=r"too wide.*(about|over) \de\+\d\d entries") as raised:
        ac.infer(matrix, evidence, method="exact")
    assert raised.value.size > 1e9


def test_cases_are_answered_one_by_one(matrix):
    rows = [outcomes(matrix, 5), outcomes(matrix, 3, others_pass=False), outcomes(matrix, 5)]
    beliefs = ac.infer(matrix, pd.DataFrame(rows))
    assert beliefs.exact
    np.testing.assert_allclose(beliefs.values, [ac.infer(matrix, row).values for row in rows])


@pytest.mark.parametrize("failed", [3, 100])
def test_a_conflict_is_named(matrix, failed):
    model = matrix.copy()
    model.add("both", parents=["F1", "F2"], gate="and")
    with pytest.raises(ac.ImpossibleEvidence) as raised:
        ac.infer(model, outcomes(matrix, failed) | {"both": "failed", "F2": "ok"})
    assert raised.value.conflict == {"both": "failed", "F2": "ok"}


def assert_within_error(rough, exact):
    off = np.abs(rough.values - exact)
    assert (off <= 6 * rough.error + 1e-12).all()
    assert (off > 3 * rough.error + 1e-12).mean() < 0.05
    assert rough.error.max() < 0.05


@pytest.mark.parametrize("seed", range(25))
def test_sampling_is_within_its_error_of_enumeration(seed):
    model = random_model(seed, size=9, most_parents=5)
    (evidence,) = sampled_evidence(model, ["n8", "n7", "n4"], 1, seed)
    expected, total = brute_force(model, evidence)
    rough = ac.infer(model, evidence, method="approximate", samples=16384)
    assert not rough.exact
    assert_within_error(rough, np.concatenate([*expected.values()]))
    assert rough.log_evidence == pytest.approx(np.log(total), abs=0.1)


def test_sampling_is_within_its_error_on_wide_models(matrix):
    shared, fmea = wide_dmatrix(40, 20, 6, misses="shared"), wide_fmea(300)
    for model, evidence in [
        (matrix, outcomes(matrix, 15)),
        (shared, outcomes(shared, 6)),
        (fmea, {"E1": "failed", "E2": "failed"}),
    ]:
        exact = ac.infer(model, evidence, method="exact")
        assert_within_error(ac.infer(model, evidence, method="approximate"), exact.values)


def test_the_error_covers_states_that_every_particle_misses(corpus):
    tree = ac.read_fault_tree(corpus / "fault-trees" / "baobab3.xml")
    for name, node in tree.nodes.items():
        if not node.parents:
            tree.update(name, table=[0.99, 0.01])
    evidence = dict.fromkeys(leaves(tree), "failed")
    rough = ac.infer(tree, evidence, method="approximate")
    assert (np.abs(rough.values - ac.infer(tree, evidence).values) <= 4 * rough.error).all()


def test_slow_work_shows_a_bar_and_can_be_stopped(monkeypatch, capsys):
    model = wide_fmea()
    evidence = dict.fromkeys([name for name in model.nodes if name[0] == "E"][:2], "failed")
    monkeypatch.setattr(progress, "_PAUSE", 0)
    monkeypatch.setattr(progress, "_QUIET", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    expected = ac.infer(model.copy(), evidence)
    assert "Ordering" in capsys.readouterr().err

    for patience in (0, 10, 100):
        news = iter(range(patience))

        def interrupt(stage, share, news=news):
            assert 0 <= share <= 1
            if next(news, None) is None:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt), progress.listening(interrupt):
            ac.infer(model, evidence)
    np.testing.assert_array_equal(ac.infer(model, evidence).values, expected.values)


def test_a_single_fault_on_a_wide_matrix_is_exact():
    model = wide_dmatrix(200, 100, misses="shared")
    evidence, faults = outcomes(model, 3), [f"F{fault}" for fault in range(200)]
    weights = np.array([model.table(fault)[1] / model.table(fault)[0] for fault in faults])
    for test, outcome in evidence.items():
        fails = np.where(np.isin(faults, model.nodes[test].parents), 0.95, 0.02)
        weights *= fails if outcome == "fail" else 1 - fails
    beliefs = ac.infer(model, evidence, single_fault=True)
    assert beliefs.exact
    np.testing.assert_allclose([beliefs.of(f)[1] for f in faults], weights / weights.sum())
