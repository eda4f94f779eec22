import random

import numpy as np
import pytest

import anticip as ac


@pytest.fixture
def opened():
    made = []

    def open_(name, evidence=None, **keywords):
        made.append(ac.Workbench(ac.examples.load(name), evidence, **keywords))
        return made[-1], made[-1].show("Diagnose")

    yield open_
    for bench in made:
        bench.close()


def test_the_rankings_are_those_of_recommend(opened):
    bench, panel = opened("aged car", {"Starts": "no"})
    advice, expected = panel.wait(), ac.recommend(bench.model, {"Starts": "no"})
    assert [(each["name"], each["value"], each["ratio"]) for each in advice["faults"]] == [
        (name, row.probability, f"×{row.ratio:.3g}") for name, row in expected.faults.iterrows()
    ]
    assert [each["name"] for each in advice["tests"]] == list(expected.tests.index)
    panel.seek("Ignition")
    expected = ac.recommend(bench.model, {"Starts": "no"}, faults="Ignition").tests
    assert [each["bits"] for each in panel.wait()["tests"]] == list(expected.information)
    panel.seek("Ignition")
    assert panel.faults == ()


@pytest.mark.parametrize(
    ("name", "seed"), [("car", 0), ("aged car", 1), ("cooling", 2), ("cooling", 3)]
)
def test_the_canvas_and_the_log_follow_a_troubleshooter_forth_and_back(opened, name, seed):
    rng, given = (
        random.Random(seed),
        {"Heat alarm": "ringing"} if name == "cooling" else {"Starts": "no"},
    )
    bench, panel = opened(name, given)
    job = ac.Troubleshooter(bench.model.copy(), given, truth={}, seed=seed)
    parts = [node.name for node in bench.model.nodes.values() if node.is_health]

    def check():
        assert bench.evidence == job.findings
        np.testing.assert_allclose(bench.beliefs.values, job.beliefs.values, atol=1e-12)
        assert (panel.troubleshooter.actions, panel.cost) == (job.actions, job.cost)
        assert set(panel.log.query("stale").node) - set(bench.evidence) == set(job.stale)

    for step in range(8):
        unseen = [node for node in bench.model.nodes if node not in job.findings]
        if step % 3 == 2 or not unseen:
            kind, part = rng.choice(["fix", "replace"]), rng.choice(parts)
            getattr(job, kind)(part)
            getattr(panel, kind)(part)
        else:
            action = job.sense(rng.choice(unseen)).actions[-1]
            panel.sense(action.node, action.state)
        check()
    assert (bench._timeline is not None) == (name == "aged car")
    while job.actions:
        job.undo()
        bench.undo()
        check()


def test_a_repair_is_on_the_timeline_and_outlasts_a_look_at_another_time(opened):
    bench, panel = opened("aged car", {"Starts": "no"})
    panel.sense("Water", "ok")
    panel.punish = 3
    panel.fix("Battery")
    panel.sense("Starts", "yes")
    assert bench.timeline.repairs == ((0, "Battery"),)
    then = bench.beliefs
    bench.timeline.cursor = 2
    assert float(bench.beliefs["Battery"][0]) == pytest.approx(np.exp(-0.09 * 2 * 3))
    assert panel.wait()["faults"][0]["value"] == pytest.approx(1 - np.exp(-0.09 * 2 * 3))
    bench.timeline.cursor = 0
    assert bench.evidence == {"Water": "ok", "Starts": "yes"}
    np.testing.assert_array_equal(bench.beliefs.values, then.values)
    bench.timeline.repairs = []
    assert panel.cost == 3


def test_the_canvas_is_in_step_with_the_log(opened):
    bench, panel = opened("car", {"Starts": "no"})
    panel.sense("Water", "low")
    bench.canvas.clamp("Water", "low")  # which releases it
    bench.canvas.clamp("Water", "ok")
    assert list(panel.log.action) == ["given", "given"]
    panel.replace("Battery")
    bench.canvas.clamp("Starts", "no")
    bench.model.rename("Battery", "Cell")
    assert list(panel.log.total) == [0, 0, 120, 121]
    assert float(bench.beliefs["Cell"][0]) == 1
    panel.start_over()
    assert (bench.evidence, panel.cost) == ({"Starts": "no", "Water": "ok"}, 0)
    assert bench.session.moment.chronicle.cursor is None


def test_the_suggested_repair_follows_the_horizon_and_the_costs(opened, click):
    bench, panel = opened("aged car", {"Battery": "failed"})
    for horizon, action in [(28, "replace"), (2, "fix")]:
        assert not click(panel, "choose", option="horizon", text=str(horizon))
        expected = ac.plan_repair(bench.model, "Battery", horizon=horizon, punish=2)
        assert panel.wait()["next"]["kind"] == expected.action == action
        assert panel.found["part"]["plan"]["costs"] == pytest.approx(expected.action_cost)
    click(panel, "set_figure", name="Battery", part="costs", key="fix", text="119")
    assert panel.wait()["next"]["kind"] == "replace"
    assert "horizon" in click(panel, "choose", option="horizon", text="-1")


def test_a_repair_on_suspicion_says_so(opened):
    bench, panel = opened("aged car", {"Starts": "no"})
    bench.model.update("Battery", costs=ac.Costs(sense=500, fix=1, replace=1))
    step = panel.wait()["next"]
    assert (step["name"], step["chance"]) == ("Battery", "79.1%")


def test_a_student_can_troubleshoot_but_not_change_a_cost(opened, click):
    _, panel = opened("aged car", {"Starts": "no"}, locked=True)
    assert not click(panel, "sense", name="Battery", state="failed")
    assert not click(panel, "fix", name="Battery")
    assert "is locked" in click(
        panel, "set_figure", name="Battery", part="costs", key="fix", text="0"
    )
    assert "not a part" in click(panel, "fix", name="Water")
    assert panel.cost == 80


def test_the_log_survives_a_restart(opened):
    bench, panel = opened("car", {"Starts": "no"})
    panel.sense("Battery", "failed")
    panel.fix("Battery")
    panel.sense("Starts", "yes")
    assert bench.session.wait(60)
    bench.session.stories.wait()
    again, restored = opened("car")
    again.restore_findings()
    assert restored.log.equals(panel.log)
    assert restored.wait()["isSolved"]


def test_a_model_without_faults_has_nothing_to_rank(bench):
    for name in bench.model.nodes:
        bench.model.update(name, role="other")
    assert bench.show("Diagnose").wait() == {"faults": []}
