import numpy as np
import pandas as pd
import pytest
from oracles import brute_force, random_model
from synthetic import outcomes, wide_dmatrix

import anticip as ac
from anticip.troubleshooting import pairs

SYMPTOMS = {"Starts": "no", "Water": "low"}


def entropy(model, evidence, faults):
    beliefs, _ = brute_force(model, evidence)
    return sum(-(p[p > 0] * np.log2(p[p > 0])).sum() for p in map(beliefs.get, faults))


@pytest.mark.parametrize("seed", range(12))
def test_information_and_outcomes_match_brute_force(seed):
    model = random_model(seed)
    names = list(model.nodes)
    # Few faults or few tests, so that each side in turn is the one that gets the lanes.
    faults, tests = (names[:2], names[1:]) if seed % 2 else (names[:5], names[4:6])
    evidence = {"n6": list(np.random.default_rng(seed).random(len(model.nodes["n6"].states)))}
    found = ac.recommend(model, evidence, faults=faults, tests=tests)
    now, _ = brute_force(model, evidence)
    assert found.exact
    assert sorted(found.tests.index) == tests
    for test in tests:
        node, expected = model.nodes[test], entropy(model, evidence, faults)
        possible = {s: p for s, p in zip(node.states, now[test], strict=True) if p > 0}
        assert found.outcomes(test).probability.to_dict() == pytest.approx(possible)
        for state, chance in possible.items():
            expected -= chance * entropy(model, evidence | {test: state}, faults)
            then, _ = brute_force(model, evidence | {test: state})
            faulty = {f: then[f][model.nodes[f].axis.active].sum() for f in faults}
            assert found.after(test)[state].to_dict() == pytest.approx(faulty, abs=1e-12)
            assert found.outcomes(test).suspicion[state] == pytest.approx(max(faulty.values()))
        assert found.tests.information[test] == pytest.approx(expected, abs=1e-11)


def test_the_car_of_the_paper():
    new = ac.recommend(ac.examples.load("car"), SYMPTOMS, single_fault=True)
    assert new.faults.probability.to_dict() == pytest.approx(
        {"Radiator": 0.5118, "Battery": 0.3266, "Ignition": 0.1616}, abs=1e-4
    )
    assert list(new.faults.index) == ["Radiator", "Battery", "Ignition"]
    assert new.tests.information.idxmax() == "Radiator"
    assert new.faults.ratio["Radiator"] == pytest.approx(0.5118 / 0.2487, abs=1e-3)
    assert new.outcomes("Radiator").suspect.to_dict() == {"ok": "Battery", "failed": "Radiator"}
    aged = ac.recommend(ac.examples.load("aged car"), pd.Series(SYMPTOMS), single_fault=True)
    assert aged.faults.index[0] == aged.tests.information.idxmax() == "Battery"


def test_time_and_interventions_are_as_in_infer():
    model = ac.examples.load("aged car")
    options = {"at": 7, "do": {"Battery": "ok"}}
    found = ac.recommend(model, {"Starts": "no"}, **options)
    beliefs = ac.infer(model, {"Starts": "no"}, **options)
    assert found.faults.probability["Radiator"] == pytest.approx(beliefs.of("Radiator")[1])
    assert sorted(found.tests.index) == ["Ignition", "Radiator", "Water"]


def test_costs_that_are_unknown_or_zero():
    model = ac.examples.load("cooling")
    for name, cost in {"Bearing": 10, "Seal": 30, "Vibration": 2, "Puddle": 0}.items():
        model.update(name, costs=ac.Costs(sense=cost))
    tests = ac.recommend(model, {"Heat alarm": "ringing"}).tests
    assert tests.cost[["Fan", "Flow meter"]].tolist() == [20, 2]
    assert tests.assumed[["Fan", "Puddle"]].tolist() == [True, False]
    assert tests.index[0] == "Puddle"
    assert tests.value.is_monotonic_decreasing
    # A free test that tells nothing about the chosen fault is worth nothing.
    assert ac.recommend(model, faults="Fan").tests.value["Puddle"] == 0


def test_nothing_left_to_learn():
    model = ac.examples.load("car")
    found = ac.recommend(model, {"Starts": "yes"})
    assert found.best is None
    assert found.outcomes("Water").suspect.tolist() == [None, None]
    assert "ruled out" in repr(found)
    assert "No test" in ac.recommend(model, tests=[])._repr_html_()


