"""Other people's specifications, traces and telemetry."""

import numpy as np
import pandas as pd
import pytest

from anticip import monitor
from anticip.errors import AnticipError
from anticip.monitors.c2po import read_monitors, write_monitors


def test_r2u2_cases_give_their_verdicts(corpus):
    cases = sorted(path.parent for path in corpus.glob("monitors/*/spec.c2po"))
    assert cases
    for case in cases:
        formulas = read_monitors(case / "spec.c2po")
        found = monitor(formulas, case / "trace.csv").to_dataarray().values.T
        wanted = pd.read_csv(case / "verdicts.csv", index_col=0).to_numpy()
        assert found.shape == wanted.shape, case.name
        decided = wanted != "?"
        assert np.array_equal(found[decided], wanted[decided] == "T"), case.name


@pytest.mark.filterwarnings("ignore:R2U2")
@pytest.mark.parametrize(
    "case", ["cav", "cysat", "enum", "future0", "past_ST0", "rocket", "test0044"]
)
def test_r2u2_cases_survive_being_written_again(corpus, tmp_path, case):
    folder, copy = corpus / "monitors" / case, tmp_path / "copy.c2po"
    formulas = read_monitors(folder / "spec.c2po")
    write_monitors(formulas, copy)
    trace = folder / "trace.csv"
    assert monitor(read_monitors(copy), trace).equals(monitor(formulas, trace))


def test_what_is_decided_early_holds_however_the_trace_goes_on(corpus):
    rng = np.random.default_rng(0)
    for case in ("future0", "future1"):
        formulas = read_monitors(corpus / "monitors" / case / "spec.c2po")
        trace = np.loadtxt(corpus / "monitors" / case / "trace.csv", delimiter=",")

        def verdicts(rows, formulas=formulas):
            return monitor(formulas, pd.DataFrame(rows, columns=["a0", "a1", "a2"])).to_dataarray()

        early = verdicts(trace).values
        for _ in range(8):
            longer = np.vstack([trace, rng.random((40, 3)) < rng.random(3)])
            later = verdicts(longer).values[:, : len(trace)]
            assert (np.isnan(early) | (early == later)).all()


def test_pump_logs_match_rolling_means(corpus):
    for path in corpus.glob("telemetry/skab-*.csv"):
        frame = pd.read_csv(path, sep=";", index_col=0, parse_dates=True)
        found = monitor({"flow": "mean(`Volume Flow RateRMS`, 30s)"}, path)
        wanted = frame["Volume Flow RateRMS"].rolling("30s", closed="both").mean()
        assert (found.time.values == frame.index).all()
        np.testing.assert_allclose(found.flow, wanted, rtol=1e-12)


def test_flight_log_with_empty_cells(corpus):
    path = corpus / "telemetry/alfa-engine_failure.csv"
    found = monitor({"sinking": "field.twist.linear.z < -2"}, path)
    speed = pd.read_csv(path)["field.twist.linear.z"]
    np.testing.assert_array_equal(found.sinking, (speed < -2).astype(float).where(speed.notna()))


def test_battery_log_needs_its_runs(corpus):
    path = corpus / "telemetry/nasa_battery-B0025_discharge.csv"
    frame = pd.read_csv(path)
    line = int((frame.time_s.diff() < 0).idxmax()) + 2
    with pytest.raises(AnticipError, match=rf"line {line},.*backwards.*run="):
        monitor("voltage_V < 3", path)
    found = monitor({"spent": "once voltage_V < 3"}, path, run="discharge")
    np.testing.assert_array_equal(
        found.spent, (frame.voltage_V < 3).groupby(frame.discharge).cummax()
    )
    np.testing.assert_array_equal(found.run, frame.discharge)
