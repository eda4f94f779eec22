"""The commands give what the library gives, however their input is cut into pieces."""

import io
import json
import os
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import anticip as ac
from anticip import cli
from anticip.tables import inflow
from anticip.telemetry import flow

MODEL = "m.anticip.json"
COMMAND = [sys.executable, "-m", "anticip.cli"]


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = ac.Model("pump", time_unit="second")
    model.add("seal", role="fault", dynamics=ac.Lifetime(ac.Weibull(2, 900), age=200))
    model.add("wet", ["no", "yes"], role="test", noisy_or={"seal": 0.9}, leak=0.01)
    model.add('=stop, "50%"', ["no", "yes"], parents=["seal"], gate="or")
    model.add_monitor("damp", "persists(x > 1.2, 2s) || (x > 0.9 && status)")
    model.add_monitor("status", "P(seal = failed) > 0.5")
    model.add_monitor("soon", 'F[0,3] (mode == "dry run")')
    model.add_monitor("level", "mean(x, 4s)")
    model.bind("wet", "damp")
    ac.write(model, MODEL)
    return model


@pytest.fixture
def run(capsys, monkeypatch):
    def run(*words, given=None, code=0):
        if given is not None:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        try:
            status = cli.main(list(map(str, words)))
        except SystemExit as stop:
            status = stop.code
        written = capsys.readouterr()
        assert status == code, written.err
        return written

    return run


def log(count=60):
    rng = np.random.default_rng(0)
    x = np.where(rng.random(count) < 0.1, np.nan, rng.uniform(0.8, 1.6, count).round(3))
    modes = rng.choice(["idle", "dry run"], count, p=[0.9, 0.1])
    return pd.DataFrame({"time": np.arange(count) * 0.75, "x": x, "mode": modes})


def table(text):
    return pd.read_csv(io.StringIO(text))


def assert_same(text, replay):
    found, width = table(text), replay.beliefs.values.shape[1]
    np.testing.assert_allclose(found.iloc[:, -width:], replay.beliefs.values, atol=1e-12)
    verdicts = found.iloc[:, -width - len(replay.verdicts) : -width]
    np.testing.assert_allclose(verdicts.T, replay.verdicts.to_dataarray(), atol=1e-9)
    np.testing.assert_allclose(found.log_evidence, replay.beliefs.log_evidence, atol=1e-12)
    np.testing.assert_array_equal(found.time.to_numpy().astype(replay.time.dtype), replay.time)


def dated(start, step):
    return log().assign(time=pd.date_range(start, periods=60, freq=step).strftime("%d/%m/%Y %H:%M"))


LOGS = {
    "plain": log().to_csv(index=False).encode(),
    "excel": (
        "Rig 4\r\n\r\ntime;x;mode\r\ns;g/m³;\r\n"
        + log()
        .round(2)
        .to_csv(index=False, header=False, sep=";", decimal=",", lineterminator="\r\n")
        + "# done\r\nTotal;3;\r\n"
    ).encode("cp1252"),
    "utf-16": log().to_csv(index=False, sep="\t").encode("utf-16"),
    "notes": log().assign(note='two\n"lines", here').to_csv(index=False).encode(),
    "restarts": (log()[:30].to_csv(index=False) + log()[30:].to_csv(index=False)).encode(),
    "day shown first": dated("2024-01-31 23:30", "min").to_csv(index=False).encode(),
    "day shown last": dated("2024-01-12 23:10", "min").to_csv(index=False).encode(),
    "mark shown once": log().fillna(1.5).to_csv(index=False, decimal=",").encode(),
}


@pytest.mark.parametrize("block", [101, inflow.BLOCK])
@pytest.mark.parametrize("name", LOGS)
def test_a_replay_in_pieces_is_that_of_the_whole_file(model, run, monkeypatch, name, block):
    monkeypatch.setattr(inflow, "BLOCK", block)
    Path("log.csv").write_bytes(LOGS[name])
    assert_same(run("replay", MODEL, "log.csv").out, ac.replay(model, "log.csv"))


