"""The inspector's editor of dynamics."""

import json
import time

import numpy as np
import pytest

import anticip as ac
from anticip.ui import shaping


def uploaded(inspector, text):
    ticket = inspector.begin_upload("lives.csv", len(text))
    inspector.continue_upload(ticket, 0, [memoryview(text.encode())])
    return ticket


@pytest.mark.parametrize("curve", [ac.Weibull(2, 100), ac.Lognormal(0.5, 100)])
def test_a_handle_goes_where_it_is_dragged(curve):
    stretched = shaping.dragged(curve, 0, 200, 0.5)
    assert stretched.quantile(0.5) == pytest.approx(200, rel=0.01)
    assert stretched.shape == curve.shape
    bent = shaping.dragged(curve, 1, 10, 0.9)
    assert bent.quantile([0.1, 0.5]) == pytest.approx([10, float(curve.quantile(0.5))], rel=0.02)


def test_a_point_of_a_piecewise_curve_stays_between_its_neighbours():
    curve = ac.Piecewise([10, 20, 30], [0.9, 0.5, 0.2])
    assert shaping.dragged(curve, 1, 25, 0.6) == ac.Piecewise([10, 25, 30], [0.9, 0.6, 0.2])
    assert shaping.dragged(curve, 1, 99, 2) == ac.Piecewise([10, 20, 30], [0.9, 0.9, 0.2])


@pytest.mark.parametrize("family", shaping.FAMILIES)
def test_another_family_keeps_the_median(family):
    curve = shaping.as_family(ac.Weibull(2, 100), family)
    assert type(curve).__name__ == family
    assert curve.quantile(0.5) == pytest.approx(83.3, rel=0.03)


def test_the_remaining_life_is_that_at_the_cursor(bench):
    bench.model.update("Fan", dynamics=ac.Lifetime(ac.Weibull(2, 100), age=30))
    bench.timeline.cursor, bench.timeline.replacements = 10, [(50, "Fan")]
    bench.select("Fan")
    deadline = time.monotonic() + 60
    while not (life := json.loads(bench.inspector.life)) or life["isStale"]:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert life["quantiles"][1] == f"{np.sqrt(40**2 + 100**2 * np.log(2)) - 40:.3g}"


def test_a_dropped_table_is_fitted_once_its_question_is_answered(bench):
    bench.model.update("Fan", dynamics=ac.Lifetime(ac.Weibull(2, 100), age=30))
    ticket = uploaded(bench.inspector, "hours,status\n10,1\n20,1\n30,0\n40,1\n")
    question = bench.inspector.fit("Fan", ticket, "exponential", {})
    assert question["choices"] == [("event", "status"), ("censored", "status")]
    bench.inspector.fit("Fan", ticket, "exponential", {"event": "status"})
    life = bench.model.nodes["Fan"].dynamics
    assert (life.curve.rate, life.age) == pytest.approx((3 / 100, 30))


def test_a_chain_stays_with_the_chance_that_is_left(bench):
    bench.inspector.attach("Seal", "MarkovChain")
    bench.inspector.set_move("Seal", [1, 0], "1/4")
    assert bench.model.nodes["Seal"].dynamics.matrix.tolist() == [[0.9, 0.1], [0.25, 0.75]]
    with pytest.raises(ac.AnticipError, match="leaking to ok"):
        bench.inspector.set_move("Seal", [1, 0], "2")


def test_rates_depend_on_nodes_in_a_loop_that_the_canvas_draws(bench, shown):
    inspector = bench.inspector
    for name in ("Seal", "Fan"):
        inspector.attach(name, "Intensities")
    inspector.drive("Seal", "Fan")
    inspector.drive("Fan", "Seal")
    inspector.suppose("Fan", "stalled")
    inspector.set_move("Seal", [0, 1], 0.5)
    assert bench.model.nodes["Seal"].dynamics.rates[:, 0, 1].tolist() == [0.01, 0.5]
    assert shown(bench.canvas, "scene")["drawing"]["drives"] == [["Fan", "Seal"], ["Seal", "Fan"]]
    assert bench.to_svg().count('stroke-dasharray="5 3"') == 2
    with pytest.raises(ac.AnticipError, match="drawn afresh"):
        inspector.drive("Seal", "Puddle")
    inspector.drive("Seal", "Fan")
    assert bench.model.nodes["Seal"].dynamics.rates.tolist() == [[0, 0.01], [0, 0]]
