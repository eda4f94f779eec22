import itertools

import numpy as np
import pytest
from oracles import joint, random_model

import anticip as ac
from anticip.troubleshooting.actions import Action

SYMPTOMS = {"Starts": "no", "Water": "low"}


def priced_car(name="car"):
    model = ac.examples.load(name)
    for part, sense in {"Ignition": 4, "Battery": 1, "Radiator": 2}.items():
        model.update(part, costs=ac.Costs(sense=sense, fix=3, replace=5))
    model.update("Starts", costs=ac.Costs(sense=0.5))
    return model


def enumerated(model, evidence, actions):
    """The posteriors, by carrying a weight for every world through each action."""
    nodes, repaired = list(model.nodes.values()), set()
    place = {node.name: index for index, node in enumerate(nodes)}
    tables = [model.table(node.name) for node in nodes]
    worlds = {world: p for world, p in np.ndenumerate(joint(model)) if p}
    for action in [*(Action("sense", *pair) for pair in evidence.items()), *actions]:
        at = place[action.node]
        if action.kind == "sense":
            worlds = {w: p for w, p in worlds.items() if nodes[at].states[w[at]] == action.state}
            continue
        below = [at]
        for index, node in enumerate(nodes):  # parents come first
            if node.name not in repaired and {place[p] for p in node.parents} & set(below):
                below.append(index)
        after, healthy = {}, nodes[at].axis.healthy
        for world, weight in worlds.items():
            redrawn = [i for i in below[1:] if world[at] != healthy or not nodes[i].is_health]
            for states in itertools.product(*(range(len(nodes[i].states)) for i in redrawn)):
                new, p = dict(enumerate(world)) | dict(zip(redrawn, states, strict=True)), weight
                new[at] = healthy
                for i in redrawn:
                    p *= tables[i][(*(new[place[name]] for name in nodes[i].parents), new[i])]
                if p:
                    after[tuple(new.values())] = after.get(tuple(new.values()), 0) + p
        worlds = after
        repaired.add(action.node)
    states, weights = np.array(list(worlds)), np.array(list(worlds.values()))
    counts = [np.bincount(states[:, i], weights, len(n.states)) for i, n in enumerate(nodes)]
    return np.concatenate(counts) / weights.sum()


@pytest.mark.parametrize("seed", range(12))
def test_beliefs_after_repairs_match_enumeration(seed):
    model, rng = random_model(seed, size=5, most_parents=2), np.random.default_rng(seed)
    for name in ("n0", "n1", "n2"):
        model.update(name, role="fault")
    job = ac.Troubleshooter(model)
    for part in rng.choice(["n0", "n1", "n2"], 2):
        for name in sorted({"n4", f"n{rng.integers(4)}"} - job.findings.keys()):
            job.sense(name, str(rng.choice(model.nodes[name].states, p=job.beliefs.of(name))))
        job.replace(str(part))
        expected = enumerated(model, {}, job.actions)
        np.testing.assert_allclose(job.beliefs.values, expected, atol=1e-12)


def test_a_stale_finding_keeps_what_it_taught():
    model = priced_car()
    job = ac.Troubleshooter(model, SYMPTOMS)
    before = job.beliefs.of("Battery")
    job.replace("Radiator")
    assert job.findings == {}
    assert job.stale == SYMPTOMS
    np.testing.assert_allclose(job.beliefs.of("Battery"), before)
    assert job.beliefs.of("Radiator").tolist() == [1, 0]
    assert job.beliefs.of("Water")[1] == pytest.approx(0.3)
    job.sense("Starts", "no")
    assert job.stale == {"Water": "low"}
    np.testing.assert_allclose(job.beliefs.values, enumerated(model, SYMPTOMS, job.actions))
    assert list(job.recommend().tests.index) == ["Battery", "Ignition", "Water"]


def test_a_single_fault_is_about_the_time_before_the_repair():
    job = ac.Troubleshooter(priced_car(), SYMPTOMS, single_fault=True).fix("Radiator")
    assert job.beliefs.of("Starts")[0] == pytest.approx(0.5118, abs=1e-4)
    assert not job.solved
    assert job.next_action() == Action("sense", "Starts")
    assert job.sense("Starts", "yes").solved
    assert job.next_action() is None


def test_cost_log_undo_and_rebuilding():
    model = priced_car("aged car")
    job = ac.Troubleshooter(model, SYMPTOMS, at=2)
    job.sense("Radiator", "ok").sense("Battery", ac.Not("ok")).replace("Battery")
    assert job.cost == 8
    assert job.log.total.tolist() == [2, 3, 8]
    assert job.ages == {"Ignition": 7, "Battery": 0, "Radiator": 5}
    assert model == priced_car("aged car")
    again = ac.Troubleshooter(model, SYMPTOMS, job.actions, at=2)
    np.testing.assert_array_equal(again.beliefs.values, job.beliefs.values)
    assert hash(again.actions) == hash(job.actions)
    assert job.undo().cost == 3
    assert job.beliefs.of("Battery")[1] == 1
    model.update("Radiator", costs=ac.Costs(sense=10))
    assert job.cost == 11
    assert "costing 11" in repr(job)
    assert "Radiator" in job._repr_html_()


def test_the_repair_is_the_cheaper_one_unless_there_is_a_horizon():
    job = ac.Troubleshooter(priced_car("aged car"), {"Battery": "failed"})
    assert job.next_action() == Action("fix", "Battery")
    assert job.next_action(horizon=28, punish=5) == Action("replace", "Battery")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda job: job.sense("Starts", "yes"), "already known"),
        (lambda job: job.sense("Battery"), "Say what was seen"),
        (lambda job: job.sense("Battery", "flat"), "no state 'flat'"),
        (lambda job: job.sense("Battery", "ok"), "cannot hold together"),
        (lambda job: job.fix("Water"), "not a part"),
        (lambda job: job.replace("Batery"), "Did you mean 'Battery'"),
        (lambda job: job.undo(), "no action to undo"),
        (lambda job: job.next_action("hybird"), "Did you mean 'hybrid'"),
        (lambda job: job.play(), "truth="),
        (lambda job: ac.Troubleshooter(job.model, job.evidence, truth={"Starts": "yes"}), "truth="),
        (lambda job: job.take("fix"), "must be an Action"),
    ],
)
def test_a_mistake_changes_nothing(mistake, message):
    job = ac.Troubleshooter(priced_car(), {"Starts": "no", "Ignition": "ok", "Radiator": "ok"})
    with pytest.raises(ac.AnticipError, match=message):
        mistake(job)
    assert job.actions == ()
    assert job.beliefs.of("Battery")[1] == 1


def test_a_second_finding_adds_to_an_open_one():
    model = ac.Model()
    model.add("pump", ["ok", "worn", "seized", "cracked"], role="fault", table=[0.7, 0.1, 0.1, 0.1])
    job = ac.Troubleshooter(model, {"pump": ac.Not("ok")}).sense("pump", ac.Not("worn"))
    np.testing.assert_allclose(job.beliefs.of("pump"), [0, 0, 0.5, 0.5])
    np.testing.assert_allclose(job.sense("pump", [1, 1, 3, 1]).beliefs.of("pump")[2], 0.75)
    with pytest.raises(ac.EvidenceError, match="rules that out"):
        job.sense("pump", "ok")