def test_a_long_file_keeps_its_line_numbers(model, run, monkeypatch):
    monkeypatch.setattr(inflow, "BLOCK", 70_000)
    frame = log(9000)
    frame.to_csv("log.csv", index=False)
    assert_same(run("replay", MODEL, "log.csv").out, ac.replay(model, frame))
    frame.loc[5500, "time"] = 0
    frame.to_csv("log.csv", index=False)
    error = run("replay", MODEL, "log.csv", "-o", "out.nc", code=1).err
    assert "log.csv, line 5502" in error
    assert "pass --run the column" in error
    assert sorted(os.listdir()) == ["log.csv", MODEL]  # noqa: PTH208


@pytest.mark.parametrize("options", [{}, {"resample": "0.5s", "max_gap": "1s"}])
def test_runs_start_afresh(model, run, monkeypatch, options):
    monkeypatch.setattr(inflow, "BLOCK", 300)
    monkeypatch.setattr(flow, "_PATTERN_NUMBERS", 0)
    frame = pd.concat(log(count).assign(flight=count) for count in (25, 1, 40))
    words = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    written = run("replay", MODEL, "--run", "flight", *words, given=frame.to_csv(index=False))
    assert_same(written.out, whole := ac.replay(model, frame, run="flight", **options))
    assert table(written.out).run.tolist() == whole.verdicts.run.values.tolist()


def test_units_take_turns(model, run, monkeypatch):
    monkeypatch.setattr(inflow, "BLOCK", 500)
    frame = pd.concat(log().assign(serial=serial) for serial in (7, 8)).sort_values("time")
    Path("ages.csv").write_text("serial,seal\n7,0\n8,800\n")
    given = frame.to_csv(index=False)
    found = table(run("replay", MODEL, "--unit=serial", "--ages=ages.csv", given=given).out)
    fleet = ac.replay(model, frame, unit="serial", ages="ages.csv")
    for unit, rows in found.groupby("unit"):
        assert_same(rows.to_csv(index=False), fleet.unit(unit))
    run("replay", MODEL, "--unit=serial", "-o", "out.nc", given=given)
    with xr.open_dataset("out.nc") as saved:
        assert saved.unit.values.astype(int).tolist() == found.unit.tolist()
    assert "--unit='serial'" in run("replay", MODEL, "--run=serial", given=given, code=1).err


def test_the_formats_hold_the_same(model, run):
    frame = log().assign(time=pd.date_range("2024-05-01", periods=60, freq="750ms"))
    frame.to_json("log.jsonl", orient="records", lines=True, date_format="iso")
    whole = ac.replay(model, frame)
    np.testing.assert_array_equal(
        ac.replay(model, "log.jsonl").beliefs.values, whole.beliefs.values
    )
    assert_same(text := run("replay", MODEL, "log.jsonl").out, whole)
    assert list(table(text))[1:6] == ["status", "standard_error", "log_evidence", "damp", "status_"]
    rows = [*map(json.loads, run("replay", MODEL, "log.jsonl", "--format=jsonl").out.splitlines())]
    stops = [row["beliefs"]['=stop, "50%"']["yes"] for row in rows]
    np.testing.assert_allclose(stops, whole.beliefs.values[:, -1])
    soon = np.array([row["verdicts"]["soon"] for row in rows], float)
    np.testing.assert_array_equal(soon, whole.verdicts.soon)
    run("replay", MODEL, "log.jsonl", "-o", "out.nc", "--faults")
    with xr.open_dataset("out.nc") as saved:
        np.testing.assert_allclose(saved.probability, whole.beliefs.of("seal"))
        np.testing.assert_array_equal(saved.verdict.sel(monitor="soon"), whole.verdicts.soon)
        np.testing.assert_array_equal(saved.time, whole.time)
        assert saved.state.values.tolist() == ["ok", "failed"]
        assert saved.attrs["approximate"] == 0


@pytest.mark.parametrize("command", ["replay", "infer"])
def test_an_approximation_says_so_in_every_format(model, run, command):
    given = "time,x,mode,wet\n0,2,idle,yes\n1,2,idle,no\n"
    words = command, MODEL, "-", "--method=approximate", "--samples=256"
    written = run(*words, given=given)
    assert "approximate" in written.err
    assert set(table(written.out).status) == {"approximate"}
    assert run(*words, "--format=jsonl", given=given).out.count('"status":"approximate"') == 2
    run(*words, "-o", "out.nc", given=given)
    with xr.open_dataset("out.nc") as saved:
        assert saved.attrs["approximate"] == 1
        assert saved.status.values.tolist() == [1, 1]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "nc"])
