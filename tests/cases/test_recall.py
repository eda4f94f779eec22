import itertools
import math
import random

import networkx
import numpy as np
import pytest

import anticip as ac

STUCK = {"Overpull": "yes", "Pressure spike": "yes"}


@pytest.fixture
def car():
    model = ac.Model("car")
    model.add("battery", ["ok", "flat"], role="fault", table=[0.98, 0.02])
    model.add("lights", ["on", "off"], parents=["battery"], table=[[0.99, 0.01], [0.1, 0.9]])
    model.add("smell", ["no", "yes"], noisy_or={"battery": 0.3}, leak=0.001)
    model.add("horn", ["loud", "faint", "dead"], table=[0.8, 0.1, 0.1])
    return model


def flat(beliefs):
    return beliefs.of("battery")[1]


def test_equation_1_weighs_the_shared_findings_by_their_relevance(car):
    findings = {"lights": "off", "smell": "yes", "horn": "dead"}
    car.add_case(findings, relevance={"lights": 0.9, "smell": 0.5, "horn": 0.2})
    (match,) = ac.recall(car, {"lights": "off", "smell": "no", "battery": "ok"}).matches
    assert match.similarity == pytest.approx(0.9 / 1.6)
    assert [each.kind for each in match.reasons] == ["shared", "differs", "not observed"]
    assert ac.recall(car, {"horn": ac.Not("loud")}).matches[0].similarity == 0.5 * 0.2 / 1.6
    car.relate("lights", "smell", strength=1)
    assert ac.recall(car, findings).matches[0].similarity == 1


def test_paths_of_081_and_064_give_09316(car):
    car.add_case({"smell": "yes"})
    for concept, strength in {"acid": 0.9, "heat": 0.8}.items():
        car.relate("lights", concept, "implies", strength)
        car.relate(concept, "smell", "causes", strength)
    (match,) = ac.recall(car, {"lights": "off"}).matches
    assert (match.similarity, match.direct_similarity) == (pytest.approx(0.9316), 0)
    assert "0.81: lights —implies 0.9→ acid —causes 0.9→ smell" in match.explanation
    assert ac.recall(car, {"lights": "off"}, threshold=0.7).matches[0].similarity == 0.81
    assert ac.recall(car, {"lights": "on"}).matches == ()


def test_a_node_does_not_make_its_own_states_alike(car):
    car.add_case({"horn": "dead"})
    car.relate("horn", "wiring")
    assert ac.recall(car, {"horn": "faint"}).matches == ()
    car.relate(("horn", "faint"), ("horn", "dead"), strength=0.6)
    assert ac.recall(car, {"horn": "faint"}).matches[0].similarity == 0.6


@pytest.mark.parametrize("weight", [1, 0, 2.5])
def test_equation_2_averages_the_posteriors(car, weight):
    car.add_case({"lights": "off", "horn": "dead"}, confirmed={"battery": "flat"})
    car.add_case({"lights": "off", "smell": "no"}, relevance={"smell": 3})
    found = ac.recall(car, {"lights": "off"}, network_weight=weight)
    own = 0.02 * 0.9 / (0.02 * 0.9 + 0.98 * 0.01)
    second = 0.02 * 0.9 * 0.7 / (0.02 * 0.9 * 0.7 + 0.98 * 0.01)
    fused = (weight * own + 0.5 * 1 + 0.25 * second) / (weight + 0.75)
    row = found.ranking.loc["battery"]
    assert [row.fused, row.network, row.ratio] == pytest.approx([fused, own, fused / 0.02])
    assert flat(found.beliefs) == row.fused


def test_what_is_observed_stays_certain(car):
    car.add_case({"lights": "off"}, confirmed={"battery": "flat"})
    assert flat(ac.recall(car, {"lights": "off", "battery": "ok"}).beliefs) == 0


def test_posteriors_follow_the_model_even_when_it_rules_a_case_out(car):
    car.add_case({"lights": "off"}, name="open")
    car.add_case({"lights": "off"}, confirmed={"battery": "flat"}, name="closed")
    ac.recall(car, {"lights": "off"})
    car.update("battery", table=[0.5, 0.5])
    assert flat(ac.recall(car, {"lights": "off"}).matches[1].beliefs) == pytest.approx(90 / 91)
    car.update("battery", table=[1, 0])
    found = ac.recall(car, {"lights": "off"})
    assert "impossible" in found.matches[0].explanation
    assert flat(found.beliefs) == pytest.approx(1 / 3)


def test_an_ageing_model_is_asked_at_the_given_time():
    model, seen = ac.examples.load("aged car"), {"Starts": "no"}
    model.add_case(seen, confirmed={"Radiator": "failed"})
    found = ac.recall(model, seen, at=4, single_fault=True)
    own = ac.infer(model, seen, at=4, single_fault=True).of("Battery")[1]
    assert found.beliefs.of("Battery")[1] == pytest.approx(own / 2)


