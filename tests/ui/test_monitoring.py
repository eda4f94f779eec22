import json
import queue
import threading

import numpy as np
import pandas as pd
import pytest

import anticip as ac
from anticip.ui.plots.embedding import serialised


def settled(bench):
    for _ in range(2):
        assert bench.monitors.wait(60)
        assert bench.timeline.wait(60)
    assert bench.session.notice is None
    return bench


def rows(bench):
    """Each row's legend, with its columns, by its title."""
    legends = json.loads(settled(bench).timeline.legends)
    columns = json.loads(bench.timeline.columns)
    assert [each["problem"] for each in legends] == [""] * len(legends)
    return {each["title"]: each | columns[str(each["id"])][0] for each in legends}


def state(bench):
    return json.loads(settled(bench).monitors.state)


@pytest.fixture
def opened():
    benches = []

    def open_(model):
        benches.append(ac.Workbench(model))
        return benches[-1]

    yield open_
    for each in benches:
        each.close()


@pytest.fixture
def heater():
    model = ac.Model("heater")
    model.add("fan", role="fault", table=[0.9, 0.1])
    model.add("hot", ["no", "yes"], parents=["fan"], role="test", table=[[0.95, 0.05], [0.1, 0.9]])
    model.add_monitor("warm", "T > 80")
    model.bind("hot", "warm")
    return model


FRAME = pd.DataFrame({"time": [0, 10, 20, 30], "T": [20, 90, np.nan, 70], "load": [1, 2, 3, 4]})


def test_a_model_without_monitors_gets_no_panel_until_it_asks(bench):
    assert bench.session.wait(60)
    assert bench._desk.places["Monitors"].widget is None
    with bench.session.reporting():
        bench.inspector.bring_up("Monitors")
    assert bench.session.wait(60)
    assert bench._desk.tab == "Monitors"


def test_the_canvas_follows_the_cursor_and_a_click_overrides_a_binding(opened, heater, shown):
    bench = opened(heater).replay(FRAME)
    expected = ac.replay(heater, FRAME)
    for sample, (time, mark) in enumerate([(5, "monitored"), (10, "monitored"), (29, None)]):
        bench.timeline.cursor = time
        np.testing.assert_allclose(bench.beliefs.values, expected.beliefs.values[sample])
        assert shown(bench.canvas, "readings")["hot"].get("finding") == mark
    bench.canvas.clamp("hot", "yes")
    bench.timeline.cursor = 0
    assert shown(bench.canvas, "readings")["hot"]["finding"] == "is"
    np.testing.assert_allclose(bench.monitors.result.beliefs.of("fan")[:, 1], 2 / 3)
    bench.monitors.eject()
    assert json.loads(settled(bench).timeline.axis) is None


def test_dragging_a_threshold_rewrites_the_formula_as_one_step(opened, heater):
    bench = opened(heater).replay(FRAME)
    row = rows(bench)["Signal T"]
    assert [each["value"] for each in row["handles"]] == [80]
    assert row["dots"]["y"] == [70]
    bench.timeline.drag(row["id"], 0, 65.5)
    assert heater.monitors["warm"] == "T > 65.5"
    assert bench.monitors.result.verdicts["warm"][3] == 1
    bench.undo()
    assert heater.monitors["warm"] == "T > 80"
    assert not bench.session.can_undo


def test_the_editor_adds_binds_renames_and_removes(opened, heater):
    editor = settled(opened(heater).replay(FRAME)).monitors
    assert editor.check("new", "load > 2")["words"] == "load is above 2."
    wrong = editor.check("new", "warm && lod > 2")
    assert wrong["span"] == [8, 11]
    assert "load" in wrong["error"]
    assert editor.check("new", "P(fan = brokn) > 0.5")["span"][0] == 0
    editor.add("busy", "load > 2")
    editor.bind("busy", "fan = failed")
    editor.rename("busy", "very busy")
    assert heater.bindings["fan"] == {"failed": "`very busy`"}
    editor.write("hot = yes", "warm && load > 1")
    assert heater.bindings["hot"] == {"yes": "warm && load > 1"}
    editor.remove("very busy")
    assert (list(heater.monitors), list(heater.bindings)) == (["warm"], ["hot"])
    with pytest.raises(ac.AnticipError, match="is used by"):
        editor.remove("warm")


def test_a_spike_in_a_million_samples_is_drawn_and_explained(opened, heater):
    values = np.random.default_rng(0).normal(20, 1, 1_000_000)
    values[654_321] = 99
    bench = opened(heater).replay({"time": np.arange(len(values)), "T": values})
    drawn = rows(bench)
    assert max(drawn["Signal T"]["line"]["y"]) == 99
    assert drawn["Verdicts"]["bands"]["verdict"].count("true") == 1
    assert max(drawn["Beliefs over time"]["lines"]["ys"][0]) == pytest.approx(2 / 3)
    assert len(bench.timeline.columns) < 200_000
    bench.timeline.cursor = 655_000
    bench.timeline.click(drawn["Verdicts"]["id"], 655_000, 0)
    why = state(bench)["why"]
    assert (why["time"], why["value"], why["because"][0]["value"]) == (654_321, "true", "99")
    bench.timeline.window = 654_300, 654_340
    assert rows(bench)["Signal T"]["line"]["y"] == values[654_299:654_342].tolist()


def test_impossible_samples_are_marked_and_counted(opened, heater):
    heater.bind("hot", {"yes": "warm", "no": "load > 1"})
    bench = opened(heater).replay(FRAME)
    row = rows(bench)["Verdicts"]
    assert (row["keys"][-1]["label"], row["keys"][-1]["value"]) == ("impossible samples", "1")
    assert {"unknown", "impossible"} <= set(row["bands"]["verdict"])
    bench.timeline.toggle(row["id"], 1)
    assert bench.timeline.cursor == 10
    assert "true together" in json.loads(settled(bench).canvas.status)["problem"]


