"""Slow work in a workbench. The test decides when the work reports and ends, so no clock does."""

import json
import queue
import threading

import numpy as np
import pytest

import anticip as ac
from anticip import progress
from anticip.circuit import circuit
from anticip.ui import effort, solver
from anticip.ui.slow import SlowPanel


class Work:
    """Stands for the engine: it reports progress or ends when it is told to."""

    def __init__(self):
        self.events, self._orders = queue.Queue(), queue.Queue()

    def __call__(self):
        self.events.put("begun")
        try:
            while self._orders.get(timeout=30):
                progress.tell("Compiling", 0.25)
                self.events.put("goes on")
        except BaseException:
            self.events.put("left")
            raise

    def next(self):
        return self.events.get(timeout=30)

    def report(self):
        self._orders.put(True)
        return self.next()

    def end(self):
        self._orders.put(False)


@pytest.fixture
def work(monkeypatch):
    monkeypatch.setattr(progress, "_PAUSE", 0)
    monkeypatch.setattr(effort, "_LEAST_PATIENCE", 1e6)  # so changes in a row are a stream
    monkeypatch.setattr(effort, "_MOST_PATIENCE", 1e6)
    return Work()


@pytest.fixture
def solving(bench, work, monkeypatch):
    bench.session.wait()
    monkeypatch.setattr(bench.session.solver, "at_once", lambda moment: None)
    monkeypatch.setattr(solver, "infer", lambda *a, **k: (work(), ac.infer(*a, **k))[1])
    return work


@pytest.fixture
def panel(bench, work):
    class Counting(SlowPanel):
        def work(self, question):
            work()
            return len(question.evidence)

    panel = Counting(bench.session)
    assert work.next() == "begun"
    yield panel
    panel.close()


def eventually(panel, trait, holds):
    seen = threading.Event()
    panel.observe(lambda change: holds(json.loads(change.new)) and seen.set(), trait)
    return holds(json.loads(getattr(panel, trait))) or seen.wait(30)


def assert_right(bench):
    assert bench.session.wait(30)
    expected = ac.infer(bench.model, bench.evidence).values
    np.testing.assert_allclose(bench.session.answer.beliefs.values, expected)


def test_a_solve_shows_progress_stops_and_goes_on(bench, solving, click, shown):
    bench.evidence["Fan"] = "stalled"
    assert (solving.next(), solving.report()) == ("begun", "goes on")
    assert eventually(bench.canvas, "status", lambda s: s["news"] == ["Compiling", 0.25])
    assert "not worked out yet" in click(bench.canvas, "export")
    assert not click(bench.canvas, "stop")
    assert solving.report() == "left"
    assert not click(bench.canvas, "move", corners={"Fan": (900, 0)})
    status = shown(bench.canvas, "status")
    assert (status["stopped"], status["solving"], status["problem"]) == (True, False, "")
    assert shown(bench.canvas, "readings")["Flow"]["bars"][0][4] == "–"
    assert not click(bench.canvas, "resume")
    assert solving.next() == "begun"
    solving.end()
    assert_right(bench)


def test_a_stale_solve_is_left_but_a_stream_gets_answers(bench, solving):
    bench.evidence["Flow"] = "low"
    assert solving.next() == "begun"
    bench.canvas.move({"Fan": (900, 0)})
    assert solving.report() == "goes on"
    bench.evidence["Flow"] = "none"
    assert (solving.report(), solving.next()) == ("left", "begun")
    bench.evidence["Flow"] = "normal"
    assert solving.report() == "goes on"
    solving.end()
    assert solving.next() == "begun"
    assert bench.session.answer.beliefs["Flow"].sel(state="none") == 1
    solving.end()
    assert_right(bench)

    bench.evidence["Flow"] = "low"  # the stream is over
    assert solving.next() == "begun"
    bench.undo()
    assert solving.report() == "left"


def test_a_click_keeps_the_compilation_and_a_left_edit_leaves_no_trace(bench, solving):
    bench.model.update("Puddle", leak=0.5)
    assert solving.next() == "begun"
    bench.evidence["Puddle"] = "yes"
    assert solving.report() == "goes on"
    with bench.session.step():
        bench.model.restore(bench.session.answer.moment.snapshot)
    assert solving.report() == "left"
    for _ in ("prior", "posterior"):
        assert solving.next() == "begun"
        solving.end()
    assert_right(bench)


def test_a_panel_shows_progress_stops_and_goes_on(panel, work, click):
    assert work.report() == "goes on"
    assert eventually(panel, "progress", lambda p: p["news"] == ["Compiling", 0.25])
    assert not click(panel, "stop")
    assert work.report() == "left"
    assert json.loads(panel.progress) == {"busy": False, "news": None, "stopped": True, "error": ""}
    assert not click(panel, "resume")
    assert work.next() == "begun"
    work.end()
    assert panel.wait() == 0


def test_a_panel_leaves_stale_work_but_answers_a_stream(bench, panel, work):
    bench.evidence["Fan"] = "ok"
    bench.session.wait()
    assert (work.report(), work.next()) == ("left", "begun")
    bench.evidence["Flow"] = "low"
    bench.session.wait()
    assert work.report() == "goes on"
    work.end()
    assert work.next() == "begun"
    assert (panel.result, json.loads(panel.progress)["busy"]) == ("1", True)
    work.end()
    assert panel.wait() == 2


def test_an_idle_workbench_lowers_its_circuit_before_the_first_click(monkeypatch):
    lowered, lower = queue.Queue(), circuit.lower
    monkeypatch.setattr(circuit, "_PROMPTLY_LOWERED_PRODUCTS", 0)
    monkeypatch.setattr(circuit, "is_tiny", lambda plan: False)
    monkeypatch.setattr(circuit, "lower", lambda *a: (lowered.put(None), lower(*a))[1])
    bench = ac.Workbench(ac.examples.load("cooling"))
    lowered.get(timeout=30)
    bench.evidence["Fan"] = "stalled"
    assert_right(bench)
    bench.close()


def test_a_prepared_circuit_answers_a_click_on_the_spot(bench, monkeypatch):
    monkeypatch.setattr(solver, "_INSTANT", 1e6)
    bench.model.update("Puddle", leak=0.5)
    bench.session.wait()
    bench.session.solver.prepare()
    with bench.session.lock:  # which a background solve would need
        bench.evidence["Puddle"] = "yes"
        assert not bench.session.is_solving
        bench.model.update("Puddle", leak=0.2)
        assert bench.session.is_solving
    assert_right(bench)