def test_memory_does_not_grow_with_the_log(model, run, monkeypatch, suffix):
    monkeypatch.setattr(inflow, "BLOCK", 2**12)
    peaks = []
    for count in (10, 600, 2400):
        log(count).to_csv("log.csv", index=False)
        tracemalloc.start()
        run("replay", MODEL, "log.csv", "-o", f"{count}.{suffix}")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


def test_a_live_pipe_is_answered_at_once_and_may_be_closed(model):
    model.remove_monitor("soon")
    ac.write(model, MODEL)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "replay", MODEL], bufsize=0, **pipes) as process:
        (watchdog := threading.Timer(120, process.kill)).start()
        try:
            process.stdin.write(b"time,x\n0,1.5\n")
            assert process.stdout.readline().startswith(b"time,status")
            assert process.stdout.readline().startswith(b"0.0,exact")
            process.stdin.write(b"1,1.5\n2,1.")
            assert process.stdout.readline().startswith(b"1.0,exact")
            process.stdout.close()
            process.stdin.write(b"5\n")
            assert process.wait() == 141
            assert not process.stderr.read()
        finally:
            watchdog.cancel()
            process.kill()


def test_real_logs_replay_as_they_are(corpus, run, tmp_path, monkeypatch):
    monkeypatch.setattr(inflow, "BLOCK", 2**16)
    for name, signal, options in [
        ("skab-valve1_0", "Pressure", {}),
        ("nasa_battery-B0025_discharge", "voltage_V", {"run": "discharge"}),
        ("alfa-engine_failure", "`field.alt_error`", {"time_unit": "ns"}),
    ]:
        model, path = ac.Model(), corpus / "telemetry" / f"{name}.csv"
        model.add("fault", role="fault", table=[0.9, 0.1])
        model.add("seen", noisy_or={"fault": 0.9}, leak=0.1)
        model.add_monitor("high", f"{signal} > mean({signal}, 20s)")
        model.bind("seen", "high")
        ac.write(model, tmp_path / MODEL)
        words = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
        assert_same(
            run("replay", tmp_path / MODEL, path, *words).out, ac.replay(model, path, **options)
        )


@pytest.mark.parametrize("block", [16, inflow.BLOCK])
def test_infer_goes_on_after_an_impossible_case(model, run, monkeypatch, block):
    monkeypatch.setattr(inflow, "BLOCK", block)
    given = "Cases\nid;WET;seal\n=1+1;Yes;\nb;no;ok\nc;;failed\nd;no;ok\ne;?;NA\n"
    stop = '=stop, "50%"'
    written = run(
        "infer", MODEL, "-", "--keep=id", "--at=9", "-e", f"{stop}=yes", given=given, code=4
    )
    found = table(written.out)
    assert found.id.tolist() == ["'=1+1", *"bcde"]
    assert found.line[found.status == "impossible"].tolist() == [4, 6]
    assert "line 4: These findings cannot hold together" in written.err
    first = ac.infer(model, {"wet": "yes", stop: "yes"}, at=9)
    np.testing.assert_allclose(found.iloc[0, -6:].astype(float), first.values)
    assert found.log_evidence[0] == pytest.approx(first.log_evidence)


def test_infer_takes_findings_and_json(model, run):
    text = run("infer", MODEL, "-e", "wet!=no", "-n", "seal", "--format=text").out
    assert f"failed {ac.infer(model, {'wet': 'yes'}).of('seal')[1]:.6g}" in text
    given = '{"wet": [1, 3]}\n\n{}\n{"wet": true}\n'
    rows = run("infer", MODEL, "-", "--format=jsonl", given=given).out.splitlines()
    for row, finding in zip(map(json.loads, rows), ([1, 3], None, "yes"), strict=True):
        expected = ac.infer(model, {"wet": finding}).of("seal")[1]
        assert row["beliefs"]["seal"]["failed"] == pytest.approx(expected)
    assert (
        "line 5: wet has no state"
        in run("infer", MODEL, "-", given=given + '{"wet": 7}', code=1).err
    )
    assert (
        "line 5: this is not JSON" in run("infer", MODEL, "-", given=given + '{"wet"', code=1).err
    )


