"""The timeline and the session's time, from Python and by the front end's commands."""

import threading

import numpy as np
import pytest

import anticip as ac
from anticip.ui.plots.style import row_figure
from anticip.ui.rows import Drawing, Key, Row

SEEN = (((40, 90), {"Fan": "ok"}), (120, {"Temperature": "fail"}), (260, {"Link test": "fail"}))


@pytest.fixture
def radio():
    workbench = ac.Workbench(ac.examples.load("radio"))
    yield workbench
    workbench.close()


@pytest.fixture
def drawn(shown):
    def read(workbench, trait):
        assert workbench.timeline.wait(60)
        return shown(workbench.timeline, trait)

    return read


def test_the_timeline_comes_and_goes_with_the_dynamics(bench, drawn):
    assert bench.session.wait(60)
    assert len(bench.children) == 1
    bench.inspector.attach("Fan", "Lifetime")
    assert bench.session.wait(60)
    assert len(bench.children) == 2
    assert drawn(bench, "axis")["window"] == [0, 200]
    bench.undo()
    assert drawn(bench, "axis") is None


@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize("cursor", [0, 60, 120, 133.7, 150, 300])
def test_the_bars_are_the_forecast_at_the_cursor(radio, cursor, filtered):
    timeline = radio.timeline
    timeline.observations, timeline.replacements, timeline.filtered = SEEN, [(150, "Fan")], filtered
    assert timeline.wait(60)
    if filtered:
        assert len(timeline.forecast) == 8  # the cursor is then answered from this
    timeline.cursor = cursor
    expected = ac.forecast(
        radio.model, [cursor], SEEN, replacements=[(150, "Fan")], filtered=filtered
    )
    assert radio.beliefs.values == pytest.approx(expected.values[0], abs=1e-10)
    assert radio.beliefs.log_evidence == pytest.approx(expected.log_evidence)


def test_the_plotted_lines_are_the_forecast(radio, drawn):
    radio.timeline.observations = SEEN
    radio.timeline.plotted = ["Fan", ("Link test", "pass")]
    lines = drawn(radio, "columns")["0"][0]["lines"]
    expected = ac.forecast(radio.model, lines["xs"][0], SEEN)
    assert lines["ys"][0] == pytest.approx(expected.of("Fan")[:, 1])
    assert lines["ys"][1] == pytest.approx(expected.of("Link test")[:, 0])
    assert radio.timeline.forecast.values == pytest.approx(expected.values)


def test_a_click_on_the_canvas_is_an_observation_at_the_cursor(radio):
    radio.timeline.cursor = 50
    radio.canvas.clamp("Link test", "fail")
    radio.timeline.cursor = 80
    assert radio.evidence == {}
    assert radio.timeline.observations == ((50, {"Link test": "fail"}),)
    radio.timeline.cursor = 50
    assert radio.evidence == {"Link test": "fail"}
    radio.undo()
    assert radio.timeline.observations == ()
    assert not radio.session.can_undo
    assert radio.model == ac.examples.load("radio")


def test_a_drag_is_one_step_and_wipes_out_no_other_mark(radio):
    timeline = radio.timeline
    timeline.observations = before = ((10, {"Fan": "ok"}), (20, {"Fan": "failed"}))
    key = [10, 10, "Fan", False]
    for time in (15, 20, 25):
        key = timeline.shift(key, time, time, gesture=1)
    assert timeline.observations == ((20, {"Fan": "failed"}), (25, {"Fan": "ok"}))
    radio.undo()
    assert timeline.observations == before


def test_everything_follows_renames_and_removals(radio):
    timeline, model = radio.timeline, radio.model
    timeline.observations, timeline.repairs, timeline.plotted = SEEN, [(150, "Fan")], ["Fan"]
    model.rename("Fan", "Blower")
    model.update("Blower", states=["ok", "stalled"])
    assert timeline.observations[0] == ((40, 90), {"Blower": "ok"})
    assert timeline.repairs == ((150, "Blower"),)
    assert timeline.plotted == (("Blower", "stalled"),)
    model.remove("Blower")
    assert (timeline.observations, timeline.repairs) == (SEEN[1:], ())
    radio.undo()
    assert timeline.repairs == ((150, "Blower"),)


def test_a_repair_is_punished():
    bench = ac.Workbench(ac.examples.load("aged car"))
    bench.timeline.repairs, bench.timeline.punish, bench.timeline.cursor = [(2, "Battery")], 3, 7
    assert bench.beliefs.of("Battery")[0] == pytest.approx(np.exp(-0.09 * 5 * 3))