def test_choosing_the_run_column_mends_a_file(opened, heater, tmp_path):
    (path := tmp_path / "log.csv").write_text("time;T;cycle\n0;20;1\n5;90;1\n0;85;2\n5;20;2\n")
    bench = opened(heater).replay(path)
    assert "line 4" in state(bench)["source"]["problem"]
    bench.monitors.read_with("run", "cycle")
    assert state(bench)["source"]["problem"] == ""
    bench.timeline.cursor = 10
    assert json.loads(settled(bench).timeline.axis)["stamp"] == "0 in run 2"


def test_signals_can_be_plotted_before_there_is_a_monitor(bench):
    bench.replay(FRAME).monitors.pin("load")
    assert rows(bench)["Signal load"]["line"]["y"] == [1, 2, 3, 4]
    with pytest.raises(ac.AnticipError, match="mode holds text"):
        bench.replay(FRAME.assign(mode="cruise")).monitors.pin("mode")


def test_a_live_source_is_read_in_the_background_until_it_is_stopped(opened, heater):
    sent, go_on = threading.Event(), threading.Event()

    def source():
        yield from ({"time": time, "T": 78 + time} for time in range(5))
        sent.set()
        go_on.wait(60)
        yield from ({"time": time, "T": 0} for time in range(5, 100))

    bench = opened(heater).replay(source())
    assert sent.wait(60)
    assert state(bench)["source"]["isLive"]
    bench.monitors.stop()
    assert bench.monitors.live.wait(60)
    assert not state(bench)["source"]["isLive"]
    assert bench.timeline.cursor == 4
    assert bench.monitors.result.verdicts["warm"].values.tolist() == [0, 0, 0, 1, 1]
    go_on.set()


@pytest.mark.parametrize("is_indexed", [False, True])
def test_each_live_sample_is_replayed_once_until_a_formula_changes(
    opened, heater, monkeypatch, is_indexed
):
    pushed, push, chunks = [], ac.ReplayStream.push, queue.Queue()

    def counting(stream, samples):
        step = push(stream, samples)
        pushed.append(len(step.time))
        return step

    monkeypatch.setattr(ac.ReplayStream, "push", counting)
    frame = FRAME.set_index(pd.to_datetime(FRAME.time, unit="s"))[["T"]] if is_indexed else FRAME
    bench = opened(heater).replay(chunks.get() for _ in range(2))
    for rows in (frame[:3], frame[3:]):
        count = sum(pushed)
        chunks.put(rows)
        while sum(pushed) == count:
            assert "failed" not in state(bench)["source"]["problem"]
    assert bench.monitors.live.wait(60)
    assert bench.monitors.result.verdicts.equals(ac.replay(heater, frame).verdicts)
    assert pushed == [3, 1]
    heater.update_monitor("warm", "T > 10")
    assert bench.monitors.result.verdicts.equals(ac.replay(heater, frame).verdicts)


def test_a_live_source_that_fails_says_so_and_keeps_its_samples(opened, heater):
    bench = opened(heater).replay({"time": time, "T": 1 / (2 - time)} for time in range(5))
    assert bench.monitors.live.wait(60)
    assert "failed after 2 samples" in state(bench)["source"]["problem"]
    assert len(bench.monitors.result) == 2


def test_monitors_on_beliefs_follow_the_forecast(opened, heater):
    heater.update("fan", dynamics=ac.Lifetime(ac.Exponential(0.01)))
    heater.add_monitor("doubt", "P(fan = failed) > 0.5")
    bench = opened(heater)
    bench.timeline.window = 0, 200

    def first_true():
        bands = rows(bench)["Verdicts"]["bands"]
        return bands["start"][bands["verdict"].index("true")]

    assert first_true() == 70  # the median life is 69.3
    bench.timeline.cursor = 20
    bench.canvas.clamp("hot", "yes")
    assert first_true() <= 20
    bench.show("Monitors").choose("doubt")
    bench.monitors.explain()
    assert state(bench)["why"]["value"] == "true"
    assert rows(bench)["Signal P(fan = failed)"]["handles"][0]["value"] == 0.5


def test_the_plot_of_a_long_replay_is_small_and_keeps_a_spike(heater):
    values = np.full(1_000_000, 20.0)
    values[654_321] = 99
    signals = {"time": np.arange(len(values)), "T": values}
    figure = ac.plot(ac.replay(heater, signals))
    line, bands, belief = (child.renderers[0].data_source.data for child, *_ in figure.children)
    assert (max(line["y"]), bands["verdict"].count("true")) == (99, 1)
    assert max(belief["y"]) == pytest.approx(2 / 3)
    assert len(serialised(figure)) < 200_000
    close = ac.plot(ac.monitor({"warm": "T > 80"}, signals), between=(654_300, 654_340))
    bands = close.children[0][0].renderers[0].data_source.data
    assert (bands["start"][-1], bands["end"][-1]) == (654_321, 654_322)


def test_a_plot_names_the_monitors_that_it_could_draw(heater):
    with pytest.raises(ac.AnticipError, match="Did you mean 'warm'"):
        ac.plot(ac.replay(heater, FRAME), monitors="wram")


def test_a_monitor_on_beliefs_follows_the_findings_of_a_static_model(opened, heater):
    heater.add_monitor("doubt", "P(fan = failed) > 0.5")
    bench = opened(heater)
    bench.show("Monitors")
    for evidence, said in [({}, "false"), ({"hot": "yes"}, "true")]:
        bench.evidence = evidence
        assert bench.monitors.wait(60)
        assert json.loads(bench.monitors.verdicts) == {"doubt": said}
