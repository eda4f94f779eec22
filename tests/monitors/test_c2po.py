"""Reading and writing R2U2's specifications."""

import random
import time

import numpy as np
import pytest
from logic_oracles import random_formula, random_trace, text

from anticip import monitor
from anticip.errors import AnticipError, AnticipWarning
from anticip.monitors.c2po import read_monitors, write_monitors

SPEC = """
-- Two pumps
STRUCT Pump: { flow: float; state: Mode; }; Bank: { pumps: Pump[]; };
ENUM Mode: {Off, On: 4, Failed};
INPUT q: float[2]; m0, m1: Mode; n: int; go: bool;
DEFINE bank := Bank({Pump(q[0], m0), Pump(q[1], m1)});
FTSPEC
    flowing: foreach(p: bank.pumps)(p.state == On -> p.flow >= 1.0);
    forexactly(p: bank.pumps, 1)(p.state == Failed);
    start: go => F[1] flowing;
    go -> go -> false;
    n / 2 == -1 && (n & 1) == 1;
    go U[1,1] (n > 0);
PTSPEC
    go: H[0,M] go;
    sqrt(q[0]) > 0.5;
"""
TRACE = "# q[0], q[1], m0, m1, n, go\n@0 0.999999,0,4,0,-3,0\n@2 -1,2,4,5,1,1\n"


@pytest.fixture
def spec(tmp_path):
    return tmp_path / "spec.c2po"


def test_a_specification_keeps_r2u2s_meaning(spec):
    spec.write_bytes(SPEC.replace("\n", "\r\n").encode("utf-8-sig"))
    (trace := spec.with_name("trace.csv")).write_text(TRACE)
    found = monitor(read_monitors(spec, mission_time=1), trace).fillna(9)
    assert {name: "".join(str(int(v)) for v in found[name].values) for name in found} == {
        "flowing": "100",
        "f1": "011",
        "start_active": "011",
        "start_valid": "109",
        "start_verified": "009",
        "f5": "000",
        "f6": "100",
        "f7": "119",
        "go_": "001",
        "f9": "100",
    }


@pytest.mark.filterwarnings("ignore:R2U2")
@pytest.mark.parametrize("units", [False, True])
def test_what_is_written_reads_back_to_the_same_verdicts(spec, units):
    rng = random.Random(2)
    _, frame = random_trace(rng, 80, steps=[1])
    frame["x"] += [rng.choice([0, 0, 1e-6, -1e-6]) for _ in frame.x]
    formulas = {
        f"f{n}": text(
            random_formula(rng, 3, ("GFUR", "HOSTp")[n % 2], units=units, unbounded=False)
        )
        for n in range(80)
    }
    formulas |= {"level": "abs(-x * 1e-7 - prev(x, -2)) ^ 2", "step": "changed(x) || level > 1"}
    write_monitors(formulas, spec, period="100ms")
    back = monitor(read_monitors(spec), frame)
    assert back.equals(monitor(formulas, frame).drop_vars("level"))


def test_the_text_written(spec):
    formulas = {"weak": "persists(T < 21, 1min) && armed", "kept": "armed S[2,3] T >= 1"}
    with pytest.warns(AnticipWarning, match="Since"):
        write_monitors(formulas, spec, period="10s", rename={"T": "temp"})
    assert [
        line.strip() for line in spec.read_text().splitlines() if line[:2] not in ("", "--")
    ] == [
        "INPUT",
        "temp: float;",
        "armed: bool;",
        "PTSPEC",
        "weak: (((H[0,6] (temp < 21.0)) && (O[6,6] true)) && armed);",
        "kept: ((H[0,1] armed) && (armed S[2,3] (!(temp < 1.0))));",
    ]


@pytest.mark.parametrize(
    ("formula", "named"),
    [
        ("mean(x, 3) > 1", "cannot say mean"),
        ("occurs(x, 1, 3)", "occurs"),
        ("once x", "once without an upper bound"),
        ("F[0,1] O[0,1] x", "past and future"),
        ('x == "idle"', "text"),
        ("O[0,1.5s] x", "whole number of steps"),
        ("T > 1", "rename={'T'"),
        ("P(a = b) > 0.5", r"P\(a = b\)"),
    ],
)
def test_what_c2po_cannot_say_is_refused_by_name(spec, formula, named):
    with pytest.raises(AnticipError, match=named):
        write_monitors({"alarm": formula}, spec, period=1)
    assert not spec.exists()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("FTSPEC alarm && alarn;", "line 2: alarn is not declared. Did you mean 'alarm'"),
        ("FTSPEC alarm\nalarm;", "line 3: cannot read on"),
        ("FTSPEC G[0,M] alarm;", "mission_time="),
        ("FTSPEC " + "!" * 3000 + "alarm;", "nests deeper"),
        ("FTSPEC " + "alarm -> " * 3000 + "alarm;", "limit"),
        (
            "DEFINE d0 := alarm;" + "".join(f"d{n + 1} := d{n} || !d{n};" for n in range(60)),
            "limit",
        ),
        (
            "DEFINE s := {1,2,3,4,5,6,7,8}; FTSPEC "
            + "foreach(x:s)(" * 30
            + "alarm"
            + ")" * 30
            + ";",
            "limit",
        ),
        ("INPUT big: int[999999999];", "limit"),
        ("FTSPEC " + "alarm;" * 80_000, "50,000 words"),
        ("", "no formulas"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_and_bombs_are_refused_quickly(spec, body, said):
    spec.write_text(f"INPUT alarm: bool;\n{body}")
    start = time.process_time()
    with pytest.raises(AnticipError, match=said):
        read_monitors(spec)
    assert time.process_time() - start < 2


def test_mutated_specifications_give_formulas_or_an_error(spec):
    rng = random.Random(0)
    words = SPEC.replace(";", " ;").replace("(", " ( ").replace(")", " ) ").split(" ")
    for _ in range(500):
        mutated = list(words)
        for _ in range(rng.randint(1, 2)):
            mutated[rng.randrange(len(words))] = rng.choice(
                [*words, "{}", "q[0..1]", "q[-3]", "\0", "9" * 30]
            )
        spec.write_text(" ".join(mutated))
        try:
            formulas = read_monitors(spec, mission_time=2)
        except AnticipError:
            continue
        assert all(isinstance(each, str) for each in formulas.values())


def test_a_trace_gives_whole_steps(spec):
    spec.write_text("# a\n@3 1\n@2 0\n")
    with pytest.raises(AnticipError, match=r"line 3.*backwards"):
        monitor("a", spec)
    spec.write_text("# a, time\n1, 7\n0, 5\n")
    np.testing.assert_array_equal(monitor("`time` > 6 && a", spec).verdict, [1, 0])


def test_the_longest_bound_reads_back(spec):
    write_monitors({"f": "H[0,4e18] a"}, spec)
    assert str(4 * 10**18) in read_monitors(spec)["f"]
