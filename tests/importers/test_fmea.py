import json
import math
from collections import Counter

import numpy as np
import pytest
from oracles import brute_force

import anticip as ac
from anticip.formats.fmea.preview import preview

PUMPS = """Subsystem,Item,Failure mode,Cause,Effect,Severity,Occurrence,Detection,Current controls
Cooling,Pump A,Leak,Worn seal,Low flow,7,6,3,Drip tray check
,,,Frost,Low flow,7,5,3,None
,Pump B,Leak,Worn seal,Wet floor,4,4,8,TBD
,Fan,Stalls,N/A,Overheating,9,7,2,
"""
SCALES = {
    "cubesat.xlsx": {"occurrence": "A-E"},
    "ventilator.xlsx": {"occurrence": "relative"},
    "AMDEC Produit": {"occurrence": "1-4"},
    "bank_quality_risk.xlsx": {"occurrence": "5-1", "severity": "5-1"},
}


def failed(model, name):
    return brute_force(model)[0][name][1]


def remarks(model, kind):
    return [str(each) for each in model.report.remarks if each.kind == kind]


def test_structure_and_numbers(saved):
    model = ac.read_fmea(saved(PUMPS))
    leak = model.nodes["Pump A: Leak"]
    assert (leak.parents, leak.group) == (("Worn seal", "Frost"), ("Cooling", "Pump A"))
    assert (leak.severity, leak.ratings["rpn"]) == (7, 126)
    assert leak.source == "table.csv, line 2; line 3"
    assert failed(model, "Worn seal") == pytest.approx(1 / 80)
    assert failed(model, "Pump A: Leak") == pytest.approx(1 - 79 / 80 * 399 / 400)
    assert failed(model, "Pump B: Leak") == pytest.approx(1 / 2000)
    spontaneous = 0.1 * 0.9 / 20
    assert model.table("Overheating")[:, 1] == pytest.approx([spontaneous, 0.9 + 0.1 * spontaneous])
    assert not any(node.placeholder or node.role == "test" for node in model.nodes.values())
    assert "2 islands" in repr(model.report)
    assert "0.0655 faults are expected" in repr(model.report)


def test_controls_are_tests_on_request(saved):
    model = ac.read_fmea(saved(PUMPS), controls=True)
    assert model.keywords("Drip tray check")["noisy_or"] == {"Pump A: Leak": 0.75}


def test_risk_is_probability_times_severity(saved):
    model, evidence = ac.read_fmea(saved(PUMPS)), {"Wet floor": "failed"}
    risk, after = ac.rank_risk(model, evidence), brute_force(model, evidence)[0]
    assert list(risk.index) == ["Pump A: Leak", "Pump B: Leak", "Stalls"]
    for name, row in risk.iterrows():
        assert row.risk == pytest.approx(after[name][1] * model.nodes[name].severity)
        assert row.ratio == pytest.approx(after[name][1] / failed(model, name))
    assert risk.rpn.tolist() == [126, 128, 126]
    single = ac.rank_risk(model, evidence, causes=True, single_fault=True).probability
    assert sum(single[name] for name in single.index if not model.nodes[name].parents) == (
        pytest.approx(1)
    )


def test_modes_join_unless_ambiguous_or_cyclic(saved):
    text = "Item,Failure mode,Cause,Effect\na,Jam,,Stall\nb,Stall,Leak,Jam\nc,Leak,,\nd,Leak,,\n"
    model = ac.read_fmea(saved(text))
    assert set(model.arcs) == {("Jam", "Stall"), ("Leak", "Stall"), ("Stall", "Jam (effect)")}
    assert len(remarks(model, "conflict")) == 2
    assert all(node.placeholder for node in model.nodes.values() if node.is_health)


def test_listed_causes_share_their_row(saved):
    text = 'Failure mode,Cause,Occurrence\nJam,"1. Dust 2. Rust\n- Ice; Sand, grit",7\n'
    model = ac.read_fmea(saved(text))
    assert model.nodes["Jam"].parents == ("Dust", "Rust", "Ice", "Sand, grit")
    assert failed(model, "Jam") == pytest.approx(1 / 20)
    assert len(ac.read_fmea(saved(text), split=[","]).nodes["Jam"].parents) == 5
    prose = ac.read_fmea(saved("Failure mode,Effect\nJam,Reads zero; the loop stalls\n"))
    assert prose.children("Jam") == ("Reads zero; the loop stalls",)


