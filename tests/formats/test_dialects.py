"""What each format can say, on small files of our own."""

from pathlib import Path

import numpy as np
import pytest

import anticip as ac
from anticip.errors import AnticipWarning

SAMPLES = Path(__file__).parent / "samples"
VALVES = sorted(SAMPLES.glob("valve.*"))
TABLES = [
    [0.9, 0.1],
    [[0.8, 0.15, 0.05], [0.2, 0.3, 0.5]],
    [[[0.99, 0.01], [0.6, 0.4], [0.1, 0.9]], [[0.5, 0.5], [0.5, 0.5], [0.01, 0.99]]],
]


@pytest.fixture
def read(tmp_path):
    def reading(name, text, saved_as="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(saved_as))
        return ac.read(tmp_path / name, **options)

    return reading


@pytest.mark.parametrize("path", VALVES, ids=lambda path: path.suffix)
@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_every_format_gives_the_same_tables(read, path, start, end):
    model = read(path.name.upper(), start + path.read_text().rstrip().replace("\n", end))
    assert [model.table(name).tolist() for name in model.nodes] == TABLES
    if path.suffix != ".uai":
        assert model.nodes["valve"].states == ("ok", "slow", "stuck")
        assert model.nodes["alarm"].parents == ("wear", "valve")
        assert model.nodes["wear"].position == (10, 20)


@pytest.mark.parametrize("name", ["valve.bif", "valve.net", "valve.dne", "valve.xml"])
def test_another_encoding_is_asked_for_and_never_guessed(read, name):
    text = (SAMPLES / name).read_text().replace("slow", "zäh")
    with pytest.raises(ac.FileError, match=r"line \d+: .*encoding="):
        read(name, text, "cp1252")
    assert read(name, text, "cp1252", encoding="cp1252").nodes["valve"].states[1] == "zäh"


def test_xml_follows_its_declared_encoding(read):
    text = (SAMPLES / "valve.xdsl").read_text().replace("Worn", "Usé")
    model = read("a.xdsl", text.replace("UTF-8", "ISO-8859-1"), "latin-1")
    assert model.nodes["wear"].label == "Usé seat"


def test_genie_roles_costs_and_submodels():
    model = ac.read(SAMPLES / "valve.xdsl")
    wear, valve, alarm = model.nodes.values()
    assert (wear.role, wear.healthy, wear.label) == ("fault", "no", "Worn seat")
    assert (alarm.role, alarm.group, alarm.notes) == ("test", ("Plant", "Panel"), "Two\nlines")
    assert (alarm.costs, valve.costs) == (ac.Costs(sense=2.5), ac.Costs())
    assert alarm.position != wear.position
    assert "cost to observe valve depends on 'wear'" in repr(model.report)


def test_genie_noisy_max_follows_the_strengths(read):
    noisy = """<noisymax id="n"><state id="high"/><state id="some"/><state id="nil"/>
        <parents>valve</parents><strengths>2 1 0</strengths>
        <parameters>0.6 0.3 0.1  0.1 0.4 0.5  0 0 1  0 0.5 0.5</parameters></noisymax></nodes>"""
    model = read("a.xdsl", (SAMPLES / "valve.xdsl").read_text().replace("</nodes>", noisy))
    expected = [[0, 0.5, 0.5], [0.1, 0.65, 0.25], [0.6, 0.35, 0.05]]
    np.testing.assert_allclose(model.table("n"), expected)
    assert model.nodes["n"].healthy == "nil"


def test_hugin_text_and_roles():
    wear, _, alarm = ac.read(SAMPLES / "valve.net").nodes.values()
    assert (wear.label, wear.role, alarm.notes) == ('Worn; 100% "sure"', "fault", "Two\nlines")


def test_hugin_interval_node_without_numbers_is_a_placeholder(read):
    text = 'net {} node t {states = ("" ""); state_values = (0 5 9);} potential (t) {}'
    with pytest.warns(AnticipWarning, match="no probabilities for 't'"):
        model = read("a.net", text)
    assert model.nodes["t"].states == ("0 to 5", "5 to 9")
    assert model.nodes["t"].placeholder
    assert "placeholder" in repr(model.report)


def test_netica_function_tables_levels_and_what_is_left_out(read):
    model = read(
        "a.dne",
        """bnet a {
        node T {kind = CONSTANT; title = "Caption";};
        node A {states = (x, y, z); probs = (0.2, 0.3, 0.5); evidence = y;};
        node B {chance = DETERMIN; states = (p, q); parents = (A); functable = (q, #0, q);};
        node C {discrete = FALSE; levels = (0, 10, INFINITY); parents = (A);
                functable = (10, 3, 1e9);};
        node D {levels = (5, 7); parents = (B); probs = ((@imposs, @imposs), (@imposs, 1));};
        };""",
    )
    assert model.table("B").tolist() == model.table("C").tolist() == [[0, 1], [1, 0], [0, 1]]
    assert model.nodes["C"].states == ("0 to 10", "10 to INFINITY")
    assert model.table("D").tolist() == [[0.5, 0.5], [0, 1]]
    assert all(part in repr(model.report) for part in ("node T", "finding saved on A", "rows of D"))
    assert ac.read(SAMPLES / "valve.dne").nodes["wear"].label == "Worn seat"


def test_bif_names_with_spaces_and_brackets(read):
    model = read(
        "a.bif",
        """variable oil level { type discrete [2] { very low, (0_5] }; }
        variable b { type discrete [2] { <5, a/b }; }
        probability (oil level) { table 0.333, 0.666; }
        probability (b | oil level) { ((0_5]) 1, 0; (very low) 0, 1; }""",
    )
    np.testing.assert_allclose(model.table("oil level"), [1 / 3, 2 / 3])
    assert model.table("b").tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("valve.xml", '"nature"', '"decision"', "decision nodes 'wear'"),
        ("valve.net", "discrete node", "continuous node", "continuous nodes 'valve'"),
        ("valve.net", "discrete node", "utility", "utility nodes 'valve'"),
        ("valve.net", "inputs = ();", "instance p : pump (a = b) {}", "instance nodes 'p'"),
        ("valve.net", "data = (0.9 0.1)", "model_data = (if (1 == 1, 0, 1))", "an expression"),
        ("valve.dne", "NATURE", "DECISION", "decision nodes 'wear'"),
        ("valve.dne", "TRUE", "FALSE", "continuous nodes 'wear'"),
        ("valve.dne", "probs = (0.9, 0.1)", 'equation = "wear() = 1"', "equation nodes 'wear'"),
        ("valve.dne", "(wear);", "(wear); delays = (1);", "time-delayed nodes 'valve'"),
        ("valve.xdsl", "</nodes>", '<noisyadder id="n"/></nodes>', "noisy-adder nodes 'n'"),
        ("valve.xdsl", 'id="alarm" d', 'id="alarm" dynamic="plate" d', "a dynamic network"),
        ("valve.bif", "discrete [ 2 ] { no, yes }", "continuous", "continuous nodes 'wear'"),
        ("valve.uai", "BAYES", "MARKOV", "a MARKOV network"),
    ],
)
def test_what_is_not_modelled_is_refused_by_name(read, name, old, new, named):
    with pytest.raises(ac.FileError, match=rf"{name}, line \d+: .*{named}"):
        read(name, (SAMPLES / name).read_text().replace(old, new))
