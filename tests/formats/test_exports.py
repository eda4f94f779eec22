"""Writing other tools' formats, and converting to their objects."""

import itertools
import math
from pathlib import Path

import numpy as np
import pyagrum
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import brute_force, random_model, random_rows
from scipy.linalg import expm

import anticip as ac
from anticip.errors import AnticipWarning

pytestmark = pytest.mark.filterwarnings("ignore::anticip.errors.AnticipWarning")
SAMPLES = Path(__file__).parent / "samples"
SUFFIXES = pytest.mark.parametrize("suffix", [".bif", ".net", ".xmlbif", ".xdsl"])


def through(model, path):
    ac.write(model, path)
    return ac.read(path)


def assert_same_tables(model, other, tolerance=1e-15):
    assert list(other.nodes) == list(model.nodes)
    for name, node in model.nodes.items():
        assert (other.nodes[name].states, other.nodes[name].parents) == (node.states, node.parents)
        np.testing.assert_allclose(other.table(name), model.table(name), atol=tolerance, rtol=0)


@pytest.mark.parametrize("suffix", [".bif", ".net", ".xmlbif", ".xdsl", "pgmpy"])
def test_dynamics_are_written_as_they_stand_now(tmp_path, suffix):
    model = ac.Model(now=8)
    model.add("seal", dynamics=ac.Lifetime(ac.Weibull(2, 30), age=12))
    model.add("fan", dynamics=ac.Intensities([[0, 0.1], [0.3, 0]]))
    rates = [[[0, 0.01], [0, 0]], [[0, 0.5], [0, 0]]]
    model.add("coil", dynamics=ac.Intensities(rates, parents=["fan"]))
    model.add("smoke", noisy_or={"seal": 0.5, "coil": 0.9})
    with pytest.warns(AnticipWarning, match="dynamics of 'seal', .* at model.now, 8 hour"):
        back = (
            ac.from_pgmpy(ac.to_pgmpy(model))
            if suffix == "pgmpy"
            else through(model, tmp_path / f"a{suffix}")
        )
    assert back.table("seal")[0] == pytest.approx(math.exp(-((20 / 30) ** 2)))
    # Fan and coil: both ok, the fan failed, and then the same with the coil failed.
    generator = [[-0.11, 0.1, 0.01, 0], [0.3, -0.8, 0, 0.5], [0, 0, -0.1, 0.1], [0, 0, 0.3, -0.3]]
    coil_failed = expm(8 * np.array(generator))[0, 2:]
    found = brute_force(back, {"coil": "failed"})
    assert found[1] * found[0]["fan"] == pytest.approx(coil_failed)
    assert model.nodes["seal"].dynamics


def tabular(seed):
    model = random_model(seed)
    for name in model.nodes:
        model.update(name, table=model.table(name), position=(-1.5, seed))
    return model


@SUFFIXES
def test_every_kind_of_node_reads_back(tmp_path, suffix):
    for model in map(random_model, range(30)):
        assert_same_tables(model, through(model, tmp_path / f"a{suffix}"))


@SUFFIXES
def test_tables_keep_every_bit_and_nodes_their_order(tmp_path, suffix):
    table = [[1 - 1e-9, 1e-9], [1e-300, 1], [1 / 3, 2 / 3]]
    nodes = {"b": {"parents": ["a"], "table": table}, "a": {"states": [*"xyz"], "table": [0, 0, 1]}}
    model = ac.Model.build(nodes)
    assert_same_tables(model, through(model, tmp_path / f"a{suffix}"), tolerance=0)


@SUFFIXES
@given(names=st.lists(st.text(max_size=6).filter(str.strip), min_size=5, max_size=5, unique=True))
def test_any_names_give_a_file_with_the_same_numbers(tmp_path_factory, suffix, names):
    model = ac.Model("".join(names), notes="".join(names))
    model.add(names[0], names[:3], table=[0.5, 0.3, 0.2], label=names[1], group=names[2:])
    model.add(names[1], names[3:], noisy_or={names[0]: 0.25}, notes=']]> <a> & "; } % //\n\\')
    back = through(model, tmp_path_factory.getbasetemp() / f"names{suffix}")
    for ours, theirs in zip(model.nodes, back.nodes, strict=True):
        np.testing.assert_array_equal(back.table(theirs), model.table(ours))


def test_the_warning_says_what_is_lost(tmp_path):
    model = ac.read(SAMPLES / "pump-v1.anticip.json")
    model.add("flow_test")
    with pytest.warns(AnticipWarning) as caught:
        back = through(model, tmp_path / "a.net")
    for part in ["costs of 'seal'", "time unit 'month'", "'flow test'", "'flow_test_2'", "tables"]:
        assert part in str(caught[0].message)
    assert back.nodes["flow_test_2"].label == "flow test"
    assert (back.nodes["seal"].position, back.nodes["seal"].notes) == ((10, -2), "Two\nlines")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["valve.xdsl", "valve.xml"])
def test_a_format_holds_what_was_read_from_it(tmp_path, name):
    model = ac.read(SAMPLES / name)
    model.update("valve", position=(3, 4))
    assert through(model, tmp_path / name).nodes == model.nodes


def marginal(model, name, memo):
    """Exact where no two parents share an ancestor."""
    if name not in memo:
        node = model.nodes[name]
        table = model.table(name)
        for parent in node.parents:
            table = np.tensordot(marginal(model, parent, memo), table, axes=1)
        memo[name] = table
    return memo[name]


