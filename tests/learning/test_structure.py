import numpy as np
import pandas as pd
import pytest

import anticip as ac


def known():
    model = ac.Model()
    model.add("a", table=[0.6, 0.4])
    model.add("b", table=[0.5, 0.5])
    model.add("c", noisy_or={"a": 0.7, "b": 0.6}, leak=0.1)
    model.add("d", ["x", "y", "z"], parents=["c"], table=[[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])
    model.add("e", table=[0.3, 0.7])
    return model


@pytest.mark.parametrize("missing", [0, 0.3])
def test_the_links_and_the_distribution_are_recovered(missing):
    truth = known()
    cases = ac.sample(truth, 8000, blank=missing)
    found = ac.learn_structure(cases, required=[("A", "c")], forbidden=[("c", "b"), ("d", "c")])
    assert set(found.arcs) == set(truth.arcs)
    given = {"d": "z", "a": "ok"}
    np.testing.assert_allclose(
        ac.infer(found, given).values, ac.infer(truth, given).values, atol=0.03
    )


def test_required_and_forbidden_arcs_hold_against_the_cases():
    banned = [("c", "d"), ("d", "c")]
    found = ac.learn_structure(ac.sample(known(), 2000), required=[("e", "a")], forbidden=banned)
    assert ("e", "a") in found.arcs
    assert not set(banned) & set(found.arcs)


@pytest.mark.parametrize("name", ["BIC", "AIC", "BDeu"])
def test_the_scores_are_those_of_pgmpy(name):
    from pgmpy import structure_score

    from anticip.learning.scores import Score

    cases = ac.sample(known(), 300)
    codes = np.array([cases[column].cat.codes for column in cases])
    ours = Score(name.lower(), codes, [2, 2, 2, 3, 2]).local_score(3, (0, 2))
    assert ours == pytest.approx(getattr(structure_score, name)(cases).local_score("d", ("a", "c")))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"nodes": ["a", "id"]}, "id has 200 different values"),
        ({"required": [("a", "b"), ("b", "a")]}, "cycle"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "both required and forbidden"),
        ({"required": ("a", "b")}, "pairs"),
        ({"forbidden": [("a", "q")]}, "'q'"),
    ],
)
def test_bad_arguments_are_refused(keywords, message):
    cases = pd.DataFrame({"a": "x", "b": "y", "id": range(200)})
    with pytest.raises(ac.AnticipError, match=message):
        ac.learn_structure(cases, **{"nodes": ["a", "b"], **keywords})
