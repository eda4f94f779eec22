import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import anticip as ac
from anticip.errors import AnticipWarning
from anticip.formats.dmatrix import set_cell
from anticip.formats.fmea.preview import preview

FA, ND = 0.03, 0.1
MATRIX = pd.DataFrame({"T1": [1, 1, 1], "T2": [0, 1, 0]}, ["F1", "F2", "F3"])
FULL = """Component,Fault,T1,T2,T3,MTBF (days),MTTR,Cost
pump,leak,X,0.8,,100,20,5
valve,leak,,100%,,50,,7
valve,stuck,X,X,,,,
,False alarm,1%,0.04,,,,
,Non-detect,0.2,,,,,
,Cost,3,4,,,,
"""
MODELS = {
    "independent": ({}, lambda k: 1 - (1 - FA) * (ND / (1 - FA)) ** k),
    "shared": ({"misses": "shared"}, lambda k: 1 - ND if k else FA),
    "line": (
        {"link_false_alarm": 0.01, "link_non_detect": 0.2},
        lambda k: (1 - ND) * (1 - (s := 0.2**k * 0.99 ** (3 - k))) + FA * s,
    ),
}


def failed(model, name):
    return float(ac.infer(model)[name][1])


def assert_same(a, b):
    assert (list(a.nodes), a.now) == (list(b.nodes), b.now)
    for name, node in a.nodes.items():
        np.testing.assert_allclose(a.table(name), b.table(name), atol=1e-14)
        for field in ("parents", "role", "group", "costs", "placeholder", "ratings", "dynamics"):
            assert getattr(node, field) == getattr(b.nodes[name], field)


@pytest.mark.parametrize(("keywords", "formula"), MODELS.values(), ids=MODELS)
def test_each_test_model_matches_its_formula_and_reads_back(keywords, formula):
    model = ac.read_dmatrix(MATRIX, FA, ND, **keywords)
    for present in itertools.product([0, 1], repeat=3):
        assert model.table("T1")[(*present, 1)] == pytest.approx(formula(sum(present)))
    assert_same(model, ac.read_dmatrix(ac.to_dmatrix(model)))


def test_figures_for_both_links_and_tests_mean_line_failures(saved):
    model = ac.read_dmatrix(saved("Fault,T1\na,0.8\nNon-detect,0.1\n"))
    assert model.table("T1")[1, 1] == pytest.approx(0.9 * 0.8 + 0.02 * 0.2)


@pytest.mark.parametrize("turned", [False, True])
def test_figures_beside_the_matrix(saved, turned):
    table = pd.read_csv(saved(FULL), dtype=str)
    model = ac.read_dmatrix(table.set_index("Fault").T if turned else table, mission_time=100)
    rate, repair = 1 / 2400, 1 / 20
    down = rate / (rate + repair) * (1 - math.exp(-(rate + repair) * 100))
    assert failed(model, "pump: leak") == pytest.approx(down)
    assert failed(model, "valve: leak") == pytest.approx(1 - math.exp(-100 / 1200))
    assert [n.name for n in model.nodes.values() if n.placeholder] == ["stuck"]
    assert model.table("T1")[[0, 1], 0, 1] == pytest.approx([0.01, 0.8])
    assert model.table("T2")[[1, 0, 0], [0, 1, 0], [0, 0, 1], 1] == pytest.approx([0.8, 1, 0.95])
    assert (model.nodes["T2"].costs.sense, model.nodes["valve: leak"].costs.fix) == (4, 7)
    assert_same(model, ac.read_dmatrix(ac.to_dmatrix(model)))


