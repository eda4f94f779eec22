import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import anticip as ac
from anticip.ui import routing
from anticip.ui.readings import probability
from anticip.ui.scene import View, compose, opening_view, text_width, wrapped


def overlap(a, b):
    across = a.x < b.x + b.width and b.x < a.x + a.width
    return across and a.y < b.y + b.height and b.y < a.y + a.height


def assert_apart(boxes):
    assert not any(overlap(a, b) for a, b in itertools.combinations(boxes, 2))


def random_model(seed, size, *, placed=0.0, grouped=False):
    random, model = np.random.default_rng(seed), ac.Model()
    for index in range(size):
        parents = random.choice(list(model.nodes), min(index, random.integers(3)), replace=False)
        model.add(
            f"{index} " + "轴承 worn " * random.integers(6),
            [str(state) for state in range(random.integers(1, 6))],
            parents=parents.tolist(),
            position=tuple(random.integers(5, size=2) * 70) if random.random() < placed else None,
            group=[str(level) for level in random.integers(3, size=random.integers(3) * grouped)],
        )
    return model


@given(st.integers(0, 9999), st.integers(0, 40), st.sampled_from([0, 0.5, 1]), st.booleans())
def test_cards_never_overlap(seed, size, placed, grouped):
    nodes = random_model(seed, size, placed=placed, grouped=grouped).snapshot().nodes
    assert len(compose(nodes).cards) == size
    for view in (View(), View(frozenset({("0",), ("1", "1")}))):
        assert_apart(compose(nodes, view).cards)


@pytest.mark.parametrize("seed", range(5))
def test_arcs_run_one_way_and_groups_keep_apart(seed):
    scene = compose(random_model(seed, 60).snapshot().nodes)
    corners = scene.corners()
    steps = np.array([np.subtract(corners[child], corners[parent]) for parent, child in scene.arcs])
    assert (steps > 0).all(axis=0).any()
    scene = compose(random_model(seed, 60, grouped=True).snapshot().nodes)
    loose = [card for card in scene.cards if not card.group]
    assert_apart([*loose, *(frame for frame in scene.frames if len(frame.group) == 1)])


def test_drawings_of_other_tools_are_spread_out(corpus):
    for name in ("ML-KULeuven-Hepar_II.xdsl", "ML-KULeuven-alarm.net", "voracity-Asia.dne"):
        assert_apart(compose(ac.read(corpus / "networks" / "saved" / name).snapshot().nodes).cards)


def test_edits_make_no_other_card_jump(bench):
    before = bench.canvas.drawn().corners()
    new = bench.canvas.add(*before["Fan"])
    bench.canvas.connect(new, "Bearing")
    bench.canvas.remove(["Puddle"])
    del before["Puddle"]
    bench.model.add("Hose", parents=["Seal"])
    assert before.items() <= bench.canvas.drawn().corners().items()
    assert_apart(bench.canvas.drawn().cards)


def test_a_collapsed_group_shows_its_likeliest_fault_and_moves_as_one(bench, shown):
    bench.inspector.update(["Bearing", "Seal"], {"group": ["Pump"]})
    bench.canvas.lay_out()
    before = bench.canvas.drawn().corners()
    bench.canvas.collapse(["Pump"])
    bench.evidence = {"Puddle": "yes"}
    (pump,) = (card for card in bench.canvas.drawn().cards if card.members)
    assert shown(bench.canvas, "readings")[pump.id]["bars"][0][:2] == ["Seal", "Seal"]
    bench.canvas.move({pump.id: (pump.x, pump.y - 900)})
    for name in ("Bearing", "Seal"):
        assert bench.model.nodes[name].position == (before[name][0], before[name][1] - 900)


def test_focus_shows_causes_and_effects_and_leaves_the_model_alone(bench):
    bench.canvas.focus_on("Flow meter")
    bench.canvas.move({"Flow": (500, 500)})
    assert bench.canvas.drawn().corners().keys() == {"Bearing", "Seal", "Flow", "Flow meter"}
    assert bench.canvas.drawn().corners()["Flow"] == (500, 500)
    assert bench.model == ac.examples.load("cooling")


def test_a_large_grouped_model_opens_collapsed():
    nodes = random_model(1, 90, grouped=True).snapshot().nodes
    assert sum(bool(card.members) for card in compose(nodes, opening_view(nodes)).cards) == 3


@given(st.text(min_size=1))
def test_wrapped_lines_fit(text):
    assert all(text_width(line) <= 125 for line in wrapped(text, 120))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *[(0, "0%"), (1, "100%"), (0.5, "50.0%"), (0.0025, "0.25%"), (0.9996, "99.96%")],
        *[(3e-7, "3e-7"), (0.9999997, "1−3e-7"), (2.5e-300, "2.5e-300"), (0.99989, "99.99%")],
    ],
)
def test_only_certainty_reads_as_certain(value, text):
    assert probability(value) == text


def test_names_stay_text_in_pictures():
    name = "<script>&\"'\x01"
    model = ac.Model(name)
    model.add(name, [name, "b"], group=name, table=[3e-20, 1])
    root = ElementTree.fromstring(ac.to_svg(model))
    tags = {element.tag.partition("}")[2] for element in root.iter()}
    assert tags <= {"svg", "title", "rect", "text", "g", "path"}
    assert {"3e-20", "1−3e-20", "<script>&\"'\ufffd"} <= set(root.itertext())


def test_an_arc_goes_around_a_card_in_its_way():
    model = ac.Model()
    for row, (name, parents) in enumerate({"a": "", "b": "a", "c": "ab"}.items()):
        model.add(name, parents=list(parents), position=(0, 130 * row))
    scene = compose(tuple(model.nodes.values()))
    bends, middle = routing.bends(scene), scene.cards[1]
    assert [arc for arc, bend in zip(scene.arcs, bends, strict=True) if bend] == [("a", "c")]
    start, control, end = routing.curves(scene, scene.arcs, np.array(bends))[:, 1]
    t = np.linspace(0, 1, 500)
    points = (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end
    beside = points[(middle.y <= points.imag) & (points.imag <= middle.y + middle.height)]
    assert len(beside)
    assert (abs(beside.real - middle.x - middle.width / 2) > middle.width / 2).all()
