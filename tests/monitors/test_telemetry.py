"""One log, as different people and programs would record it."""

import random

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from anticip import monitor
from anticip.errors import AnticipError, AnticipWarning
from anticip.monitors.stream import MonitorStream

SECONDS = np.array([0, 0.1, 0.3, 0.4, 0.7, 5.5])
VOLTS = [24.5, 20.25, np.nan, 24, 1200.5, -3]
MODES = ["climb", "climb", "hover", "", "Hover", "climb"]
FORMULAS = {
    "t0": "time",
    "low": "O[0.3s,0.3s] volts < 21",
    "v": "volts",
    "hover": 'mode == "hover"',
}
WANTED = [SECONDS, [0, 0, 0, 1, 0, 0], VOLTS, [0, 0, 1, np.nan, 1, 0]]
DATES = pd.Timestamp("2024-02-13 23:59:50") + pd.to_timedelta((SECONDS * 1000).round(), "ms")


def log(stamps=SECONDS, title="time", **options):
    frame = pd.DataFrame({title: stamps, "volts": VOLTS, "mode": MODES})
    return frame.to_csv(index=False, **options)


def check(found):
    np.testing.assert_allclose(found.to_dataarray(), WANTED, atol=3e-7)


@pytest.fixture
def read(tmp_path):
    def run(content, formulas=FORMULAS, **options):
        path = tmp_path / "log.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return monitor(formulas, path, **options)

    return run


@pytest.mark.parametrize(
    "content",
    [
        log(),
        log(SECONDS + 1.7e9 + 0.123),
        log(SECONDS - 100, "t"),
        log(SECONDS * 1000, "Time (ms)"),
        log(SECONDS / 3600, "elapsed_h"),
        log(DATES.as_unit("ns").astype("int64"), "timestamp_ns"),
        log(DATES, "logged"),
        log(DATES.strftime("%Y-%m-%dT%H:%M:%S.%f+02:00")),
        log(DATES.strftime("%d.%m.%Y %H:%M:%S,%f"), "Zeit", sep=";", decimal=","),
        log(DATES.strftime("%m/%d/%Y %I:%M:%S.%f %p")),
        log(DATES.strftime("%H:%M:%S.%f")),
        log(DATES.strftime("%d/%m/%Y|%H:%M:%S.%f"), "Date|Time").replace("|", ","),
        log(sep="\t", na_rep="N/A").encode("utf-16"),
        log(sep=";", decimal=",").replace("1200,5", "1.200,5"),
        "Bench 4\nSerial,1234\n\n" + log() + "\nEnd of log\n",
        "# from the rig\n# " + log().replace("\n0.4", "\n# restarted\ntime,volts,mode\n0.4"),
        log(SECONDS * 1000).replace("mode\n", "mode\nms,V,\n"),
        log().replace("time,volts,mode", "Time, Volts (V), MODE"),
        log().replace("-3.0", "3.0-").replace("24.0", "0x18").replace("20.25", "20.25 V"),
        log(45000.5 + SECONDS / 86400, "datetime"),
    ],
    ids=range(20),
)
def test_files_as_people_save_them(read, content):
    check(read(content))


def test_workbooks_frames_datasets_and_streams(tmp_path):
    frame = pd.DataFrame({"volts": VOLTS, "mode": MODES}, index=DATES)
    frame.rename_axis("when").to_excel(tmp_path / "log.xlsx")
    for signals in [
        tmp_path / "log.xlsx",
        frame,
        frame.tz_localize("Asia/Tokyo").convert_dtypes(),
        frame.set_axis(DATES - DATES[0]).astype({"mode": "category"}),
        frame.set_axis(SECONDS.astype("f4")),
        xr.Dataset({name: ("when", frame[name]) for name in frame}, {"when": SECONDS}),
    ]:
        check(monitor(FORMULAS, signals))
    for stamps in (DATES, DATES.to_pydatetime(), DATES.astype(str), [0, 0.1, 0.3, 0.4, 0.7, 5.5]):
        stream = MonitorStream(FORMULAS)
        parts = [
            stream.push(row, at) for row, at in zip(frame.to_dict("records"), stamps, strict=True)
        ]
        np.testing.assert_allclose(
            [[p[name].values[0] for p in parts] for name in FORMULAS], WANTED
        )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (log(SECONDS[[0, 1, 3, 2, 4, 5]]), r"line 5, column A \(time\): time runs backwards"),
        (log().replace("0.4,", ","), "line 5.*time stamp is missing"),
        (log().replace("0.4,", "soon,"), "line 5.*'soon' is not a time stamp"),
        (log(DATES).replace("2024-02-13 23:59:50.400", "later"), "line 5.*'later'"),
        (log().replace("20.25", "ERR"), r"line 3, column B \(volts\): 'ERR' is not a number"),
        (log().replace("20.25", "20,25"), "line 3: the row has 4 fields"),
        (log().replace("20.25", "20 mV").replace("24.5", "24 V"), "mixes the units"),
        (log().replace("mode", "volts"), "several columns named 'volts'"),
        (log(title="x"), "needs time stamps.*period="),
        (log((DATES - pd.Timedelta("10D")).strftime("%d/%m/%Y %X")), "dayfirst="),
        ("time;volts;mode\n0;1,234;a\n", "decimal="),
        ("1,2,3\n4,5,6\n", "no row of signal names"),
        ("time,volts,mode\n", "no samples"),
        (log().replace("1200.5", "1.2k"), "'1.2k' is not a number"),
        (log().replace("0.4,", "#REF!,"), "line 5.*is not a time stamp"),
    ],
    ids=range(15),
)
def test_a_problem_names_its_place(read, content, said):
    with pytest.raises(AnticipError, match=said):
        read(content)


