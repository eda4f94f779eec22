"""A broken file gets an error with its line, quickly."""

import random
import re
import time
from pathlib import Path

import pytest

import anticip as ac

SAMPLES = Path(__file__).parent / "samples"
PUMP = "pump-v1.anticip.json"


def refusal(path, text):
    path.write_text(text, encoding="utf-8")
    start = time.process_time()
    with pytest.raises(ac.FileError) as caught:
        ac.read(path)
    assert time.process_time() - start < 3
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "said"),
    [
        ("valve.bif", "0.6, 0.4", "0.6, O.4", 25, "'O.4' is not a number"),
        ("valve.bif", "0.6, 0.4", "0,6 0,4", 25, "needs 2 numbers here and has 4"),
        ("valve.bif", "0.6, 0.4", "0.6, 0.6", 22, "given wear=no, valve=slow sums to 1.2"),
        ("valve.bif", "(no, slow)", "(no, slw)", 25, "names 'slw'"),
        ("valve.bif", "(no, slow)", "(no, ok)", 25, "twice"),
        ("valve.bif", "default 0.5, 0.5;", "", 22, "no row (yes, ok)"),
        ("valve.bif", "| wear", "| waer", 22, "Did you mean 'wear'?"),
        ("valve.bif", "[3]", "[4]", 11, "declares 4 states and lists 3"),
        ("valve.bif", "dialect */", "dialect", 9, "comment never ends"),
        ("valve.bif", "wear ) {\n  table", "wear | alarm ) { default", 16, "cycle"),
        ("valve.net", "0.2 0.3 0.5", "0.2 0.8", 17, "needs 6 numbers here and has 5"),
        ("valve.net", "(10 -20);", "(10 -20)", 8, "Add a ';'"),
        ("valve.net", "potential (wear) { data = (0.9 0.1); }", "", 5, "wear has no table"),
        ("valve.net", "{ data = (0.9", "{ dat = (0.9", 14, "has no 'data'"),
        ("valve.dne", "(0.9, 0.1)", "(nan, 0.1)", 9, "'nan' is not a number"),
        ("valve.dne", "node alarm", "nod alarm", 22, "expected 'node'"),
        ("valve.dne", "probs = (0.9, 0.1)", "functable = (maybe)", 9, "not a state of wear"),
        ("valve.xdsl", "0.9 0.1<", "1.9 -0.9<", 6, "between 0 and 1"),
        ("valve.xdsl", "</nodes>", "</node>", 18, "mismatched tag"),
        ("valve.xdsl", 'cpt id="valve"', 'cpt id="wear"', 8, "declared twice"),
        ("valve.xml", "<FOR>valve", "<FOR>wear", 12, "second table"),
        ("valve.xml", ">loud<", "><", 13, "not blank"),
        ("valve.uai", "3 0 1 2", "3 0 1 7", 6, "from 0 to 2"),
        ("valve.uai", "0.3 0.5\n", "0.3\n", 17, "ends before"),
        ("valve.uai", "0.3 0.5\n", "0.3 0.5\n1\n", 18, "follows the last table"),
        (PUMP, '"severity"', '"binding"', 20, "'binding' is not known"),
        (PUMP, '"time_unit"', '"sensors"', 5, "'sensors' is not known"),
        (PUMP, "[0.7, 0.2, 0.1]", "[0.7, 0.2, 0.2]", 24, "given seal=worn sums to 1.1"),
        (PUMP, "[0.7, 0.2, 0.1],", "<<<<<<< HEAD", 29, "byte"),
        (PUMP, '"name": "lamp"', '"name": "trip"', 65, "two nodes named 'trip'"),
        (PUMP, '"now": 6.0', '"now": -6.0', 6, "now must be"),
        (PUMP, '"shape": 2.0', '"shape": 0', 74, "shape of Weibull"),
        (PUMP, '"Weibull"', '"Gompertz"', 74, "'Gompertz'"),
        (PUMP, '["coil"]', '["coils"]', 132, "Did you mean 'coil'"),
        (PUMP, '["coil"]', '["motor"]', 132, "have 2 matrices. Give them 3"),
    ],
)
def test_the_error_names_the_line(tmp_path, name, old, new, line, said):
    text = (SAMPLES / name).read_text()
    assert old in text
    message = refusal(tmp_path / name, text.replace(old, new))
    assert message.startswith(f"{name}, line {line}: ")
    assert said in message


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_a_file_cut_short_is_never_half_read(tmp_path, sample):
    lines = sample.read_text().splitlines(keepends=True)
    least = 5 if sample.suffix == ".bif" else 0  # its first block alone is a whole, empty network
    for count in range(least, len(lines)):
        assert re.search(r", line \d+: ", refusal(tmp_path / sample.name, "".join(lines[:count])))


