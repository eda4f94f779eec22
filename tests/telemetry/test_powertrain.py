import numpy as np
import pytest

import anticip as ac

SEEDS = range(40)


@pytest.fixture(scope="module")
def model():
    return ac.examples.load("powertrain")


def replays(model, scenario):
    return [ac.replay(model, ac.examples.signals("powertrain", scenario, seed=s)) for s in SEEDS]


def faults(replay, sample=slice(None)):
    nodes = (node.name for node in replay.beliefs.nodes.values() if node.role == "fault")
    return {name: replay.beliefs.of(name)[sample, 1].max() for name in nodes}


def test_dropouts_raise_no_alarm_while_the_plain_threshold_does(model):
    for replay in replays(model, "dropouts"):
        assert (replay.events().monitor == "voltage_dips").sum() == 8
        assert not replay.verdicts.voltage_low.any()
        assert max(faults(replay).values()) < 0.01
    plain = model.copy()
    plain.bind("Voltage low", "voltage_dips")
    plain.update_monitor("rest_voltage_low", "U_batt + 0.04 * I_batt < 21")
    assert all(replay.verdicts.land_now.any() for replay in replays(plain, "dropouts"))


def test_the_empty_battery_is_found_and_the_load_step_is_no_fault(model):
    for replay in replays(model, "empty battery"):
        assert max(faults(replay, replay.time <= 3600).values()) < 0.01
        last = faults(replay, -1)
        assert last.pop("Low charge") > 0.95
        assert max(last.values()) < 0.05
        warned = replay.summary()["first true"]
        assert warned["land_now"] < warned["voltage_low"]


def test_order_tells_bearing_from_winding_where_the_network_cannot(model):
    pairs = zip(replays(model, "bearing first"), replays(model, "winding first"), strict=True)
    for bearing, winding in pairs:
        assert bearing.evidence_at(-1) == winding.evidence_at(-1)
        static = ac.infer(model, bearing.evidence_at(-1))
        assert static.of("Bearing wear") == pytest.approx(static.of("Winding fault"))
        assert bearing.verdicts.bearing_first[-1] == winding.verdicts.winding_first[-1] == 1
        assert not bearing.verdicts.winding_first.any()
        assert not winding.verdicts.bearing_first.any()


def test_feedback_keeps_a_failing_motor_from_accusing_the_controller(model):
    flight = ac.examples.signals("powertrain", "bearing first")
    assert faults(ac.replay(model, flight))["MOSFET fault"] < 0.01
    unaware = model.copy()
    unaware.update_monitor("motor_suspect", "false")
    assert faults(ac.replay(unaware, flight))["MOSFET fault"] > 0.05


def test_each_injected_fault_is_the_first_to_be_suspected(model):
    names = [node.name for node in model.nodes.values() if node.role == "fault"]
    assert len(names) == 7
    for name in names:
        replay = ac.replay(model, ac.examples.fly(1790, {name: 600}))
        assert max(faults(replay, replay.time < 600).values()) < 0.01
        last = faults(replay, -1)
        assert last[name] > max(0.5, max(last.values()) - 1e-9)


def test_the_network_is_that_of_the_sheet_and_the_data_say_that_they_are_synthetic(model):
    sheet = ac.examples.sheet("powertrain")
    imported = ac.read_fmea(sheet, columns={"tests": list(model.bindings)}, false_alarm=0.001)
    assert dict(imported.nodes) == dict(model.nodes)
    flight = ac.examples.fly(seed=3)
    assert all("ynthetic" in each for each in (sheet.read_text(), model.notes, str(flight.attrs)))
    assert flight.equals(ac.examples.fly(seed=3))
    assert not np.array_equal(flight, ac.examples.fly(seed=4))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ac.examples.signals("powertrain", "dropout"), "Did you mean 'dropouts'"),
        (lambda: ac.examples.signals("car", "dropouts"), "no signals for 'car'"),
        (lambda: ac.examples.fly(faults={"bearing": 5}), "Did you mean 'Bearing wear'"),
        (lambda: ac.examples.fly(100, dropouts=9), "room for 0 to 1"),
        (lambda: ac.examples.fly(-1), "duration"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(ac.AnticipError, match=message):
        call()
