import copy
import json
import random

import pytest

import anticip as ac
from anticip.model import blocks


@pytest.fixture
def car():
    model = ac.Model("car")
    model.add("battery", ["ok", "flat"], role="fault", table=[0.98, 0.02])
    model.add("lights", ["on", "dim", "off"], parents=["battery"], role="test")
    model.add("smell", ["no", "yes"], noisy_or={"battery": 0.3}, leak=0.001)
    model.add_case(
        {"lights": "off", "smell": True},
        confirmed={"battery": "flat"},
        relevance={"smell": 0.25},
        solution='Charged it. "Done"',
    )
    model.add_case({"lights": "dim"}, name="Tuesday", notes="Made up.", synthetic=True)
    model.relate("lights", "smell", "implies", strength=0.9)
    model.relate(("lights", "dim"), "weak supply", "is a sign of", 0.8)
    return model


def many(model, count):
    rng, names = random.Random(0), ["lights", "smell"]
    model.add_cases(
        {
            "findings": (
                seen := {n: rng.choice(model.nodes[n].states) for n in names[: 1 + i % 2]}
            ),
            "confirmed": {"battery": "flat"} if i % 3 else {},
            "relevance": {n: rng.choice([1, 0.5]) for n in seen},
            "solution": "Charged" * (i % 5 == 0),
        }
        for i in range(count)
    )
    return model


def test_cases_are_kept_changed_and_removed(car):
    first = car.cases[0]
    assert first == car.cases["case 1"]
    assert first.findings == {"lights": "off", "smell": "yes"}
    assert first.relevance == {"lights": 1, "smell": 0.25}
    changed = car.update_case("case 1", findings={"smell": "yes"}, name="Monday")
    assert (changed.relevance, changed.confirmed) == ({"smell": 0.25}, {"battery": "flat"})
    assert car.cases.names == ["Monday", "Tuesday"]
    car.remove_case("Monday")
    assert repr(car.cases) == "<CaseBase: 1 case, 1 synthetic>"


def test_relations_are_changed_and_removed(car):
    car.relate("lights", "smell", "implies", 0.5)
    graph = car.relations.to_networkx()
    assert graph["lights"]["smell"]["implies"]["strength"] == 0.5
    assert graph.number_of_edges() == 2
    car.unrelate("lights", "smell")
    assert [each.target for each in car.relations] == ["weak supply"]
    with pytest.warns(ac.AnticipWarning, match="Did you mean 'lights'"):
        car.relate("lihgts", "smell")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.add_case({"lights": "of"}), "Did you mean 'off'"),
        (lambda m: m.add_case({"lights": [1, 2, 3]}), "holds only states"),
        (lambda m: m.add_case({}), "empty"),
        (lambda m: m.add_case({"smell": "no"}, confirmed="battery"), "must be a dict"),
        (lambda m: m.add_case({"smell": "no"}, confirmed={"smell": "yes"}), "Keep one"),
        (lambda m: m.add_case({"smell": "no"}, relevance={"smell": -1}), "from 0 to"),
        (lambda m: m.add_case({"smell": "no"}, relevance={"lights": 1}), "no finding"),
        (lambda m: m.add_case({"smell": "no"}, name="Tuesday"), "already a case"),
        (lambda m: m.add_case({"smell": "no"}, note="x"), "Did you mean 'notes'"),
        (lambda m: m.add_cases([{"findings": {"smell": "no"}}, {}]), "Case 2 of those"),
        (lambda m: m.update_case("case 1", name="Tuesday"), "already a case"),
        (lambda m: m.remove_case("case 1", "Friday"), "no case 'Friday'"),
        (lambda m: m.relate("smell", "smell"), "to itself"),
        (lambda m: m.relate("smell", ("lights", "red")), "no state 'red'"),
        (lambda m: m.relate("smell", "lights", strength=1.5), "at most 1"),
        (lambda m: m.unrelate("smell", "lights"), "no relation"),
    ],
)
def test_a_wrong_edit_says_why_and_changes_nothing(car, edit, message):
    before = car.copy()
    with pytest.raises(ac.AnticipError, match=message):
        edit(car)
    assert car == before