@SUFFIXES
def test_wide_nodes_keep_their_answers(tmp_path, suffix):
    model, rng = ac.Model(), np.random.default_rng(0)
    parents = [f"p{i}" for i in range(17)]
    for name in parents:
        chance = rng.uniform(0.2, 0.8)
        model.add(name, table=[1 - chance, chance])
    for gate in ["and", "or", "xor", "nand", "nor"]:
        model.add(f"g_{gate}", ["yes", "no"], parents=parents, gate=gate)
    model.add("vote", parents=parents, gate="k_of_n", k=6)
    for name, miss in [("test", 0.1), ("plain", 0)]:
        model.add(name, noisy_or={p: rng.random() / 9 for p in parents}, leak=0.02, miss=miss)
    links = {p: {"failed": random_rows(rng, 3) / 9 + [8 / 9, 0, 0]} for p in parents}
    model.add("graded", ["none", "some", "much"], noisy_max=links, leak=[0.9, 0.1, 0])
    with pytest.warns(AnticipWarning, match="helper nodes"):
        back = through(model, tmp_path / f"a{suffix}")
    assert (tmp_path / f"a{suffix}").stat().st_size < 500_000
    for name, node in model.nodes.items():
        order = [back.nodes[name].index(state) for state in node.states]
        np.testing.assert_allclose(marginal(back, name, {})[order], marginal(model, name, {}))


def test_genie_gets_a_wide_noisy_or_as_it_is(tmp_path):
    model = ac.Model()
    for index in range(111):
        model.add(f"f{index}", table=[0.99, 0.01])
    model.add("t", ["pass", "fail"], noisy_or=dict.fromkeys(model.nodes, 0.5), leak=0.02)
    keywords = through(model, tmp_path / "a.xdsl").keywords("t")
    assert (keywords["noisy_or"], keywords["leak"]) == (model.keywords("t")["noisy_or"], 0.02)


@pytest.mark.parametrize("suffix", [".bif", ".net", ".bifxml"])
def test_pyagrum_reads_ours_and_we_read_its(tmp_path, suffix):
    model, path = tabular(3), tmp_path / f"a{suffix}"
    ac.write(model, path)
    network = pyagrum.loadBN(str(path))
    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence({"n6": "s1"})
    pyagrum.saveBN(network, str(path))
    back, _ = brute_force(ac.read(path), {"n6": "s1"})
    for name, posterior in brute_force(model, {"n6": "s1"})[0].items():
        np.testing.assert_allclose(engine.posterior(name).toarray(), posterior, atol=1e-6)
        np.testing.assert_allclose(back[name], posterior, atol=1e-5)


@pytest.mark.parametrize("suffix", [".xdsl", ".uai"])
def test_pyagrums_own_row_order_is_refused(tmp_path, suffix):
    ac.write(ac.read(SAMPLES / "valve.xml"), tmp_path / "a.bifxml")
    pyagrum.saveBN(pyagrum.loadBN(str(tmp_path / "a.bifxml")), str(tmp_path / f"a{suffix}"))
    with pytest.raises(ac.FileError, match=r"pyAgrum wrote this file.*\.bifxml"):
        ac.read(tmp_path / f"a{suffix}")


@SUFFIXES
def test_pgmpy_reads_ours(tmp_path, suffix):
    from pgmpy import readwrite

    model, path = tabular(3), tmp_path / f"a{suffix}"
    ac.write(model, path)
    network = getattr(readwrite, f"{suffix[1:].upper()}Reader")(str(path)).get_model()
    for name, node in model.nodes.items():
        cpd = network.get_cpds(name)
        assert cpd.variables == [name, *node.parents]
        np.testing.assert_array_equal(np.moveaxis(cpd.values, 0, -1), model.table(name))


def test_to_pgmpy_and_back():
    model = random_model(5)
    network = ac.to_pgmpy(model)
    assert network.check_model()
    for name, node in model.nodes.items():
        family = [*node.parents, name]
        rows = itertools.product(*(model.nodes[each].states for each in family))
        for row, value in zip(rows, model.table(name).flat, strict=True):
            found = network.get_cpds(name).get_value(**dict(zip(family, row, strict=True)))
            assert math.isclose(found, value)
    assert_same_tables(model, ac.from_pgmpy(network))


def test_from_pgmpy_matches_states_by_name():
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    network = DiscreteBayesianNetwork([(1, "b")])
    network.add_cpds(TabularCPD(1, 2, [[0.9], [0.1]], state_names={1: ["ok", "bad"]}))
    with pytest.raises(ac.ModelError, match="no TabularCPD for 'b'"):
        ac.from_pgmpy(network)
    states = {"b": [False, True], 1: ["bad", "ok"]}
    network.add_cpds(TabularCPD("b", 2, [[0.2, 0.7], [0.8, 0.3]], [1], [2], states))
    model = ac.from_pgmpy(network)
    assert model.nodes["b"].states == ("False", "True")
    assert model.table("b").tolist() == [[0.7, 0.3], [0.2, 0.8]]
    with pytest.raises(ac.ModelError, match="not a dict"):
        ac.from_pgmpy({})


def test_to_networkx():
    graph = ac.to_networkx(ac.read(SAMPLES / "valve.xdsl"))
    assert set(graph.edges) == {("wear", "valve"), ("wear", "alarm"), ("valve", "alarm")}
    assert (graph.nodes["alarm"]["role"], graph.nodes["wear"]["states"]) == ("test", ("no", "yes"))


@pytest.mark.parametrize(
    "verb", ["to_python", "to_pgmpy", "to_networkx", "to_dmatrix", "rank_risk"]
)
def test_a_path_in_place_of_a_model_is_explained(verb):
    with pytest.raises(ac.AnticipError, match=f"{verb} takes a Model.*read"):
        getattr(ac, verb)("pump.bif")