def test_no_file_is_replaced_unasked(model, run):
    Path("out.csv").write_text("mine")
    assert "--force" in run("infer", MODEL, "-o", "out.csv", code=1).err
    run("replay", MODEL, "-o", "out.csv", "--force", given="time,x\n0,1\n", code=1)
    assert "is an input" in run("infer", MODEL, "out.csv", "-o", "out.csv", "--force", code=1).err
    assert Path("out.csv").read_text() == "mine"
    run("infer", MODEL, "-o", "out.csv", "--force")
    assert Path("out.csv").read_text().startswith("status,")


def test_findings_that_are_overridden_or_not_kept_are_named(model, run):
    said = run("infer", MODEL, "-", "-e", "wet=no", "--keep", "id", given='{"wet": "yes"}\n').err
    assert "own findings on wet" in said
    assert "no case has 'id'" in said


def test_a_file_on_standard_input_is_an_input_too(model, run, monkeypatch):
    Path("cases.csv").write_text("wet\nyes\n")
    with Path("cases.csv").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "is an input" in run("infer", MODEL, "-", "-o", "cases.csv", "--force", code=1).err


def test_a_netcdf_file_that_cannot_grow_gets_a_message(model):
    limited = ["sh", "-c", 'ulimit -f 16; exec "$@"', "sh", *COMMAND]
    done = subprocess.run([*limited, "infer", MODEL, "-o", "x.nc"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "Cannot write x.nc: File too large" in done.stderr
    assert os.listdir() == [MODEL]  # noqa: PTH208


@pytest.mark.parametrize(
    ("words", "given", "code", "message"),
    [
        (["replay", MODEL], "", 1, "is empty"),
        (["replay", MODEL], "time,x,mode\n", 1, "no samples"),
        (["replay", MODEL], '{"time": 0, "x": 1}\n', 1, "no signal or formula 'mode'"),
        (["replay", MODEL, "none.csv"], "", 1, "Cannot read none.csv"),
        (["replay", MODEL, "--resample=1s"], "", 1, "--max-gap='30s'"),
        (["replay", MODEL, "--format=netcdf"], "", 2, "name a file"),
        (["infer", MODEL, "-"], "wet\n", 1, "no cases"),
        (["infer", MODEL, "-e", "wett=yes"], "", 1, "Did you mean 'wet'"),
        (["infer", MODEL, "-o", "no/such.csv"], "", 1, "Cannot write no/such.csv"),
        (["convert", MODEL, "model.docx"], "", 2, "cannot write '.docx'"),
        (["check", "example:cart"], "", 1, "Did you mean 'car'"),
    ],
)
def test_mistakes_get_a_message_and_a_code(model, run, words, given, code, message):
    written = run(*words, given=given, code=code)
    assert message in written.err
    assert not written.out


def test_check_fails_on_a_problem(model, run):
    assert run("check", MODEL).out.endswith("no problems and 2 notes.\n")
    run("check", MODEL, "--strict", code=3)
    found = run("check", MODEL, "-", "--format=csv", given="time,x\n0,1\n", code=3).out
    assert table(found).query("level == 'problem'").place.tolist() == ["mode"]


def test_convert_and_export(model, run):
    run("convert", "example:car", "car.xdsl")
    text = run("convert", "car.xdsl", "-", "--to=bif").out
    run("convert", "-", "car.anticip.json", "--from=bif", given=text)
    expected = ac.infer(ac.examples.load("car")).values
    np.testing.assert_allclose(ac.infer(ac.read("car.anticip.json")).values, expected)
    assert "warning: The format of m.bif cannot hold" in run("convert", MODEL, "m.bif").err
    run("convert", sheet := ac.examples.sheet("powertrain"), "fmea.anticip.json")
    assert list(ac.read("fmea.anticip.json").nodes) == list(ac.read_fmea(sheet).nodes)
    run("export", "example:car", "c", "--name=car")
    assert Path("c/car.c").is_file()


def test_help_loads_nothing_heavy():
    code = """import contextlib, sys; from anticip.cli import main
for name in ("--help", "check", "convert", "infer", "replay", "export"):
    with contextlib.suppress(SystemExit): main([name, "--help"])
sys.exit("numpy" in sys.modules)"""
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True).returncode