def test_the_approximation_ranks_like_the_exact_answer():
    model = wide_dmatrix(40, 16, seen=4)
    evidence = outcomes(model, 2, others_pass=False)
    exact = ac.recommend(model, evidence)
    rough = ac.recommend(model, evidence, method="approximate")
    assert exact.exact
    assert not rough.exact
    assert "approximate" in repr(rough)
    bits = exact.tests.information
    assert (rough.tests.information - bits).abs().max() < 0.05 * bits.max()


def test_a_wide_model_points_at_the_suspects_of_a_failed_test():
    model = wide_dmatrix(300, 150)
    found = ac.recommend(model, {"T0": "fail"})
    assert not found.exact
    sources = {found.best, *model.nodes[found.best].parents}
    assert sources & set(model.nodes["T0"].parents)
    after = ac.infer(model, {"T0": "fail", found.best: found.after(found.best).columns[1]})
    expected = [after.of(name)[1] for name in found.faults.index]
    np.testing.assert_allclose(found.after(found.best).iloc[:, 1], expected, atol=0.03)
    with pytest.raises(ac.TooWide, match="method='exact'"):
        ac.recommend(model, {"T0": "fail"}, method="exact")


def test_the_plot_shows_both_rankings():
    model = ac.examples.load("cooling")
    model.update("Puddle", costs=ac.Costs(sense=0))
    job = ac.Troubleshooter(model, {"Heat alarm": "ringing"})
    faults, tests = (each.yaxis.major_label_overrides for each in ac.plot(job).children)
    assert faults[0].startswith(job.recommend().faults.index[0])
    assert list(tests.values()) == list(job.recommend().tests.index)


def test_names_stay_text():
    model = ac.Model()
    model.add("<b>pump", role="fault", table=[0.9, 0.1])
    model.add("<i>", ["<u>", "no"], role="test", noisy_or={"<b>pump": 0.9})
    html = ac.recommend(model)._repr_html_()
    assert "&lt;b&gt;pump" in html
    assert not any(tag in html for tag in ("<b>", "<i>", "<u>"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"evidence": pd.DataFrame({"Starts": ["no"]})}, "one case"),
        ({"evidence": {"Start": "no"}}, "Did you mean 'Starts'"),
        ({"evidence": {"Starts": "yes", "Battery": "failed"}}, "cannot hold together"),
        ({"faults": ["Batery"]}, "Did you mean 'Battery'"),
        ({"faults": []}, "no faults"),
        ({"do": "Battery"}, "do= must be a dict"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ac.AnticipError, match=message):
        ac.recommend(ac.examples.load("car"), **arguments)


@pytest.mark.parametrize("seed", range(25))
def test_a_single_fault_by_its_culprits_matches_the_circuit(seed, monkeypatch):
    model = random_model(seed, most_parents=1 + seed % 3)
    faults = [name for name, node in model.nodes.items() if not node.parents][: 1 + seed % 4]
    keywords = {"faults": [*dict.fromkeys([*faults, "n5"])], "tests": list(model.nodes)}
    for name in faults:
        count = len(model.nodes[name].states)
        model.update(name, table=np.random.default_rng(seed).dirichlet(np.ones(count)))
    seen = ac.sample(model, 1, single_fault=faults, nodes=["n4", "n6"], seed=seed).iloc[0]
    expected = ac.recommend(model, seen, single_fault=faults, **keywords).tests.information
    monkeypatch.setattr(pairs, "_FEW_PRODUCTS", -1)
    found = ac.recommend(model, seen, single_fault=faults, **keywords)
    assert found.exact
    np.testing.assert_allclose(found.tests.information[expected.index], expected, atol=1e-9)


def test_a_single_fault_in_a_wide_d_matrix_is_exact():
    model, seen = wide_dmatrix(100, 50, 4), {"T0": "fail", "T1": "pass"}
    found = ac.recommend(model, seen, single_fault=True)
    assert found.exact
    after = ac.infer(model, seen | {"T2": "fail"}, single_fault=True)
    expected = [after.of(name)[1] for name in found.faults.index]
    np.testing.assert_allclose(found.after("T2")["fail"], expected)
    job = ac.Troubleshooter(model, seen, single_fault=True).replace(found.faults.index[0])
    assert job.recommend().exact