@pytest.mark.parametrize(
    ("ratings", "scale", "expected"),
    [
        ("AE", "A-E", [1 / 1_500_000, 1 / 2]),
        ("AE", {"a": 0.1, "E": 0.2}, [0.1, 0.2]),
        ([20, 80], "relative", [0.02, 0.08]),
        ([0.001, 0.3], "probability", [0.001, 0.3]),
    ],
)
def test_another_scale_is_asked_for(saved, ratings, scale, expected):
    path = saved("Failure mode,Occurrence\nx,{}\ny,{}\n".format(*ratings))
    with pytest.raises(ac.FileError, match=r"line 2, column B: occurrence .* not on the 1-10"):
        ac.read_fmea(path)
    seen = preview(path)
    assert (seen.problem.keyword, seen.scales["occurrence"].fits) == ("occurrence", False)
    assert (seen.header, seen.columns) == (1, {"mode": [0], "occurrence": [1]})
    model = preview(path, "fmea", occurrence=scale).model
    assert [model.table(name)[1] for name in "xy"] == pytest.approx(expected)


def test_bad_rows_and_like_wording_are_reported(saved):
    head = "Item,Failure mode,Cause,Effect\n"
    text = f"{head}a,x,c,Loss of cooling flow\nb,y,one, two,e\n{head}c,z,c,Cooling flow loss\n"
    model = ac.read_fmea(saved(text))
    assert [each[10:16] for each in remarks(model, "left out")] == ["line 3", "line 4"]
    assert model.report.remarks[-1].nodes == ("Loss of cooling flow", "Cooling flow loss")


def test_columns_and_sheets_can_be_named(workbook):
    rows = [["What", "Why", "So"], ["Jam", "Dust", "Stop"]]
    with pytest.raises(ac.FileError, match="columns="):
        ac.read_fmea(workbook(A=rows))
    path, columns = workbook(A=rows, B=rows), {"mode": "what", "cause": "B", "effect": [2]}
    with pytest.raises(ac.FileError, match="sheet='A'"):
        ac.read_fmea(path, columns=columns)
    assert ac.read_fmea(path, "b", columns=columns).arcs == [("Dust", "Jam"), ("Jam", "Stop")]


@pytest.mark.parametrize(
    "titles",
    [
        "Item / Function|Potential Failure Mode|Potential Effect(s) of Failure|S\nE\nV|"
        "Potential Cause(s) of Failure|Occurence|Detection",
        "2. Focus Element|2. Failure Mode (FM) of the Focus Element|"
        "1. Failure Effects (FE) to the Next Higher Level Element and/or End User|"
        "Severity (S) of FE|3. Failure Cause (FC) of the Next Lower Element or Characteristic|"
        "Occurrence (O) of FC|Detection (D) of FC/FM",
        "Bauteil|Möglicher Fehler|Mögliche Fehlerfolgen|B|Mögliche Fehlerursachen|A|E",
        "Componente|Modo de Fallo|Efectos del fallo|Gravedad|Causas|Frecuencia|Detección",
        "PROCESSSTEP|FAILUREMODE|FAILUREEFFECT|s|FAILURECAUSE|o|d",
        "COMPONENT_NAME|failure_mode|failure_effects|sev|root_cause|occ|det",
    ],
)
def test_usual_titles(workbook, titles):
    rows = [["Design FMEA"], ["Item:", "Rig", "Revised:", "May"], titles.split("|")]
    model = ac.read_fmea(workbook(S=[*rows, ["Pump", "Jam", "Stop", 8, "Dust", 6, 3]]))
    assert model.arcs == [("Dust", "Jam"), ("Jam", "Stop")]
    assert model.nodes["Jam"].group == ("Pump",)
    assert model.nodes["Jam"].ratings == {
        "severity": 8,
        "occurrence": 6,
        "detection": 3,
        "rpn": 144,
    }


def test_two_row_header_with_ratings_after_actions(workbook):
    upper = "Item|Failure Mode|Effect|Severity|Cause|Current Design||||RPN|Action Results||"
    lower = "|||||Controls Prevention|Occurrence|Controls Detection|Detection||Actions Taken|S|O"
    rows = [
        ["Pump", "Jam", "Stop", 8, "Dust", "Filter", 6, "Spin test", 3, 144, "Sealed", 8, 2],
        [None, None, None, None, "Rust", None, 7, None, 4, 224, None, None, None],
    ]
    merged = [f"{c}1:{c}2" for c in "ABCDEJ"] + ["F1:I1", "K1:M1", "C3:C4", "D3:D4"]
    path = workbook(merged, S=[upper.split("|"), lower.split("|"), *rows])
    model, revised = ac.read_fmea(path, controls=True), ac.read_fmea(path, revised=True)
    assert list(model.nodes) == ["Dust", "Rust", "Jam", "Stop", "Spin test"]
    assert (model.table("Dust")[1], model.nodes["Rust"].severity) == (1 / 80, 8)
    assert (revised.table("Dust")[1], revised.table("Rust")[1]) == (1 / 150_000, 1 / 20)


