"""The exported C, compiled with gcc and called through ctypes."""

import ctypes
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from oracles import brute_force, random_model

import anticip as ac

pytestmark = pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
GCC = ["gcc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-O1"]
OK, IMPOSSIBLE, UNDERFLOW, BAD_INPUT = range(4)


class Exported:
    def __init__(self, model, folder, **options):
        self.model, self.export = model, ac.export_c(model, folder, name="net", **options)
        subprocess.run([*GCC, "-shared", "-fPIC", "net.c", "-o", "net.so"], cwd=folder, check=True)
        self.library = ctypes.CDLL(str(folder / "net.so"))

    def infer(self, findings):
        nodes = self.model.nodes.values()
        given = np.concatenate([findings.get(n.name, np.ones(len(n.states))) for n in nodes])
        memory, found = np.full(self.export.memory // 8, np.nan), np.full(len(given) + 1, -1.0)
        arrays = memory, given.astype(float), found, found[-1:]
        return self.library.net_infer(*(array.ctypes for array in arrays)), found[:-1], found[-1]

    def names(self, table, count):
        strings = (ctypes.c_char_p * count).in_dll(self.library, f"net_{table}_names")
        return [each.decode() for each in strings]


def selftest(folder, name):
    subprocess.run([*GCC, f"{name}.c", f"{name}_selftest.c", "-o", "test"], cwd=folder, check=True)
    return subprocess.run([folder / "test"], capture_output=True, text=True)


@pytest.mark.parametrize("seed", range(10))
def test_it_matches_infer_and_brute_force(seed, tmp_path):
    model, rng = random_model(seed, size=1 + seed, most_parents=5), np.random.default_rng(seed)
    exported = Exported(model, tmp_path)
    for _ in range(30):
        findings = {
            name: rng.random(len(node.states)) * (rng.random(len(node.states)) < 0.6)
            for name, node in model.nodes.items()
            if rng.random() < 0.4
        }
        status, posteriors, evidence = exported.infer(findings)
        total = brute_force(model, findings)[1]
        assert status == (OK if total else IMPOSSIBLE)
        assert evidence == (pytest.approx(total, rel=1e-12) if total else -1)
        expected = ac.infer(model, findings).values if total else -1
        np.testing.assert_allclose(posteriors, expected, rtol=1e-12)


@pytest.mark.parametrize(("tests", "status"), [(19, OK), (21, UNDERFLOW), (40, UNDERFLOW)])
def test_underflow_is_told_from_impossibility(tests, status, tmp_path):
    model = ac.Model()
    model.add("part", table=[1, 0])
    for test in range(tests):
        model.add(f"t{test}", noisy_or={"part": 0.9}, leak=1e-10)
    exported, alarms = Exported(model, tmp_path), {f"t{test}": [0, 1] for test in range(tests)}
    assert exported.infer(alarms)[0] == status
    assert exported.infer({**alarms, "part": [0, 1]})[0] == IMPOSSIBLE
    for bad in (np.nan, -0.1, 1.5, np.inf):
        assert exported.infer({"part": [bad, 1]})[0] == BAD_INPUT
    assert exported.library.net_observe(np.ones(2 + 2 * tests).ctypes, 2 + 2 * tests) == BAD_INPUT


def test_names_stay_text(tmp_path):
    names = [
        '"); exit(1); //',
        "*/ #error /*",
        "a\\",
        "??/",
        "x\ny",
        "$p",
        "泵",
        "阀",
        "a b",
        "A_B",
    ]
    model = ac.Model('*/ "\n#error', time_unit="*/ #error", notes="*/")
    model.add("=1+1", ["only"])
    for name in names:
        model.add(name, names)
    model.add("old", dynamics=ac.Lifetime(ac.Exponential(1), 1))
    exported = Exported(model, tmp_path)
    assert exported.names("node", 12) == list(model.nodes)
    assert exported.names("state", 11) == ["only", *names]
    assert "#error" not in (tmp_path / "net.c").read_text()
    assert '"=1+1"' not in (tmp_path / "net_samples.csv").read_text("utf-8")
    assert selftest(tmp_path, ac.export_c(model, tmp_path).files[0].stem).returncode == 0


def test_a_time_and_a_single_fault_are_built_in(tmp_path):
    model = ac.examples.load("aged car")
    exported = Exported(model, tmp_path, at=4, single_fault=True)
    findings = {list(model.nodes)[-1]: [0.2, 0.9]}
    expected = ac.infer(model, findings, at=4, single_fault=True)
    _, posteriors, evidence = exported.infer(findings)
    np.testing.assert_allclose(posteriors, expected.values, rtol=1e-12)
    assert np.log(evidence) == pytest.approx(expected.log_evidence)
    assert selftest(tmp_path, "net").stdout == "20 of 20 cases are right.\n"


def test_the_selftest_notices_a_wrong_constant(tmp_path):
    source = ac.export_c(ac.examples.load("car"), tmp_path).files[0]
    source.write_text(source.read_text().replace("0.98,", "0.981,"))
    assert selftest(tmp_path, "car").returncode == 1


def test_the_monitors_go_with_it(tmp_path):
    model = ac.examples.load("powertrain")
    with pytest.raises(ac.AnticipError, match="period="):
        ac.export_c(model, tmp_path)
    assert not list(tmp_path.iterdir())
    with pytest.warns(ac.AnticipWarning, match="motor_hot"):
        export = ac.export_c(model, tmp_path, period="10s")
    assert "hysteresis" in export.left_out["motor_hot"]
    names = pd.read_csv(tmp_path / "powertrain_c2po_names.csv", index_col=0).c2po
    formulas = ac.read_monitors(tmp_path / "powertrain.c2po")
    signals = ac.examples.signals("powertrain", ac.examples.scenarios("powertrain")[0])
    ours = ac.replay(model, signals).verdicts["voltage_low"]
    theirs = ac.monitor({"low": formulas[names["`Voltage low` = fail"]]}, signals)["low"]
    assert ours.any()
    np.testing.assert_array_equal(theirs, ours)


def test_only_an_earlier_export_is_replaced(tmp_path):
    model = ac.examples.load("car")
    assert ac.export_c(model, tmp_path).files == ac.export_c(model, tmp_path).files
    (tmp_path / "car.c").write_text("mine")
    with pytest.raises(ac.FileError, match="not from an earlier export"):
        ac.export_c(model, tmp_path)
    assert (tmp_path / "car.c").read_text() == "mine"


def test_no_stale_monitors_stay_and_ones_own_do(tmp_path):
    model = ac.examples.load("car")
    model.bind("Starts", "rpm < 10")
    assert len(ac.export_c(model, tmp_path).files) == 5
    assert {*ac.export_c(model, tmp_path, monitors=False).files} == {*tmp_path.iterdir()}
    (tmp_path / "car.c2po").write_text("mine")
    ac.export_c(model, tmp_path, monitors=False)
    with pytest.raises(ac.FileError, match="c2po is not from an earlier export"):
        ac.export_c(model, tmp_path)
    assert (tmp_path / "car.c2po").read_text() == "mine"


def test_models_with_like_names_keep_their_own_files(tmp_path):
    model = ac.examples.load("car")
    for name in ("Hydraulic system, left", "Hydraulic system, right", "泵", "阀"):
        model.describe(name=name)
        ac.export_c(model, tmp_path)
    assert len(list(tmp_path.glob("*_selftest.c"))) == 4
