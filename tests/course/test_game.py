"""The game's rules and debrief, against figures worked out by hand."""

import json
from collections import Counter

import pytest
from synthetic import wide_dmatrix

import anticip as ac

PARTS = {"A": 0.06, "B": 0.03, "C": 0.01}


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTICIP_RECOVERY_DIR", str(tmp_path))


@pytest.fixture
def box():
    """Given one fault, it is A, B or C with 0.6, 0.3 and 0.1. The probe tells A from the others."""
    model = ac.Model("box")
    for name, odds in PARTS.items():
        table = [1 / (1 + odds), odds / (1 + odds)]
        model.add(name, role="fault", table=table, costs=ac.Costs(sense=10, replace=100))
    model.add("Dead", ["no", "yes"], role="effect", parents=list(PARTS), gate="or")
    model.add("Probe", ["pass", "fail"], role="test", noisy_or={"A": 1}, costs=ac.Costs(sense=1))
    return model


def hiding(model, fault, **options):
    """A new game in which this part is the faulty one."""
    for seed in range(200):
        game = ac.Game(model, seed=seed, **options)
        if game.inspect(fault) != model.nodes[fault].healthy:
            return ac.Game(model, seed=seed, **options)
    raise AssertionError(f"{fault} is never faulty")


def test_the_fault_is_drawn_by_its_odds(box):
    game, odds = ac.Game(box, {"Dead": "yes"}), {"A": 0.6, "B": 0.3, "C": 0.1}
    assert game.odds.to_dict() == pytest.approx(odds)
    for _ in range(60):
        game.give_up()
        game.next_case()
    faults = Counter(debrief.fault for debrief in game.history)
    assert {name: count / 60 for name, count in faults.items()} == pytest.approx(odds, abs=0.13)


def test_a_lucky_guess_beats_the_coach_and_is_called_luck(box):
    game = hiding(box, "C")
    assert game.symptoms == {"Dead": "yes"}
    assert game.repair("C")
    debrief = game.debrief()
    assert (debrief.cost, debrief.coach_cost) == (100, 111)
    assert debrief.par == pytest.approx(1 + 0.4 * 10 + 100)
    assert debrief.loss == pytest.approx(100 + 0.9 * 101 - 105)
    assert debrief.luck == pytest.approx(-0.9 * 101)
    assert debrief.reviews[0].better == ("test", "Probe")
    assert debrief.headline == "You beat the coach, with luck"


def test_sound_play_loses_nothing_whatever_it_costs(box):
    game = hiding(box, "C")
    assert (game.test("Probe"), game.inspect("B")) == ("pass", "ok")
    assert game.odds["C"] == pytest.approx(1)
    assert game.repair("C")
    debrief = game.debrief()
    assert (debrief.loss, debrief.luck) == pytest.approx((0, 6))
    assert debrief.headline == "Well played"
    assert debrief.to_pandas().groupby("player").cost.sum().tolist() == [111, 111]


def test_a_repair_in_vain_is_paid_for_and_clears_the_part(box):
    game = hiding(box, "B")
    assert not game.repair("A")
    assert (game.cost, game.is_over) == (100, False)
    assert game.odds.tolist() == pytest.approx([0, 0.75, 0.25])
    game.give_up()
    assert game.cost == 210
    assert [move.by_coach for move in game.debrief().moves] == [False, True, True]


def test_the_page_is_told_the_same_whatever_the_fault(box):
    states = []
    for fault in "BC":
        game = hiding(box, fault)
        game.clicked("odds")
        game.test("Probe")
        state = game.get_state()
        state["board"] = json.loads(state["board"]) | {"seed": None}
        states.append({**state, "layout": None})
    assert states[0] == states[1]
    assert game.verdict == "null"


def test_the_coach_gets_the_readings_that_you_got():
    power = ac.examples.load("power")
    first, second = ac.Game(power, seed=4), ac.Game(power, seed=4)
    tests = [name for kind, name in first.prices if kind == "test" and name not in first.symptoms]
    readings = {name: first.test(name) for name in tests}
    first.give_up()
    second.give_up()
    assert first.debrief().coach_moves == second.debrief().coach_moves
    tested = [move for move in first.debrief().coach_moves if move.kind == "test"]
    assert tested
    assert all(move.state == readings[move.node] for move in tested)


@pytest.mark.parametrize("name", ac.examples.names())
def test_every_example_can_be_played_and_is_left_as_it_was(name):
    model = ac.examples.load(name)
    game = ac.Game(model, at=3 if name == "pump" else None)
    game.give_up()
    assert game.debrief().cost == game.debrief().coach_cost
    assert game.debrief().loss == 0
    assert model == ac.examples.load(name)


def test_a_model_without_roles_or_costs_gets_stand_ins(box):
    for name in box.nodes:
        box.update(name, role="other", costs=ac.Costs())
    with pytest.raises(ac.AnticipError, match="faults="):
        ac.Game(box)
    game = ac.Game(box, faults=["A", "B"], tests=["Dead", "Probe"])
    assert sorted(set(game.prices.values())) == [1, 5, 10]
    assert "stand-ins" in game.board


def test_a_move_against_the_rules_is_refused_and_free(box):
    game = hiding(box, "A")
    game.inspect("B")
    for move, message in [
        (lambda: game.test("probe"), "Did you mean 'Probe'"),
        (lambda: game.test("A"), "no test 'A'"),
        (lambda: game.repair("Probe"), "no part 'Probe'"),
        (lambda: game.inspect("B"), "already know"),
        (lambda: game.repair("B"), "already know"),
        (game.debrief, "Repair it first"),
        (lambda: ac.Game(box, {"Dead": [1, 2]}), "one state"),
        (lambda: ac.Game(ac.examples.load("pump")), "at="),
    ]:
        with pytest.raises(ac.AnticipError, match=message):
            move()
    assert game.cost == 10
    game.repair("A")
    with pytest.raises(ac.AnticipError, match="closed"):
        game.test("Probe")


def test_a_large_model_is_played_a_corner_at_a_time():
    model = wide_dmatrix(120, 60)
    evidence = {"T0": "fail"}
    game = ac.Game(model, evidence, tests=["T0", "T1", "T2"])
    parts = list(game.odds.index)
    assert len(parts) == 18
    assert set(parts) >= set(model.nodes["T0"].parents)
    others = {name: "ok" for name, n in model.nodes.items() if n.is_health and name not in parts}
    beliefs = ac.infer(model, evidence | others, single_fault=parts)
    assert game.odds.tolist() == pytest.approx([beliefs.of(name)[1] for name in parts])
    game.give_up()
    game.next_case()
    assert list(game.odds.index) != parts
    assert "18 of the model's 120 parts" in game.board


def test_a_redundant_part_that_is_off_the_board_still_backs_up_its_twin():
    model = ac.Model()
    for pair in range(20):
        twins = [model.add(f"{side}{pair}", role="fault", table=[0.9, 0.1]).name for side in "AB"]
        model.add(f"Both {pair}", role="test", parents=twins, gate="and")
    game = ac.Game(model)
    assert not game.symptoms
    assert {game.test(name) for kind, name in game.prices if kind == "test"} == {"ok"}