def test_figures_in_a_second_table(saved, workbook):
    matrix = [["Fault", "T1", "T2"], ["a", 1, 0], ["b", 0, 1]]
    figures = [["Name", "Failure rate (FIT)", "False alarm"], ["B", 500, None], ["T1", None, 0.1]]
    second = pd.DataFrame(figures[1:], columns=figures[0])
    for model in (
        ac.read_dmatrix(workbook(M=matrix, Figures=figures)),
        ac.read_dmatrix(workbook(M=[*matrix, [], *figures])),
        ac.read_dmatrix(workbook(M=matrix), figures=second),
    ):
        assert model.nodes["b"].dynamics == ac.Lifetime(ac.Exponential(5e-7))
        assert model.table("T1")[0, 1] == pytest.approx(0.1)
    assert not ac.read_dmatrix(workbook(M=matrix, F=figures), figures=False).nodes["b"].dynamics


def test_the_time_unit_changes_no_prior(saved):
    path = saved("Fault,T1,MTBF (h)\na,1,1000\nb,1,300\n")
    hours, days = ac.read_dmatrix(path), ac.read_dmatrix(path, time_unit="day")
    assert failed(hours, "a") == pytest.approx(failed(days, "a"))
    assert "model.now is 23.08 hours" in repr(hours.report)


def test_orientation_is_read_or_asked(saved):
    assert ac.read_dmatrix(MATRIX.T).arcs == ac.read_dmatrix(MATRIX).arcs
    path = saved(",smoke,noise\npump,X,\nvalve,X,X\n")
    seen = preview(path)
    assert (seen.kind, seen.faults_in, seen.problem.keyword) == ("dmatrix", None, "faults_in")
    assert ac.read_dmatrix(path, faults_in="rows").nodes["noise"].parents == ("valve",)
    assert ac.read_dmatrix(path, faults_in="columns").nodes["pump"].parents == ("smoke",)


def test_a_slip_does_not_turn_marks_into_percentages(saved):
    with pytest.raises(ac.FileError, match="line 3, column C: 11 is above 1"):
        ac.read_dmatrix(saved("Fault,T1,T2\na,1,0\nb,1,11\n"))


@pytest.mark.parametrize("misses", ["independent", "shared"])
def test_editing_cells_equals_reading_the_edited_matrix(misses):
    model = ac.read_dmatrix(MATRIX, FA, ND, misses=misses)
    set_cell(model, "F3", "T2", True)
    set_cell(model, "F1", "T1", None)
    edited = MATRIX.assign(T1=[0, 1, 1], T2=[0, 1, 1])
    assert_same(model, ac.read_dmatrix(edited, FA, ND, misses=misses))
    set_cell(model, "F1", "T1", 0.7)
    assert ac.to_dmatrix(model, figures=False).loc["F1", "T1"] == pytest.approx(0.7)
    with pytest.raises(ac.ModelError, match="probability"):
        set_cell(model, "F1", "T1", 7)


def test_a_full_table_is_shown_one_fault_at_a_time_with_a_warning():
    model = ac.Model()
    model.add("a", role="fault", table=[0.9, 0.1])
    model.add("t", ["on", "off"], role="test", parents=["a"], table=[[0.99, 0.01], [0.3, 0.7]])
    with pytest.warns(AnticipWarning, match="'t'"):
        assert ac.to_dmatrix(model).loc[["a", "false alarm"], "t"].tolist() == [0.7, 0.01]


def test_public_matrices(corpus):
    def groups(name):
        model = ac.read_dmatrix(corpus / "dmatrix" / name)
        return {n: model.children(n) for n, node in model.nodes.items() if node.role == "fault"}

    ventilator = Counter(groups("ventilator_alarm_percent.csv").values())
    assert (ventilator.total(), len({t for tests in ventilator for t in tests})) == (35, 6)
    assert (ventilator.pop(()), len(ventilator), max(ventilator.values())) == (7, 12, 7)
    nasa = groups("nasa_dr_example.csv")
    assert (nasa["FM2"] == nasa["FM3"], len({*nasa.values()})) == (True, 4)
    tanks = groups("four_tanks_fsm.csv")
    assert len({tanks[f"f_{i}"] for i in range(2, 8)}) == 1
    assert groups("four_tanks_fis.csv") == tanks
