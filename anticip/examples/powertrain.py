"""The electric powertrain of a UAV: a network from its FMEA, and monitors on its telemetry."""

from pathlib import Path

from anticip.model import Model

SHEET = Path(__file__).with_suffix(".csv")

_MONITORS = {
    "voltage_nominal": "20 < U_batt < 26",
    "voltage_dips": "U_batt < 20",
    "voltage_low": "persists(voltage_dips, 60s)",  # so dropouts do not count
    "rest_voltage_low": "persists(U_batt + 0.04 * I_batt < 21, 60s)",
    "battery_warm": "persists(T_batt > 45, 20s)",
    "battery_hot": "T_batt > 70",
    # Feedback: a failing motor heats a healthy controller, so its limit is then higher.
    "motor_suspect": "persists("
    "P(`Bearing wear` = failed) + P(`Winding fault` = failed) > 0.6, 60s)",
    "esc_hot": "persists(T_esc > 80 || (T_esc > 55 && !motor_suspect), 20s)",
    "esc_drop": "persists(U_batt - U_esc > 0.025 * I_esc, 30s)",
    "motor_voltage_off": "occurs(abs(U_esc - U_motor) > 1, 2, 120s)",
    "current_high": "persists(I_motor / load > 34.5, 30s)",
    "motor_hot": "hysteresis(T_motor > 75, T_motor < 70)",
    "bearing": "P(`Bearing wear` = failed) > 0.3",
    "winding": "P(`Winding fault` = failed) > 0.3",
    "bearing_first": "H[0,2](bearing && winding) && "
    "(bearing S[0,1000] persists(bearing && !winding, 10))",
    "winding_first": "H[0,2](bearing && winding) && "
    "(winding S[0,1000] persists(winding && !bearing, 10))",
    "land_now": "P(`Low charge` = failed) > 0.8 || P(`Thermal runaway` = failed) > 0.5",
}
_BINDINGS = {
    "Voltage low": "voltage_low",
    "Rest voltage low": "rest_voltage_low",
    "Battery warm": "battery_warm",
    "Battery hot": "battery_hot",
    "ESC hot": "esc_hot",
    "ESC drop": "esc_drop",
    "Motor voltage off": "motor_voltage_off",
    "Motor current high": "current_high",
    "Motor hot": "motor_hot",
}


def powertrain() -> Model:
    from anticip.formats.fmea import read_fmea  # with pandas, which the other examples spare

    model = read_fmea(SHEET, columns={"tests": list(_BINDINGS)}, false_alarm=0.001)
    model.describe(
        notes="A battery, a speed controller (ESC) and a motor, after the paper 'Beyond Dynamic "
        "Bayesian Networks: Fusing Temporal Logic Monitors with Probabilistic Diagnosis'. "
        "The FMEA, the limits and the telemetry are synthetic, and describe no real aircraft."
    )
    for name, formula in _MONITORS.items():
        model.add_monitor(name, formula)
    for node, monitor in _BINDINGS.items():
        model.bind(node, monitor)
    return model
