"""A broken file gets an error with its line, quickly."""

import json
import re
import time
from pathlib import Path

import pytest
from mutations import survivors

import anticip as ac
from anticip.formats.branches import group_by_branch

SAMPLES = Path(__file__).parent / "samples"
PUMP, FAN = "pump-v1.anticip.json", "fan-v1.anticip.json"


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
        ("valve.bif", "slow", "ok", 9, "lists the state 'ok' twice"),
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
        (PUMP, "[2.0, -2.0]", "[1.7e308, 0]", 151, "finite numbers only, up to"),
        (FAN, '"seized","rows":[1]', '"seized","rows":[1],"relevance":[2]', 46, "don't fit"),
        (FAN, '"South 1"', '" "', 46, "don't fit together"),
        (FAN, '"rows":[0,1],"relevance":[1.0,2.0]', '"rows":[2]', 46, "don't fit together"),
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


def native(nodes, **rest):
    nodes = [{"name": f"n{i}", "states": ["a", "b"], **node} for i, node in enumerate(nodes)]
    return json.dumps({"format": "anticip", "version": 1, "nodes": nodes, **rest})


def first(count):
    return [f"n{i}" for i in range(count)]


def tree(events):
    return f'<opsa-mef><define-fault-tree name="t">{events}</define-fault-tree></opsa-mef>'


def each(template, count):
    return "".join(template.replace("#", str(i)) for i in range(count))


MANY = {"states": first(10_000)}
RATES = {"kind": "Intensities", "matrices": [[[0, 1], [1, 0]]], "parents": first(70)}
LIMITS = {
    "implied.json": (native([{}] * 23 + [{"parents": first(23)}] * 99), "left to be filled in"),
    "links.json": (native([MANY, MANY | {"noisy_max": {"n0": {}}}]), "left to be filled in"),
    "grades.json": (native([MANY | {"noisy_max": {}}]), "noisy-MAX of 10,000 states"),
    "axes.json": (native([{"states": ["a"]}] * 70 + [{"dynamics": RATES}]), "70 parents"),
    "empty.json": (
        native([{}], cases=[{"names": ["a"], "findings": [], "confirmed": []}]),
        "don't fit together",
    ),
    "quotes.net": ('potential ("' + '\\"' * 10**5 + "%\n) {}", "there is no node"),
    "counts.dne": ("bnet a {" + each("node n# {numstates=10000;};", 300) + "};", "states in all"),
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


LEVELS, VALUES = each("# ", 5000), each("#.5 ", 2000)
LABELS, USES = "<label/>" * 10**4, '<parameter name="p"/>' * 10**4
REPEATS = {
    "strengths.json": native([MANY] + [{"noisy_or": {"n0": dict.fromkeys(MANY["states"], 1)}}] * 9),
    "levels.dne": f"bnet a {{node a {{numstates=2000; functable=(0);}}; node b {{discrete=FALSE; "
    f"parents=(a); levels=({LEVELS}); functable=({VALUES});}};}};",
    "parameter.xml": tree(
        f'<define-parameter name="p">{LABELS}<float value="0.1"/></define-parameter>'
        f'<define-basic-event name="e"><min>{USES}</min></define-basic-event>'
    ),
    "drawings.xdsl": "<smile><nodes>"
    + each('<cpt id="n#"><state id="a"/><probabilities>1</probabilities></cpt>', 2000)
    + "</nodes><extensions>"
    + '<genie app="agrum"/>' * 2000
    + "</extensions></smile>",
}


@pytest.mark.filterwarnings("ignore::anticip.errors.AnticipWarning")
@pytest.mark.parametrize("name", REPEATS)
def test_long_repeats_do_not_take_quadratic_time(tmp_path, name):
    (path := tmp_path / name).write_text(REPEATS[name])
    start = time.process_time()
    model = ac.read(path)
    assert time.process_time() - start < 3
    assert model.nodes


def test_many_top_events_are_grouped_quickly():
    model = ac.Model.build({name: {} for name in first(15_000)})
    start = time.process_time()
    group_by_branch(model)
    assert time.process_time() - start < 1


@pytest.mark.parametrize("name", ["~$valve.bif", "a\0.bif"])
def test_an_odd_path_is_refused(name):
    with pytest.raises(ac.FileError, match="Check the path"):
        ac.read(name)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.bif").open("wb") as file:
        file.truncate(2**28 + 1)
    with pytest.raises(ac.FileError, match="limit of 256 MiB"):
        ac.read(tmp_path / "a.bif")


@pytest.mark.filterwarnings("ignore::anticip.errors.AnticipWarning")
@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_mutations_give_a_model_or_an_error(tmp_path, sample):
    for model in survivors(ac.read, tmp_path / sample.name, sample.read_text(), 400):
        assert all(abs(model.table(n).sum(axis=-1) - 1).max() < 1e-9 for n in model.nodes)
