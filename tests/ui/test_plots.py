import numpy as np
import pandas as pd
import pytest
from bokeh.plotting import figure
from scipy import stats

import anticip as ac
from anticip.ui.plots.embedding import BokehView

TIMES = np.linspace(0, 20, 21)
LIVES = pd.DataFrame({"time": [3, 5, 8, 9, 12], "failed": [1, 1, 0, 1, 0]})


def columns(plot, index=0):
    return plot.renderers[index].data_source.data


@pytest.fixture
def car():
    return ac.examples.load("aged car")


def test_a_forecast_is_a_line_for_each_fault(car):
    plot = ac.plot(ac.forecast(car, TIMES[::-1]))
    assert isinstance(plot, figure)
    assert [each.name for each in plot.renderers] == [f"{n}: failed" for n in list(car.nodes)[:3]]
    assert columns(plot, 1)["y"] == pytest.approx(1 - np.exp(-0.09 * (12 + TIMES)))


def test_an_approximate_forecast_says_so_and_has_a_band(car):
    plot = ac.plot(ac.forecast(car, TIMES, method="approximate"), nodes="Water", log=True)
    assert "approximate" in plot.title.text
    assert (columns(plot)["y1"] < columns(plot, 1)["y"]).all()


def test_beliefs_are_bars_with_the_likeliest_first(car):
    bars = columns(ac.plot(ac.infer(car)))
    assert bars["label"][0] == "Battery: failed"
    assert bars["p"] == pytest.approx(1 - np.exp(-0.09 * np.array([12, 5, 3])))
    assert columns(ac.plot(ac.infer(car)["Water"]))["label"] == ["ok", "low"]


@pytest.mark.parametrize("kind", ["weibull", "exponential", "lognormal", "kaplan_meier"])
def test_a_fit_shows_its_curve_and_its_data(kind):
    curve = ac.fit_lifetime(LIVES, kind)
    for plot in (ac.plot(curve), ac.plot(curve.fit), ac.plot(ac.Lifetime(curve, 4))):
        lines = [each.data_source.data for each in plot.renderers if each.name]
        assert lines[0]["y"] == pytest.approx(curve.survival(lines[0]["x"]))
        assert lines[-1]["y"][-1] == pytest.approx(0.3)


def test_a_wait_an_availability_and_a_scipy_curve(car):
    wait = columns(ac.plot(ac.remaining_life(car, "Battery"), until=9))
    assert wait["y"] == pytest.approx(np.exp(-0.09 * np.linspace(0, 9, 300)))
    healthy = columns(ac.plot(ac.availability(car, "Radiator", TIMES)))["y"]
    assert healthy == pytest.approx(np.exp(-0.09 * (3 + TIMES)))
    curve = columns(ac.plot(ac.Lifetime(stats.gamma(2, scale=10))))
    assert curve["y"] == pytest.approx(stats.gamma(2, scale=10).sf(curve["x"]))


def test_samples_and_diagnoses_are_lanes_of_states():
    pump = ac.examples.load("pump")
    samples = ac.simulate(pump, TIMES, 3)
    for lane in ac.plot(samples, nodes="Pump").renderers:
        held = lane.data_source.data
        spent = np.subtract(held["end"], held["start"]).sum()
        assert spent == (samples.sel(node="Pump") == lane.name).sum()
    found = ac.trajectories(pump, [(0, {"Flow": "normal"}), (1, {"Flow": "none"})], k=1)
    assert [lane.name for lane in ac.plot(found).renderers] == ["correct", "broken"]


def test_names_stay_text_and_the_widget_holds_no_bokehjs(car):
    car.update("Battery", label="$$x$$ <b>@y</b>")
    plot = ac.plot(ac.forecast(car, TIMES))
    assert "$$" not in plot.legend[0].items[1].label.value
    assert "<b>" not in str(plot.hover[0].tooltips)
    assert len(str(BokehView(plot).get_state())) < 30_000


def test_what_cannot_be_drawn_is_refused(car):
    with pytest.raises(ac.AnticipError, match="cannot draw a Model"):
        ac.plot(car)
    with pytest.raises(ac.AnticipError, match="no option 'logs'"):
        ac.plot(ac.infer(car), logs=True)
