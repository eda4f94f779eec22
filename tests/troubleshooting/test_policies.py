import numpy as np
import pytest
from optimum import excess, small_system

import anticip as ac
from anticip.troubleshooting.actions import Action
from anticip.troubleshooting.policies import POLICIES

SYMPTOMS = {"Starts": "no", "Water": "low"}


@pytest.mark.parametrize("repairs", [False, True])
def test_look_ahead_is_within_two_percent_of_the_optimum(repairs):
    found = np.array([excess(small_system(seed, repairs=repairs)) for seed in range(6)])
    assert found.min() > -1e-9
    assert found.mean() < 0.02


def test_a_cheap_part_is_replaced_on_suspicion_if_a_symptom_would_tell():
    model = ac.examples.load("car")
    for part, new in {"Ignition": 50, "Battery": 2, "Radiator": 50}.items():
        model.update(part, costs=ac.Costs(sense=10, replace=new))
    model.update("Starts", costs=ac.Costs(sense=1))
    options = {"single_fault": True, "tests": []}
    assert ac.Troubleshooter(model, **options).next_action().kind == "sense"
    job = ac.Troubleshooter(model, {"Starts": "no"}, truth={"Radiator": "failed"}, **options)
    assert job.play().actions[:2] == (Action("replace", "Battery"), Action("sense", "Starts", "no"))
    battery = job.beliefs.of("Battery")[1]
    assert job.expected_cost() == pytest.approx(2 + (1 - battery) * (1 + 10 + 50))


@pytest.mark.parametrize(
    ("policy", "first"),
    [
        ("network", "Radiator"),
        ("survival", "Ignition"),
        ("hybrid", "Battery"),
        ("probability_over_cost", "Radiator"),
    ],
)
def test_each_policy_heeds_what_it_should(policy, first):
    # The radiator is suspect by its symptom, the ignition is oldest, and the battery is both.
    model = ac.examples.load("aged car")
    model.update("Ignition", dynamics=ac.Lifetime(ac.Exponential(0.09), 13))
    model.add("Lights", ["on", "dim"], role="test", noisy_or={"Battery": 0.2}, leak=0.5)
    for part, cost in {"Ignition": 5, "Battery": 5, "Radiator": 1}.items():
        model.update(part, costs=ac.Costs(sense=cost))
    job = ac.Troubleshooter(model, SYMPTOMS | {"Lights": "dim"}, single_fault=True)
    assert job.next_action(policy) == Action("sense", first)


def test_the_random_policy_follows_its_seed():
    car = ac.examples.load("car")
    jobs = [ac.Troubleshooter(car, SYMPTOMS, seed=seed) for seed in [0, *range(12)]]
    firsts = [job.next_action("random").node for job in jobs]
    assert firsts[0] == firsts[1]
    assert set(firsts) == {"Ignition", "Battery", "Radiator"}


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_repairs_both_faults_and_nothing_else(policy):
    truth = {"Ignition": "failed", "Radiator": "failed"}
    job = ac.Troubleshooter(ac.examples.load("aged car"), {"Starts": "no"}, truth=truth)
    done = job.play(policy)
    assert job.actions == ()
    assert done.solved
    assert sorted(done.repaired) == sorted(truth)
    assert Action("sense", "Starts", "no") in done.actions
    assert done.truth["Starts"] == "yes"


def test_a_cause_is_repaired_before_the_fault_that_it_brings():
    model = ac.Model()
    model.add("dust", role="cause", table=[0.9, 0.1])
    model.add("wear", role="cause", table=[0.99, 0.01])
    model.add("jam", role="fault", noisy_or={"dust": 1, "wear": 1})
    done = ac.Troubleshooter(model, {"jam": "failed"}, truth={"wear": "failed"}).play("hybrid")
    assert done.actions == (Action("sense", "dust", "ok"), Action("replace", "wear"))


def test_readings_do_not_depend_on_the_order_of_the_actions():
    model, seen = small_system(0), set()
    for seed in range(6):
        jobs = [ac.Troubleshooter(model, truth={"P0": "failed"}, seed=seed) for _ in range(2)]
        jobs[0].fix("P1").sense("T0").fix("P2")
        jobs[1].fix("P2").fix("P1")
        assert jobs[0].truth == jobs[1].truth
        seen.add(tuple(jobs[0].truth.values()))
    assert len(seen) > 1


def test_a_free_test_that_tells_comes_first():
    model = ac.examples.load("car")
    for name in model.nodes:
        model.update(name, costs=ac.Costs(sense=0 if name == "Water" else 1))
    job = ac.Troubleshooter(model, {"Starts": "no"})
    assert job.next_action() == Action("sense", "Water")