def test_a_single_fault_is_assumed_at_the_last_observation():
    seen = {"Starts": "no", "Water": "low"}
    bench = ac.Workbench(ac.examples.load("aged car"), seen)
    bench.single_fault = True
    parts, expected = ["Ignition", "Battery", "Radiator"], [0.1626, 0.5565, 0.2809]
    assert [bench.beliefs.of(part)[1] for part in parts] == pytest.approx(expected, abs=5e-5)
    chance, bench.timeline.cursor = bench.beliefs.log_evidence, 10
    later = 1 - (1 - np.array(expected)) * np.exp(-0.9)
    assert [bench.beliefs.of(part)[1] for part in parts] == pytest.approx(later, abs=5e-5)
    assert bench.beliefs.log_evidence == pytest.approx(chance)


def test_a_forced_state_holds_throughout(radio):
    radio.do["Fan"], radio.timeline.cursor = "failed", 100
    up, down = 20 / 3000, 1 / 96
    expected = up / (up + down) * -np.expm1(-100 * (up + down))
    assert radio.beliefs.of("Amplifier")[1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("observations", [((1, 2), {"Link test": "fail"})], "drawn afresh"),
        ("observations", [(1, {"Fan": "brok"})], "no state 'brok'"),
        ("repairs", [(1, "Fun")], "Did you mean 'Fan'"),
        ("cursor", -1, "0 or more"),
        ("window", (5, 5), "end after it starts"),
        ("plotted", [3], "Choose beliefs"),
    ],
)
def test_a_wrong_setting_is_refused_and_changes_nothing(radio, name, value, words):
    with pytest.raises(ac.AnticipError, match=words):
        setattr(radio.timeline, name, value)
    assert not radio.session.can_undo


def test_a_conflict_is_told_and_marked(drawn, shown):
    bench = ac.Workbench(ac.examples.load("aged car"))
    bench.timeline.observations = [
        (1, {"Starts": "no"}),
        (2, {"Water": "ok"}),
        (0, {"Starts": "yes"}),
        (3, {"Starts": "yes"}),
    ]
    assert "findings conflict" in drawn(bench, "legends")[0]["problem"]
    assert "cannot hold together" in shown(bench.canvas, "status")["problem"]
    assert [mark["conflict"] for mark in drawn(bench, "marks")] == [False, True, False, True]


def test_an_approximate_forecast_has_bands_and_says_so(radio, drawn, monkeypatch):
    assert radio.timeline.wait(60)
    monkeypatch.setitem(ac.forecast.__kwdefaults__, "method", "approximate")
    radio.timeline.observations = SEEN[1:]
    assert "approximate" in drawn(radio, "legends")[0]["note"]
    sources = drawn(radio, "columns")["0"][0]
    line, band = np.array(sources["lines"]["ys"][1]), np.array(sources["bands"]["ys"][1])
    assert (band[: len(line)] < line)[50:].all()
    assert (band[len(line) :][::-1] > line)[50:].all()


def test_a_further_row_shares_the_axis_and_never_holds_up_the_cursor(radio, drawn):
    allowed = threading.Event()

    class Slow(Row):
        def question(self, window):
            return window

        def draw(self, window):
            assert allowed.wait(60)
            return Drawing(row_figure(self.height), {"ends": {"x": np.array(window)}})

        def legend(self, time):
            return [Key("twice", "red", f"{2 * time:g}")]

    radio.timeline.add_row(Slow())
    radio.timeline.window, radio.timeline.cursor = (10, 50), 21
    assert radio.session.wait(60)
    assert '"value":"42"' in radio.timeline.legends
    allowed.set()
    assert drawn(radio, "columns")["1"][0] == {"ends": {"x": [10, 50]}}


def test_dragging_an_age_compiles_nothing_and_keeps_the_axis(monkeypatch):
    bench = ac.Workbench(ac.examples.load("aged car"), {"Water": "low"})
    bench.inspector.tune("Battery", "age", 11)
    assert bench.timeline.wait(60)
    window, lowered = bench.timeline.window, []
    monkeypatch.setattr("anticip.circuit.circuit.lower", lambda *each: lowered.append(each))
    for age in (9, 6, 1):
        bench.inspector.tune("Battery", "age", age, gesture=1)
        assert bench.timeline.wait(60)
        assert bench.timeline.forecast.of("Battery")[0, 0] == pytest.approx(np.exp(-0.09 * age))
    assert (lowered, bench.timeline.window) == ([], window)