@pytest.mark.parametrize("seed", range(5))
def test_retrieval_matches_a_plain_search_through_networkx(seed):
    rng, model, names = random.Random(seed), ac.Model(), [f"n{i}" for i in range(9)]
    for name in names:
        model.add(name)
    for a, b in rng.sample(list(itertools.permutations([*names, "x", "y"], 2)), 14):
        model.relate(a, b, strength=rng.uniform(0.4, 1))

    def some():
        return {name: rng.choice(["ok", "failed"]) for name in rng.sample(names, rng.randint(1, 5))}

    for _ in range(60):
        model.add_case(seen := some(), relevance={name: rng.random() for name in seen})
    graph = networkx.MultiGraph([(r.source, r.target, vars(r)) for r in model.relations])
    graph.add_nodes_from(names)

    def alike(one, other):
        if one[0] == other[0] or "ok" in (one[1], other[1]):
            return float(one == other)
        paths = networkx.all_simple_edge_paths(graph, one[0], other[0])
        strengths = [math.prod(graph.edges[edge]["strength"] for edge in path) for path in paths]
        return 1 - math.prod(1 - each for each in strengths if each > 0.3)

    evidence = some()
    best = {
        term: max(alike(each, term) for each in evidence.items())
        for term in itertools.product(names, ["ok", "failed"])
    }
    scores = [
        np.average([best[t] for t in c.findings.items()], weights=[*c.relevance.values()])
        for c in model.cases
    ]
    found = ac.recall(model, evidence, k=7).matches
    assert [each.similarity for each in found] == pytest.approx(sorted(scores)[:-8:-1])
    for each in found:
        assert each.similarity == pytest.approx(scores[model.cases.position(each.case.name)])


def test_ties_go_to_the_fuller_case_and_then_the_later(car):
    seen = {"lights": "off", "smell": "yes"}
    car.add_cases({"findings": each} for each in [seen, *[{"lights": "off"}] * 9])
    assert list(ac.recall(car, seen).cases.index) == ["case 1", "case 10", "case 9"]


def test_too_many_paths_are_refused(car):
    for a, b in itertools.combinations(["lights", *"abcdefghijk"], 2):
        car.relate(a, b, strength=1)
    with pytest.raises(ac.AnticipError, match="Raise threshold="):
        ac.recall(car, {"lights": "off"})


@pytest.mark.parametrize(
    "wrong", [{"k": 0}, {"k": 1.5}, {"network_weight": -1}, {"threshold": 2}, {"faults": ["x"]}]
)
def test_wrong_settings_are_refused(car, wrong):
    with pytest.raises(ac.AnticipError):
        ac.recall(car, {}, **wrong)


def test_without_cases_the_answer_is_the_networks(car):
    found = ac.recall(car, {"lights": "off"})
    assert found.beliefs is found.network
    assert "no cases" in repr(found)


def test_the_drilling_cases_overturn_the_network():
    model = ac.examples.load("drilling")
    assert model.cases.synthetic == len(model.cases)
    model.update_case("Birch 3", solution="<b>Mud</b>")
    found = ac.recall(model, STUCK)
    assert found.suspects[0].node == "Unstable shale"
    assert found.ranking.network.idxmax() == "Poor hole cleaning"
    assert "&lt;b&gt;Mud" in found._repr_html_()
    assert list(ac.plot(found).renderers[-1].data_source.data["x"]) == list(found.ranking.network)


@pytest.mark.parametrize("twins", [True, False])
def test_evaluation_is_recall_without_each_case(twins):
    model = ac.examples.load("drilling")
    model.add_case(model.cases["Elm 3"].findings, confirmed={"Fractured formation": "yes"})
    model.update("Kick", table=[1, 0])  # so that two cases are impossible
    found = ac.evaluate_recall(model, twins=twins)
    for case in model.cases:
        rest = model.copy()
        same = [each.name for each in model.cases if each.findings == case.findings]
        rest.remove_case(*([case.name] if twins else same))
        both, alone = (ac.recall(rest, case.findings, network_weight=w).ranking for w in (1, 0))
        tops = both.network.idxmax(), alone.fused.idxmax(), both.fused.idxmax()
        assert list(found.hits.loc[case.name]) == [top in case.confirmed for top in tops]
    assert found.twins == 2 * twins
    table = found.to_pandas()
    gain = (table.accuracy["fused"] - table.accuracy) * len(model.cases)
    assert list(table.fixed - table.spoilt) == pytest.approx(list(gain))
    assert ac.plot(found).title.text.startswith("Accuracy on 13 cases")


def test_cases_that_were_held_out_are_tried_against_all():
    model = ac.examples.load("drilling")
    new = [{"findings": STUCK, "confirmed": {"Unstable shale": "yes"}}]
    assert list(ac.evaluate_recall(model, new).accuracy) == [0, 1, 1]


def test_a_row_of_a_table_is_evidence_and_a_table_can_be_held_out():
    model = ac.examples.load("drilling")
    table = ac.sample(model, 20, single_fault=True)
    row = table.iloc[0].drop([name for name, node in model.nodes.items() if node.is_health])
    assert ac.recall(model, row).suspects == ac.recall(model, row.to_dict()).suspects
    held_out = ac.read_cases(model.copy(), table)
    by_table, by_cases = (ac.evaluate_recall(model, each).hits for each in (table, held_out))
    assert by_table.to_numpy().tolist() == by_cases.to_numpy().tolist()
    assert len(model.cases) == 12
