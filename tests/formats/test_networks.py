"""Other people's files, against their expected answers and against a peer."""

import json
import os
from pathlib import Path

import numpy as np
import pyagrum
import pytest

import anticip as ac


def cases(folder):
    """A test for each entry of the folder's expected.json; one skipped test without the corpus."""
    root = os.environ.get("ANTICIP_CORPUS")
    if not root:
        return pytest.mark.parametrize(("file", "expected"), [("", None)])
    entries = json.loads((Path(root) / folder / "expected.json").read_text(encoding="utf-8"))
    return pytest.mark.parametrize(("file", "expected"), entries.items(), ids=list(entries))


@cases("networks/saved")
def test_saved_files_give_their_priors(corpus, file, expected):
    path = corpus / "networks/saved" / file
    if "refused" in expected:
        with pytest.raises(ac.FileError, match=rf"line \d+: .*{expected['refused']}"):
            ac.read(path)
        return
    model = ac.read(path)
    assert len(model.nodes) == expected["nodes"]
    beliefs = ac.infer(model)
    for name, prior in expected.get("priors", {}).items():
        np.testing.assert_allclose(beliefs[name], prior, atol=1e-5, rtol=0)


@cases("networks/pitfalls")
def test_pitfalls_give_their_posteriors(corpus, file, expected):
    model = ac.read(corpus / "networks/pitfalls" / file)
    if isinstance(expected["answer"], str):
        with pytest.raises(ac.ImpossibleEvidence):
            ac.infer(model, expected["evidence"])
        return
    posterior = ac.infer(model, expected["evidence"])[expected["query"]]
    np.testing.assert_allclose(posterior, expected["answer"], atol=1e-6, rtol=0)


@cases("fault-trees")
def test_fault_trees_give_their_top_probability(corpus, file, expected):
    model = ac.read_fault_tree(corpus / "fault-trees" / file)
    (top,) = (name for name, node in model.nodes.items() if node.role == "effect")
    beliefs = ac.infer(model)
    assert beliefs.exact
    assert float(beliefs[top].sel(state="failed")) == pytest.approx(expected, rel=1e-5, abs=0)


def test_one_network_saved_by_three_tools_is_the_same(corpus):
    stem = corpus / "networks/saved/dariomasante-LandUseChange"
    genie, *others = (ac.read(stem.with_suffix(suffix)) for suffix in (".xdsl", ".net", ".dne"))
    heights = [node.position[1] for node in genie.nodes.values()]
    for other in others:
        for name in genie.nodes:
            np.testing.assert_allclose(other.table(name), genie.table(name), atol=1e-7)
        # Hugin's y axis points up, and the others' down.
        shift = np.subtract([other.nodes[name].position[1] for name in genie.nodes], heights)
        assert np.ptp(shift) <= 5


def test_the_bnlearn_tables_equal_a_peers(corpus):
    paths = sorted((corpus / "networks/bnlearn").glob("*.bif"))
    assert len(paths) == 24
    for path in paths:
        model = ac.read(path)
        if path.stem == "child":  # pyAgrum cannot read its states, such as "<5"
            from pgmpy.readwrite import BIFReader

            cpds = BIFReader(str(path)).get_model().get_cpds()
            peer = {c.variable: np.moveaxis(c.values, 0, -1) for c in cpds}
        else:
            network = pyagrum.loadBN(str(path))
            peer = {}
            for name in network.names():
                node = model.nodes[name]
                assert node.states == tuple(network.variable(name).labels())
                peer[name] = network.cpt(name).reorganize([name, *node.parents[::-1]]).toarray()
        assert set(peer) == set(model.nodes)
        for name, table in peer.items():
            normalised = table / table.sum(axis=-1, keepdims=True)
            assert np.abs(model.table(name) - normalised).max() < 2e-7, (path.name, name)


@pytest.mark.filterwarnings("ignore::anticip.errors.AnticipWarning")
@pytest.mark.parametrize("suffix", [".anticip.json", ".bif", ".net", ".xmlbif", ".xdsl"])
@pytest.mark.parametrize(
    "file",
    [
        "networks/bnlearn/child.bif",
        "networks/pitfalls/rare_fault.bif",
        "networks/pitfalls/wide_noisy_or.xdsl",
        "networks/saved/krzysztof-CancerMAX.xdsl",
        "networks/saved/mgomezUCU-AsiaDiagnosis.xdsl",
        "networks/saved/yahiakala-curvnet.dne",
        "fault-trees/three_motor.xml",
    ],
)
def test_written_files_give_the_same_posteriors(corpus, tmp_path, file, suffix):
    model = ac.read(corpus / file)
    ac.write(model, tmp_path / f"a{suffix}")
    back = ac.read(tmp_path / f"a{suffix}")
    # Names may be respelt, and helpers added at the end.
    pairs = list(zip(model.nodes.values(), back.nodes.values(), strict=False))
    seen = next(pair for pair in pairs if not model.children(pair[0].name))
    ours = ac.infer(model, {seen[0].name: seen[0].states[-1]}).values
    theirs = ac.infer(back, {seen[1].name: seen[1].states[-1]}).values
    np.testing.assert_allclose(theirs[: len(ours)], ours, rtol=1e-9, atol=1e-15)
