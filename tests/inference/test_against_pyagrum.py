"""The bnlearn networks, under sampled evidence."""

import numpy as np
import pyagrum
import pytest
from peers import leaves, posteriors, sampled_evidence, to_pyagrum

import anticip as ac

pyagrum.setNumberOfThreads(1)  # its threads spin, and stall when other tests have the cores

NETWORKS = """alarm andes asia barley cancer child diabetes earthquake hailfinder hepar2 insurance
mildew munin munin2 munin3 munin4 pathfinder pigs sachs survey water win95pts"""


@pytest.mark.parametrize("name", NETWORKS.split())
def test_every_posterior(corpus, name):
    model = ac.read(corpus / "networks" / "bnlearn" / f"{name}.bif")
    peer = to_pyagrum(model)
    engine = pyagrum.LazyPropagation(peer)
    inner = list(model.nodes)[::5]
    for names in [leaves(model), inner] if len(model.nodes) < 300 else [leaves(model)]:
        (evidence,) = sampled_evidence(model, names, 1)
        beliefs = ac.infer(model, evidence)
        assert beliefs.exact
        expected = posteriors(engine, evidence, model.nodes)
        np.testing.assert_allclose(beliefs.values, expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize("name", ["link", "munin1"])
def test_some_posteriors_of_networks_too_wide_for_pyagrum(corpus, name):
    model = ac.read(corpus / "networks" / "bnlearn" / f"{name}.bif")
    peer = to_pyagrum(model)
    (evidence,) = sampled_evidence(model, list(model.nodes)[::3], 1)
    beliefs = ac.infer(model, evidence)
    assert beliefs.exact
    engine, asked = pyagrum.LazyPropagation(peer), list(model.nodes)[1::15]
    engine.setTargets(set(asked))
    found = np.concatenate([beliefs[each] for each in asked])
    np.testing.assert_allclose(found, posteriors(engine, evidence, asked), atol=1e-9, rtol=0)
