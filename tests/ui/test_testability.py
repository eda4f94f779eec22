import base64
import json
import re

import pytest
from bokeh.embed import json_item
from synthetic import wide_dmatrix

import anticip as ac


def result(panel):
    panel.wait()
    return json.loads(panel.result)


def test_the_report_follows_edits_and_reveals_nodes(bench, click):
    panel, report = bench.show("Testability"), ac.testability(bench.model)
    ([group], total) = result(panel)["groups"]
    assert ([tuple(group["nodes"])], total) == (report.ambiguity_groups, 1)
    bench.model.add("Hidden", role="fault", table=[0.9, 0.1])
    assert result(panel)["undetected"][0][0]["nodes"] == ["Hidden"]
    assert not click(panel, "reveal", names=group["nodes"])
    assert bench.session.selection == tuple(group["nodes"])
    assert not panel.is_visible


def test_the_tree_starts_from_the_findings_on_request_and_exports(bench, click):
    panel, first = bench.show("Testability"), ac.decision_tree(bench.model).steps[0].test
    bench.evidence[first] = bench.model.nodes[first].states[1]
    for given in (False, True):
        click(panel, "choose", page="tree", equal=False, given=given)
        assert (f'data-node="{first}"' in result(panel)["svg"]) != given
    name, content, _ = panel.export(".json")
    assert name.endswith(" tree.json")
    expected = ac.decision_tree(bench.model, dict(bench.evidence)).expected_cost
    assert json.loads(base64.b64decode(content))["expected_cost"] == pytest.approx(expected)


def test_a_large_tree_unfolds_and_a_model_without_faults_says_so(bench, click):
    bench.model.restore(wide_dmatrix(80, 40, seen=6).snapshot())
    panel = bench.show("Testability")
    click(panel, "choose", page="tree", equal=True, given=False)
    before = result(panel)["svg"]
    step = re.search(r'data-step="(\d+)"', before)
    click(panel, "unfold", step=int(step[1]))
    after = result(panel)["svg"]
    assert step[0] not in after
    assert after.count("<rect") > before.count("<rect")
    bench.model.restore(ac.Model().snapshot())
    assert result(panel) is None
    assert "no faults" in json.loads(panel.progress)["error"]


def test_the_plots():
    car = ac.examples.load("aged car")
    plan = ac.plan_repair(car, "Battery", horizon=28, punish=5, fix=0.5, replace=1)
    top, bottom = ac.plot(plan).children
    assert plan.rule in top.title.text
    for policy, cost in plan.expected_cost.items():
        assert bottom.select_one({"name": policy}).data_source.data["y"][-1] == cost
    assert "Radiator" in json.dumps(json_item(ac.plot(ac.decision_tree(car))))
    assert "Detection coverage" in json.dumps(json_item(ac.plot(ac.testability(car))))
