"""Dynamics through edits and merges, against rates worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import random_rows

import anticip as ac

WEAR = ac.Lifetime(ac.Weibull(2, 30), age=12)


def failing(rates, parents=None):
    """Intensities with these rates of failure, and repairs at rate 1."""
    matrices = np.zeros((*np.shape(rates), 2, 2))
    matrices[..., 0, 1], matrices[..., 1, 0] = rates, 1
    return ac.Intensities(matrices, parents)


def build(name="m", now=0, time_unit="hour", **nodes):
    nodes = {key: n if isinstance(n, dict) else {"dynamics": n} for key, n in nodes.items()}
    return ac.Model.build(nodes, name=name, now=now, time_unit=time_unit)


def rates(model, name):
    node = model.nodes[name]
    return node.drivers, node.dynamics.matrices[..., 0, 1].tolist()


def conflicts(model):
    return " ".join(remark.text for remark in model.report.remarks if remark.kind == "conflict")


def check_valid(model):
    assert ac.Model.build({name: model.keywords(name) for name in model.nodes}).nodes == model.nodes


@pytest.fixture(params=["listed", "own"])
def loop(request):
    """The rates of c depend on a and b, and those of a on c."""
    table = [[1, 2], [3, 4]]
    own = {"parents": ["a", "b"], "dynamics": failing(table)}
    c = own if request.param == "own" else failing(table, ["a", "b"])
    return build(a=failing([5, 6], ["c"]), b=WEAR, c=c)


def test_a_removed_driver_is_taken_to_be_healthy(loop):
    loop.remove("a")
    assert rates(loop, "c") == (("b",), [1, 2])
    loop.remove("b")
    assert rates(loop, "c") == ((), 1)


def test_a_renamed_driver_still_drives(loop):
    loop.rename("a", "x")
    loop.rename("c", "y")
    assert rates(loop, "y") == (("x", "b"), [[1, 2], [3, 4]])
    assert rates(loop, "x") == (("y",), [5, 6])


def test_rates_follow_the_states_of_a_driver(loop):
    loop.update("a", states=["failed", "worn", "ok"])
    assert rates(loop, "c")[1] == [[3, 4], [1, 2], [1, 2]]
    assert loop.nodes["a"].dynamics.matrices[1].tolist() == [[-1, 0, 1], [0, 0, 0], [6, 0, -6]]
    loop.update("a", states=["worn", "ok"])
    assert rates(loop, "c")[1] == [[1, 2], [1, 2]]


def test_a_chain_stays_put_where_it_went_to_a_removed_state():
    chain = ac.MarkovChain([[0.7, 0.2, 0.1], [0, 0.5, 0.5], [0, 0, 1]], step=3)
    model = build(a={"states": ["ok", "worn", "broken"], "dynamics": chain})
    model.update("a", states=["broken", "ok"])
    assert_allclose(model.nodes["a"].dynamics.matrix, [[1, 0], [0.1, 0.9]])
    assert model.nodes["a"].dynamics.step == 3


def test_dynamics_stand_for_numbers_only_while_they_are_there():
    model = build(a={})
    assert not model.update("a", dynamics=WEAR).placeholder
    assert model.table("a").tolist() == [1, 0]
    assert model.update("a", dynamics=None).placeholder


def test_listed_parents_differ_from_a_nodes_own():
    assert failing([1, 2], ["a"]) != failing([1, 2]) != failing([1, 2], ["a"])


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda m: m.connect("a", "b"), "goes on a node with no parents"),
        (lambda m: m.update("b", states=["ok"]), "needs a fault state"),
        (lambda m: m.update("b", dynamics=ac.MarkovChain(np.eye(3))), "must be 2 by 2"),
        (lambda m: m.update("b", dynamics=failing([1, 2], ["b"])), "its own state"),
        (lambda m: m.update("b", dynamics=failing([1, 2], ["z"])), "rates of b depend on 'z'"),
        (lambda m: m.update("b", dynamics=failing(1, ["a"])), r"need \(2, 2, 2\)"),
        (lambda m: m.update("b", dynamics=ac.Weibull(1, 2)), r"Lifetime\(curve\)"),
        (lambda m: ac.Intensities([[-1, 2], [1, -1]]), "sum to 0"),
        (lambda m: ac.MarkovChain([[0.5, 0.1], [0.5, 0.9]]), "Row 0 .* sums to 0.6"),
        (lambda m: m.describe(now=-1), "now must be"),
    ],
)
def test_misfits_are_refused(loop, edit, said):
    before = loop.copy()
    with pytest.raises(ac.ModelError, match=said):
        edit(loop)
    assert loop == before


def random_dynamics(rng, model, name):
    size = len(model.nodes[name].states)
    listed = [None, [n for n in model.nodes if n != name and rng.random() < 0.3]][rng.integers(2)]
    drivers = model.nodes[name].parents if listed is None else listed
    matrices = rng.random([*(len(model.nodes[n].states) for n in drivers), size, size])
    intensities = ac.Intensities(matrices * (1 - np.eye(size)), listed)
    chain = ac.MarkovChain(random_rows(rng, (size, size)), rng.random())
    return [None, WEAR, chain, intensities, intensities, intensities][rng.integers(6)]


def randomly_edited(seed):
    """Yield one model after each of many edits, of which a refused one changes nothing."""
    rng = np.random.default_rng(seed)
    model = build(now=rng.random(), **{name: {} for name in "abcde"})
    states = ["ok", "failed", "worn", "pass"]
    edits = [
        *[lambda a, _: model.update(a, dynamics=random_dynamics(rng, model, a))] * 4,
        *[model.connect] * 2,
        model.disconnect,
        lambda a, _: model.rename(a, str(rng.choice(list("abcdefg")))),
        lambda *_: model.add(str(rng.choice(list("abcdefg")))),
        lambda a, b: len(model.nodes) > 4 and model.remove(a, b),
        lambda a, _: model.update(a, states=rng.permutation(states)[: rng.integers(1, 4)]),
        lambda a, _: model.update(a, healthy=model.nodes[a].states[-1]),
        lambda a, b: model.update(a, noisy_or={b: 0.5}),
        lambda a, b: model.update(a, states=states[:3], parents=[b]),
        lambda a, b: len(model.nodes) > 3 and ac.merge_nodes(model, [a, b]),
    ]
    for _ in range(50):
        before = model.snapshot()
        try:
            edits[rng.integers(len(edits))](*map(str, rng.choice(list(model.nodes), 2)))
        except ac.ModelError:
            assert model.snapshot() == before
        yield model


@pytest.mark.parametrize("seed", range(30))
def test_any_edits_and_merges_leave_a_model_that_can_be_saved(seed, tmp_path):
    for one, other in zip(randomly_edited(seed), randomly_edited(-seed % 97), strict=True):
        check_valid(one)
        check_valid(ac.merge(one, other))
        assert ac.merge(one, one) == one
    ac.write(one, tmp_path / "a.json")
    exec(ac.to_python(one), scope := {})  # noqa: S102
    assert ac.read(tmp_path / "a.json") == scope["model"] == one


@pytest.mark.parametrize("order", [1, -1])
def test_dynamics_beat_a_prior_and_guessed_causes(order):
    timed = build(now=5, a=WEAR, b=WEAR, c=WEAR)
    static = build(a={"table": [0.9, 0.1]}, b={"noisy_or": {"x": 0.5}}, c={}, x={})
    merged = ac.merge(*[timed, static][::order])
    assert all(merged.nodes[name] == timed.nodes[name] for name in "abc")
    assert merged.now == 5
    assert conflicts(merged) == (
        "a keeps its dynamics (Lifetime). Left out: P(failed) = 0.1. "
        "b keeps its dynamics (Lifetime). Left out: the arcs from 'x'."
    )


def test_real_causes_beat_dynamics_unless_other_rates_need_them():
    caused = build(x={"table": [0.9, 0.1]}, a={"noisy_or": {"x": 0.5}})
    merged = ac.merge(build(a=WEAR), caused)
    assert merged.nodes["a"] == caused.nodes["a"]
    assert "its dynamics (Lifetime) are left out" in conflicts(merged)
    merged = ac.merge(build(a=WEAR, b=failing([1, 2], ["a"])), caused)
    assert merged.nodes["a"].dynamics == WEAR


def test_the_first_dynamics_and_now_are_kept():
    merged = ac.merge(build("one", 5, a=WEAR), build("two", 7, a=failing(3)))
    assert (merged.nodes["a"].dynamics, merged.now) == (WEAR, 5)
    assert "the other dynamics (Intensities)" in conflicts(merged)
    assert "two has now = 7, and the merged model has 5" in conflicts(merged)
    with pytest.raises(ac.ModelError, match="per month"):
        ac.merge(build(a=WEAR), build(time_unit="month", b=WEAR))


def test_merging_lines_up_the_states_of_drivers(loop):
    merged = ac.merge(build(a={"states": ["fail", "pass"]}), loop)
    assert rates(merged, "c") == (("a", "b"), [[3, 4], [1, 2]])
    assert merged.nodes["a"].dynamics.matrices[:, 1, 0].tolist() == [5, 6]
    assert merged.table("a").tolist() == [0, 1]


def test_a_lifetime_is_not_joined_to_a_node_with_another_healthy_state():
    merged = ac.merge(build(a={"healthy": "failed"}), build("two", a=WEAR))
    assert merged.nodes["a (two)"].dynamics == WEAR


def test_two_drivers_made_one_keep_the_rates_where_they_agree(loop):
    ac.merge_nodes(loop, ["b", "a"])
    assert rates(loop, "c") == (("b",), [1, 4])
    assert "the other dynamics (Intensities)" in conflicts(loop)


def test_a_node_joined_to_its_driver_fails_at_the_rate_for_healthy(loop):
    ac.merge_nodes(loop, ["a", "c"])
    assert rates(loop, "a") == ((), 5)
    check_valid(loop)
