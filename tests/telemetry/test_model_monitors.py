"""Monitors and bindings as part of a model: edits, files and merges."""

import runpy

import pytest

import anticip as ac


@pytest.fixture
def model():
    model = ac.Model("pump")
    model.add("seal", ["ok", "worn", "torn"], role="fault", table=[0.9, 0.07, 0.03])
    model.add("drip", ["no", "yes"], role="test", noisy_or={"seal": 0.8}, leak=0.01)
    model.add_monitor("wet", "persists(level > 3, 2s)  # level, not P(seal = worn)")
    model.add_monitor("alarm", "wet && (P( seal=worn ) + P(seal = 'torn') > 0.5)")
    model.bind("drip", {"yes": "wet", "no": "!wet && P(seal = torn) < 0.9"})
    return model


def test_edits_are_observed_and_undone(model):
    before, heard = model.snapshot(), []
    model.observe(lambda: heard.append(1))
    model.update_monitor("wet", "level > 4")
    model.bind("drip", "wet")
    assert model.bindings == {"drip": {"yes": "wet"}}
    model.unbind("drip")
    model.remove_monitor("wet", "alarm")
    assert (len(heard), dict(model.monitors), dict(model.bindings)) == (4, {}, {})
    assert model != ac.Model.from_snapshot(before)
    model.restore(before)
    assert list(model.monitors) == ["wet", "alarm"]


def test_renaming_rewrites_the_formulas(model):
    model.rename("seal", "shaft seal")
    model.update("shaft seal", states=["ok", "torn", "aged"])
    model.rename("drip", "puddle")
    model.update("puddle", states=["dry", "yes"])
    model.rename_monitor("wet", "is wet")
    assert model.monitors == {
        "is wet": "persists(level > 3, 2s)  # level, not P(seal = worn)",
        "alarm": "`is wet` && (P(`shaft seal` = aged) + P(`shaft seal` = torn) > 0.5)",
    }
    assert model.bindings == {
        "puddle": {"yes": "`is wet`", "dry": "!`is wet` && P(`shaft seal` = torn) < 0.9"}
    }


def test_a_monitor_that_is_named_like_its_signal_keeps_the_signal(model):
    model.add_monitor("level", "mean(level, 3)")
    model.rename_monitor("level", "smooth")
    assert model.monitors["smooth"] == "mean(level, 3)"
    assert model.monitors["wet"].startswith("persists(smooth > 3, 2s)")


def test_a_binding_goes_with_its_state_or_node(model):
    model.update("drip", states=["no", "yes", "gush"], table=[[0.8, 0.1, 0.1]] * 3)
    model.update("drip", states=["yes", "gush"])
    assert model.bindings == {"drip": {"yes": "wet"}}
    model.remove("drip")
    assert not model.bindings


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.add_monitor("wet", "x"), "already a monitor 'wet'"),
        (lambda m: m.add_monitor("a", "x >"), "Formula 'a', column 4"),
        (lambda m: m.add_monitor("a", 3), "must be text"),
        (lambda m: m.add_monitor("time", "x"), "coordinate"),
        (lambda m: m.add_monitor(["a"], "x"), "name"),
        (lambda m: m.add_monitor("a", "P(sael = ok) > 0"), "column 1.*Did you mean 'seal'"),
        (lambda m: m.add_monitor("a", "1 > P(seal = wrn)"), "column 5.*Did you mean 'worn'"),
        (lambda m: m.update_monitor("wt", "x"), "Did you mean 'wet'"),
        (lambda m: m.update_monitor("wet", "alarm"), "use each other"),
        (lambda m: m.update_monitor("wet", "eventually x"), "without limit"),
        (lambda m: m.update_monitor("wet", "x + 1"), "a condition is needed"),
        (lambda m: m.rename_monitor("alarm", "level"), "'level' is a signal in 'wet'"),
        (lambda m: m.remove_monitor("wet"), "used by 'alarm', 'drip = yes' and 'drip = no'"),
        (lambda m: m.remove("seal"), "probability of seal is used by 'alarm' and 'drip = no'"),
        (lambda m: m.update("seal", states=["ok", "torn"]), r"P\(seal = worn\) is used by 'alarm'"),
        (lambda m: m.bind("drop", "wet"), "Did you mean 'drip'"),
        (lambda m: m.bind("drip", {"ye": "wet"}), "Did you mean 'yes'"),
        (lambda m: m.bind("drip", {"yes": None}), "must be text"),
        (lambda m: m.bind("seal", "wet"), "a formula for each of its states"),
    ],
)
def test_a_refused_edit_changes_nothing(model, edit, message):
    before = model.copy()
    with pytest.raises(ac.AnticipError, match=message):
        edit(model)
    assert model == before


def test_the_file_and_the_code_keep_them_and_other_formats_say_so(model, tmp_path):
    ac.write(model, path := tmp_path / "pump.anticip.json")
    assert ac.read(path) == model
    (script := tmp_path / "pump.py").write_text(ac.to_python(model))
    assert runpy.run_path(str(script))["model"] == model
    for suffix in ("bif", "xdsl", "net", "xmlbif"):
        with pytest.warns(ac.AnticipWarning, match="monitors and bindings are left out"):
            ac.write(model, tmp_path / f"pump.{suffix}")


@pytest.mark.parametrize(
    ("old", "new"), [("> 0.5", "> > 0.5"), ("< 0.9", "<"), ('"drip": {"yes', '"drop": {"yes')]
)
def test_a_mistake_in_the_file_gets_its_line(model, tmp_path, old, new):
    ac.write(model, path := tmp_path / "pump.anticip.json")
    path.write_text(text := path.read_text().replace(old, new))
    with pytest.raises(ac.FileError, match=f"line {text[: text.index(new)].count(chr(10)) + 1}:"):
        ac.read(path)


def test_merged_formulas_mean_what_they_did(model):
    other = ac.Model("other")
    other.add("drip", ["pass", "fail"], role="test")
    other.add("seal", role="fault", table=[0.5, 0.5])
    other.add_monitor("wet", "humidity > 90")
    other.add_monitor("level", "depth * 2")
    other.add_monitor("odd", "wet && level > P(drip = fail) + P(seal = failed) + alarm")
    other.bind("drip", "wet")
    other.bind("seal", "wet")
    merged = ac.merge(model, other, model)
    assert merged.monitors == {
        "wet": model.monitors["wet"],
        "alarm_2": model.monitors["alarm"],
        "wet_2": "humidity > 90",
        "level_2": "depth * 2",
        "odd": "wet_2 && level_2 > P(drip = yes) + P(`seal (other)` = failed) + alarm",
        "alarm_3": model.monitors["alarm"],
    }
    assert merged.bindings == {**model.bindings, "seal (other)": {"failed": "wet_2"}}
    assert "drip is bound twice" in str(merged.report)
    assert ac.merge(model, model).monitors == model.monitors


def test_merged_nodes_keep_their_formulas(model):
    model.add("leak", ["pass", "fail"], role="test")
    model.add_monitor("seen", "P(drip = yes) > 0.5")
    ac.merge_nodes(model, ["leak", "drip"], into="spill")
    assert model.monitors["seen"] == "P(spill = fail) > 0.5"
    assert list(model.bindings["spill"]) == ["fail", "pass"]