@pytest.mark.parametrize("declared", ['"ha"', 'SYSTEM "secret.txt"'])
def test_entities_are_not_expanded(tmp_path, declared):
    (tmp_path / "secret.txt").write_text("private")
    text = (SAMPLES / "valve.xml").read_text().replace("<NAME>valve", "<NAME>&a;", 1)
    text = text.replace("<BIF ", f"<!DOCTYPE BIF [<!ENTITY a {declared}>]><BIF ")
    assert "line 2: it declares an XML entity" in refusal(tmp_path / "a.xml", text)


def wide_bif(parents, children):
    names = [f"p{i}" for i in range(parents)]
    text = "".join(f"variable p{i} {{type discrete [2] {{a, b}};}}" for i in range(50))
    family = ", ".join(names)
    tables = (f"probability (p{49 - i} | {family}) {{default 1, 0;}}" for i in range(children))
    return text + "".join(tables)


LIMITS = {
    "deep.xml": ("<BIF>" * 10**5, "deeper than the limit of 100"),
    "deep.dne": ("bnet a {" * 10**5, "deeper than the limit of 100"),
    "deep.json": ('{"a":' + "[" * 10**6, "nest too deeply"),
    "deep.bif": ("variable a " + "{" * 10**6, "braces"),
    "comments.bif": ("/* " * 10**5, "never ends"),
    "open.net": ("net { a = " + "(" * 10**6, "missing ';'"),
    "quotes.dne": ("bnet a { b = " + '"/*" /' * 10**5, "missing ';'"),
    "wide.bif": (wide_bif(40, 1), "past the limit of 16,777,216 numbers"),
    "many.bif": (wide_bif(23, 20), "past the limit of 67,108,864 numbers"),
    "count.uai": ("BAYES 999999999999 2", "whole number from 0 to 2"),
    "states.dne": ("bnet a {node b {numstates = 999999999;};};", "up to 10,000"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limits_refuse_quickly(tmp_path, name):
    text, said = LIMITS[name]
    assert said in refusal(tmp_path / name, text)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.bif").open("wb") as file:
        file.truncate(2**28 + 1)
    with pytest.raises(ac.FileError, match="limit of 256 MiB"):
        ac.read(tmp_path / "a.bif")


def mutated(text, rng):
    pieces = re.findall(r"\w+|\s+|.", text)
    odd = [*'{}()[]<>;,|"%/\\=#-.\0é', "", "1e999", "-1", "0", "99999999999", "/*", "null"]
    for _ in range(rng.randint(1, 3)):
        at, span = rng.randrange(len(pieces)), rng.choice([0, 1, 1, 1, 1, 6])
        start = rng.randrange(len(pieces))
        pieces[at : at + span] = rng.choice(
            [[rng.choice(odd)], pieces[start : start + span + 1], []]
        )
    return "".join(pieces)


@pytest.mark.filterwarnings("ignore::anticip.errors.AnticipWarning")
@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_mutations_give_a_model_or_an_error(tmp_path, sample):
    rng, text, path = random.Random(sample.name), sample.read_text(), tmp_path / sample.name
    for _ in range(400):
        path.write_text(mutated(text, rng), encoding="utf-8")
        start = time.process_time()
        try:
            model = ac.read(path)
        except ac.FileError:
            pass
        else:
            assert all(abs(model.table(n).sum(axis=-1) - 1).max() < 1e-9 for n in model.nodes)
        assert time.process_time() - start < 2