def test_military_criticality_sheet(saved):
    text = (
        "Identification number,Item/functional identification (nomenclature),Function,"
        "Failure modes and causes,Failure effects,,,Severity class,Failure effect probability (β),"
        "Failure mode ratio (α),Failure rate (λp) per million hours\n"
        ",,,,Local effects,Next higher level,End effects,,,,\n"
        "1.1,Relay,Switch,Stuck,No output,No pump,Abort,II,0.5,0.75,40\n"
        "1.2,,,Chatter,Noise,,No effect,IV,1,0.25,\n"
    )
    model = ac.read_fmea(saved(text), mission_time=1000, severity="IV-I")
    assert model.children("Stuck") == ("No output", "No pump", "Abort")
    assert (model.nodes["Stuck"].group, model.nodes["Stuck"].severity) == (("Relay",), 3)
    assert model.keywords("Abort")["noisy_or"] == {"Stuck": 0.5}
    assert model.nodes["Chatter"].dynamics.curve.rate == pytest.approx(1e-5)
    assert float(ac.infer(model)["Stuck"][1]) == pytest.approx(1 - math.exp(-0.03))


RATED = """Failure mode,Cause,Effect,MTTF,MTTR,Occurrence
Leak,Worn seal,Stall,1000,,
Drip,Worn seal,Wet floor,4000,,
Stall,,No flow,500,,
Jam,"Grit
Rust",Noise,200,,
Trip,,Dark,100,10,
Crack,Frost,Wet floor,,,6
"""


@pytest.mark.parametrize("now", [0, 50])
def test_rates_become_lifetimes(saved, now):
    model = ac.read_fmea(saved(RATED), mission_time=now)
    times = np.array([0, 50, 700])
    seal, own, jam = (-np.expm1(-times / mttf) for mttf in (1000, 500, 200))
    share = math.expm1(-now / 4000) / math.expm1(-now / 1000) if now else 1 / 4
    expected = {
        "Leak": seal,
        "Drip": seal * share,
        "Stall": 1 - (1 - own) * (1 - 0.9 * seal),
        "Jam": jam,
        "Trip": -np.expm1(-0.11 * times) / 11,
        "Crack": 1 / 80,
    }
    beliefs = ac.forecast(model, times)
    for name, chances in expected.items():
        np.testing.assert_allclose(beliefs[name].values[:, 1], chances, atol=1e-12)
    assert model.now == now
    assert model.nodes["Grit"].dynamics == ac.Lifetime(ac.Exponential(1 / 400))
    assert not any({"rate", "mtbf"} & node.ratings.keys() for node in model.nodes.values())


def test_symptoms_and_a_block_of_marks_give_tests(saved):
    text = "Failure mode,Effect,Symptoms,LED,Beep\nJam,Stop,Hum,X,\nLeak,Wet,,X,X\n"
    model = ac.read_fmea(saved(text))
    tests = {name: n.parents for name, n in model.nodes.items() if n.role == "test"}
    assert tests == {"Hum": ("Jam",), "LED": ("Jam", "Leak"), "Beep": ("Leak",)}


def public_sheets(corpus):
    for file, sheets in json.loads((corpus / "fmea/expected.json").read_text("utf-8")).items():
        for expected in sheets:
            keywords = SCALES.get(file, SCALES.get(expected["sheet"], {}))
            chosen = {"sheet": expected["sheet"]} if len(sheets) > 1 else {}
            yield corpus / "fmea" / file, keywords | chosen, expected


def test_public_sheets(corpus):
    for path, keywords, expected in public_sheets(corpus):
        seen = preview(path, split=False, **keywords)
        assert (seen.sheet, seen.header) == (expected["sheet"], expected["header_rows"][-1])
        for field in ("item", "mode", "cause"):
            assert seen.columns.get(field, [None]) == [expected["columns"][field]]
        assert seen.columns["effect"] == expected["columns"]["effects"]
        roles = Counter(node.role for node in seen.model.nodes.values())
        counts = np.array([expected[key] for key in ("modes", "cause_cells", "effect_cells")])
        if path.name == "machine_tool.csv":
            # The counts are one above those of the rows without the repeated header. Besides, one
            # blank mode is "as above", two effects say there is none, and two are other modes.
            counts -= [1 + 1, 1, 1 + 2 + 2]
            assert sum("fields where" in each for each in remarks(seen.model, "left out")) == 47
        assert [roles["fault"], roles["cause"], roles["effect"]] == counts.tolist(), path.name
        if "occurrence" in keywords:
            assert preview(path, sheet=expected["sheet"]).problem.keyword == "occurrence"


def test_an_effect_of_one_mode_raises_that_mode_most(corpus):
    for path, keywords, _ in public_sheets(corpus):
        model = ac.read_fmea(path, **keywords)
        for name, node in model.nodes.items():
            if node.role == "effect" and len(node.parents) == 1:
                ratio = ac.rank_risk(model, {name: "failed"}).ratio
                assert ratio[node.parents[0]] == pytest.approx(ratio.max()), (path.name, name)