def test_likely_slips_are_pointed_out(read):
    with pytest.warns(AnticipWarning, match="Did you mean 'climb'"):
        read(log(), 'mode == "clim"')
    with pytest.warns(AnticipWarning, match="time_unit="):
        read(log(1.7e12 + SECONDS * 1000))
    check(read(log(1.7e12 + SECONDS * 1000), time_unit="ms"))
    with pytest.raises(AnticipError, match="Did you mean 'resample'"):
        read(log(), resampel="1s")


def test_runs_start_afresh_even_when_interleaved():
    frame = pd.DataFrame({"unit": list("abab"), "t": [5, 0, 6, 1], "x": [1, 0, 0, 0]})
    found = monitor({"seen": "once x", "next": "F[1,1] !x", "age": "time"}, frame, run="unit")
    assert (found.run.values.tolist(), found.time.values.tolist()) == (list("aabb"), [5, 6, 0, 1])
    np.testing.assert_array_equal(found.to_dataarray(), [[1, 1, 0, 0], [1, np.nan] * 2, [0, 1] * 2])


def test_resampling_holds_values_but_not_across_a_gap():
    frame = pd.DataFrame({"t": [10, 10.9, 12, 13, 20], "x": [1, 2, np.nan, 4, 5]})
    found = monitor("x", frame, resample="1s", max_gap="2s")
    assert found.time.values.tolist() == list(range(10, 21))
    np.testing.assert_array_equal(found.verdict, [1, 2, 2, 4, 4, 4, *[np.nan] * 4, 5])
    with pytest.raises(AnticipError, match="limit"):
        monitor("x", frame, resample="1ns")


def test_rounding_moves_no_sample_across_an_edge():
    for origin, rate in [(0, 10), (1.7e9 + 0.1234565, 30), (86400.3, 1000)]:
        frame = {"t": origin + np.arange(3000) / rate, "n": np.arange(3000)}
        found = monitor(f"n - min(n, 100ms) == {rate // 10}", frame)
        assert found.verdict[rate:].all()
        assert monitor("O[100ms,100ms] true", frame).verdict[rate:].all()
    assert monitor("O[0,1s] x", {"t": [0, 1.000001], "x": [1, 0]}).verdict[1] == 0


def test_a_period_stands_for_stamps_and_no_samples_give_no_verdicts():
    found = monitor("O[1s,1s] x", {"x": [1, 0, 0]}, period="500ms")
    assert (found.time.values.tolist(), found.verdict.values.tolist()) == ([0, 0.5, 1], [0, 0, 1])
    assert monitor("F[0,1s] mean(x, 1s) > 1", {"t": [], "x": []}).verdict.size == 0


@pytest.mark.filterwarnings("ignore::anticip.errors.AnticipWarning")
def test_mutated_logs_give_verdicts_or_an_error(read):
    rng = random.Random(0)
    layouts = ["%F %T.%f", "%d/%m/%Y %T", "%I:%M:%S %p", "%d %b %Y %T"]
    seeds = [log(), log(sep=";", decimal=","), *(log(DATES.strftime(each)) for each in layouts)]
    seeds.append("# volts,mode\n@0 1,a\n@5 2,b\n")
    for _ in range(400):
        content = rng.choice(seeds)
        for _ in range(rng.randint(1, 3)):
            at, piece = (
                rng.randrange(len(content)),
                rng.choice([*',;\n"#@:-/9 ', "", "1e308", "9" * 19, "inf"]),
            )
            content = content[:at] + piece + content[at + rng.randrange(3) :]
        try:
            found = read(
                content, **rng.choice([{}, {}, {"run": "mode"}, {"resample": "1h"}, {"period": 1}])
            )
        except AnticipError:
            continue
        assert (found.t0 >= 0).all()


def test_day_counts_under_another_title_are_not_taken_for_seconds():
    days = {"time": (45372.5 + np.arange(9) / 8640).round(10), "x": np.zeros(9)}
    with pytest.raises(AnticipError, match="time_unit='d'"):
        monitor("time", days)
    assert monitor("time", days, time_unit="d").verdict.values.tolist() == list(range(0, 90, 10))
    for step in (1, 0.1, 0.0025):
        seconds = days | {"time": 45372.5 + step * np.arange(9)}
        assert monitor("time", seconds).verdict[1] == pytest.approx(step)


@pytest.mark.parametrize("cell", [10**400, "\udc80x"], ids=["huge", "half a character"])
def test_a_cell_that_no_file_could_hold_gets_a_printable_error(cell):
    with pytest.raises(AnticipError, match="row 1, column 'x'") as caught:
        monitor("x > 1", pd.DataFrame({"time": [0, 1], "x": pd.Series([1, cell], dtype=object)}))
    assert str(caught.value).isascii()