def test_cases_and_relations_follow_names_and_keep_what_is_removed(car):
    car.rename("lights", "lamps")
    car.update("lamps", states=["on", "faint", "dark"])
    assert [case.findings["lamps"] for case in car.cases] == ["dark", "faint"]
    assert [each.source for each in car.relations] == ["lamps", ("lamps", "faint")]
    car.update("lamps", states=["on", "dark"])
    car.remove("battery", "smell")
    assert car.cases[0].findings == {"lamps": "dark"}
    assert car.cases[0].notes == "No longer in the model: smell=yes, confirmed battery=flat."
    assert car.cases[1].notes == "Made up.\nNo longer in the model: lamps=faint."
    assert car.relations.concepts(car.nodes) == ["smell", "lamps=faint", "weak supply"]
    with pytest.raises(ac.ModelError, match="loops or repeats"):
        car.rename("lamps", "smell")


@pytest.mark.parametrize("count", [0, blocks.BLOCK + 300])
def test_files_code_and_copies_hold_everything(car, count, tmp_path):
    many(car, count).remove("smell")
    car.describe(locked=True)
    ac.write(car, tmp_path / "car.anticip.json")
    scope = {}
    exec(ac.to_python(car), scope)  # noqa: S102
    for twin in (ac.read(tmp_path / "car.anticip.json"), scope["model"], copy.deepcopy(car)):
        assert twin == car
        assert list(twin.cases) == list(car.cases)
        twin.update_case("Tuesday", synthetic=False)
        assert twin != car


def test_edits_match_a_plain_list_and_share_the_untouched_blocks(car):
    plain = list(many(car, 2 * blocks.BLOCK + 50).cases)
    before = car.cases
    plain[5000] = car.update_case(plain[5000].name, findings={"smell": "no"})
    car.remove_case(plain.pop(4100).name)
    plain.append(car.add_case({"lights": "on"}))
    assert list(car.cases) == plain
    assert car.cases == type(car.cases).of(plain)
    assert car.cases.blocks[0] is before.blocks[0]


@pytest.mark.parametrize(
    ("count", "damage", "message"),
    [
        (0, lambda f: f["cases"][0]["findings"].update(lights="red"), "no state 'red'"),
        (0, lambda f: f["cases"].append(f["cases"][0]), "two cases named"),
        (0, lambda f: f["relations"][0].update(weight=1), "'weight' is not known"),
        (1100, lambda f: f["cases"][0]["names"].pop(), "don't fit together"),
        (1100, lambda f: f["cases"][0]["findings"][0]["rows"].reverse(), "don't fit together"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(car, tmp_path, count, damage, message):
    ac.write(many(car, count), path := tmp_path / "car.anticip.json")
    damage(file := json.loads(path.read_text()))
    path.write_text(json.dumps(file, indent=1))
    with pytest.raises(ac.FileError, match=rf"line \d\d+.*{message}"):
        ac.read(path)


def test_other_formats_say_what_they_leave_out(car, tmp_path):
    with pytest.warns(ac.AnticipWarning, match="cases are left out; the relations are left out"):
        ac.write(car, tmp_path / "car.xdsl")


def test_merging_keeps_every_case_once(car):
    other = car.copy()
    other.update("battery", states=["good", "dead"])
    other.update_case("Tuesday", notes="Another one.")
    other.relate("lights", "smell", "implies", 0.5)
    merged = ac.merge(car, other)
    assert merged.cases.names == ["case 1", "Tuesday", "Tuesday (2)"]
    assert merged.relations == car.relations
    assert "keeps its first strength, 0.9" in str(merged.report)


def test_merging_nodes_notes_the_findings_that_disagree(car):
    car.add("odour", ["no", "yes"])
    car.add_case({"smell": "no", "odour": "yes"}, name="torn")
    car.add_case({"odour": "yes"}, name="plain", relevance={"odour": 3})
    car.relate("odour", "smell")
    ac.merge_nodes(car, ["smell", "odour"])
    assert (car.cases["torn"].findings, car.cases["plain"].relevance) == (
        {"smell": "no"},
        {"smell": 3},
    )
    assert "odour=yes" in car.cases["torn"].notes
    assert "Cases in which they differ: 1" in str(car.report)
    assert "loops or repeats: 1" in str(car.report)
