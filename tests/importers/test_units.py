"""Figures as engineers title them. Each expected value is worked out from the unit."""

import openpyxl
import pandas as pd
import pytest

import anticip as ac

YEAR = 8760


def mean_life(model, name="a"):
    return 1 / model.nodes[name].dynamics.curve.rate


@pytest.mark.parametrize("read", [ac.read_fmea, ac.read_dmatrix])
@pytest.mark.parametrize(
    ("title", "cell", "hours"),
    [
        ("MTBF (1000 h)", 12, 12e3),
        ("MTBF [khrs]", 12, 12e3),
        ("MTBF", "12 kh", 12e3),
        ("MTBF (million hours)", 1.2, 1.2e6),
        ("MTBF (10^6 h)", 1.2, 1.2e6),
        ("MTBF (a)", 5, 5 * YEAR),
        ("MTBF (d)", 5, 120),
        ("MTBF min (h)", 5, 5),
        ("MTBF of an item", 5, 5),
        ("Failure rate (/an)", 0.2, 5 * YEAR),
        ("MTBF (Wochen)", 5, 840),
        ("MTBF_years", 5, 5 * YEAR),
        ("MTBF in days", 5, 120),
        ("MTBF (years, 8760 h)", 5, 5 * YEAR),
        ("MTBF (h, 90% confidence, MIL-HDBK-217)", 5, 5),
        ("MTBF (hours per IEC 61709)", 5, 5),
        ("MTBF (h, Telcordia SR-332, 2016)", 5, 5),
        ("Failure rate (%/1000 h)", 0.5, 2e5),
        ("Failure rate", "2%/yr", 50 * YEAR),
        ("AFR (%)", 2, 50 * YEAR),
        ("Failure rate (1/a)", 0.02, 50 * YEAR),
        ("Failure rate (per 100,000 h)", 2, 5e4),
        ("Failure rate (per 10 years)", 0.2, 50 * YEAR),
        ("Failure rate (per thousand hours)", 2, 500),
        ("Failure rate (x1E-12/h)", 2, 5e11),
        ("Failure rate (FIT)", "2e-6/h", 5e5),
        ("λ (1/Mh)", 0.2, 5e6),
        ("λ (10⁻⁶/h)", 2, 5e5),
        ("失效率(10-6/h)", 2, 5e5),
    ],
)
def test_units_are_converted(read, title, cell, hours):
    frame = pd.DataFrame({"Failure mode": ["a", "b"], "T1": [1, 0], "T2": [1, 1], title: cell})
    assert mean_life(read(frame)) == pytest.approx(hours)


def test_cycles_are_not_hours(saved):
    path = saved("Fault,T1,MTBF (cycles)\na,1,500\n")
    with pytest.raises(ac.FileError, match="time_unit='cycle'"):
        ac.read_dmatrix(path)
    assert mean_life(ac.read_dmatrix(path, time_unit="cycle")) == pytest.approx(500)


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (ac.read_dmatrix, "Fault,T1,T2,MTBF\n,-,-,years\na,1,1,5\nb,0,1,2\n"),
        (ac.read_dmatrix, "Fault,T1,T2,MTBF,Unit\na,1,1,5,years\nb,0,1,2000,h\n"),
        (ac.read_dmatrix, "Test,Unit,a,b\nT1,,1,0\nT2,,1,1\nMTBF,years,5,2\n"),
        (ac.read_dmatrix, "Fault,T1,T2\na,1,1\nb,0,1\n\nFault,MTBF,\n,years,\na,5,\n"),
        (ac.read_fmea, "Item,Failure mode,Effect,MTBF\n,,,[years]\nP,a,x,5\nP,b,y,2\n"),
        (ac.read_fmea, "Failure mode,Effect,MTBF,Unit\na,x,5,years\nb,y,2,h\n"),
    ],
)
def test_units_in_a_row_or_a_column(saved, read, text):
    assert mean_life(read(saved(text))) == pytest.approx(5 * YEAR)


def test_a_cell_shown_as_a_percentage_is_divided_once(workbook):
    rows = [["Fault", "T1", "T2", "AFR (%)"], ["a", 1, 1, 0.02], ["b", 0, 1, 0.02]]
    path = workbook(matrix=[*rows, ["False alarm (%)", 0.03, 0.03]])
    book = openpyxl.load_workbook(path)
    book.active["D2"].number_format, book.active["B4"].number_format = "0%", "0.0%"
    book.save(path)
    model = ac.read_dmatrix(path)
    assert [mean_life(model, name) for name in "ab"] == pytest.approx([50 * YEAR, 5000 * YEAR])
    leaks = [model.nodes[name].distribution.leak for name in ("T1", "T2")]
    assert leaks == pytest.approx([0.03, 0.0003])


def test_a_formula_with_no_result_is_not_an_empty_cell(workbook):
    with pytest.raises(ac.FileError, match="cell C2: this formula"):
        ac.read_dmatrix(workbook(m=[["Fault", "T1", "T2"], ["a", 1, "=1"], ["b", 0, 1]]))
    head = ["Failure mode", "Effect", "S", "O", "D", "RPN"]
    with pytest.raises(ac.FileError, match="cell D2: this formula"):
        ac.read_fmea(workbook(m=[head, ["a", "x", 5, "=1+2", 2, 30]]))
    model = ac.read_fmea(workbook(m=[head, ["a", "x", 5, 3, 2, "=C2*D2*E2"]]))
    assert model.nodes["a"].ratings["rpn"] == 30


def test_figures_and_legends_are_not_faults_or_tests(saved):
    text = "Fault,T1,PD,P(F),Qty\nNo fault,,,,\na,X,X,0.03,1\nb,,X,0.02,1\nPd,0.9,0.8,,\n"
    model = ac.read_dmatrix(saved(text + "Specificity,99%,98%,,\nX = detects,,,,\n"))
    assert list(model.nodes) == ["a", "b", "T1", "PD"]
    assert model.table("a")[1] == pytest.approx(0.03)
    assert model.table("T1")[:, 1] == pytest.approx([0.01, 0.9])


def test_names_that_resemble_units_or_figures_stay(saved):
    text = "Fault,AFR,Packet failure rate,T3\nDay tank leak,,,\na,0.8,X,\nb,,,X\n"
    assert list(ac.read_dmatrix(saved(text)).nodes) == [
        *("Day tank leak", "a", "b", "AFR", "Packet failure rate", "T3")
    ]


def test_another_sheet_adds_figures_and_replaces_none(workbook):
    matrix = [["Fault", "T1", "T2", "MTBF"], ["a", 1, 1, 500], ["b", 0, 1, 900]]
    tests = [["Test", "T1", "T2"], ["False alarm", 0.1, 0.2]]
    model = ac.read_dmatrix(workbook(m=matrix, old=[["Fault", "MTBF"], ["a", 5]], tests=tests))
    assert mean_life(model) == pytest.approx(500)
    assert model.nodes["T2"].distribution.leak == 0.2
    assert any(each.kind == "conflict" and "old" in each.place for each in model.report.remarks)


@pytest.mark.parametrize(
    "text",
    [
        "FIT,Distribution\nR1,a,x,10,60%\n,b,y,,40%",
        "FIT,Mode %\nR1,a,x,10,60\n,b,y,10,40",
        "FIT,Failure mode ratio (%)\nR1,a,x,10,0.6\n,b,y,10,0.4",
        "Failure rate of mode (FIT),Failure mode ratio\nR1,a,x,6,0.6\n,b,y,4,0.4",
    ],
)
def test_a_share_counts_once(saved, text):
    model = ac.read_fmea(saved("Component,Failure mode,Effect," + text))
    assert [mean_life(model, name) for name in "ab"] == pytest.approx([1e9 / 6, 1e9 / 4])


@pytest.mark.parametrize("title", ["Probability (%)", "Frequency (per year)", "O (1 to 5)"])
def test_a_title_can_rule_out_the_usual_scale(saved, title):
    with pytest.raises(ac.FileError, match="occurrence="):
        ac.read_fmea(saved(f"Failure mode,Effect,{title}\na,x,2\nb,y,5\n"))


def test_a_mode_under_two_headings_is_reported(saved):
    text = "Failure mode,Cause,O\nPump,,\nleak,seal,3\nstop,jam,2\nValve,,\nleak,rust,2\n"
    assert "under both 'Pump' and 'Valve'" in str(ac.read_fmea(saved(text)).report)


@pytest.mark.parametrize(
    "text",
    [
        "Age,Unit,Status\n100,h,F\n5,days,F\n",
        "Age (h),Entry age (days),Status\n1000,5,F\n500,2,F\n",
        "Age (h),Unit,Status\n100,days,F\n5,days,F\n",
    ],
)
def test_lives_in_two_units_are_refused(saved, text):
    with pytest.raises(ac.FileError, match="both 'hours' and 'days'"):
        ac.fit_lifetime(saved(text), "exponential")


@pytest.mark.parametrize(
    "text",
    [
        "Age,Status,Number\n[h],,\n100,F,2\n300,S,30\n",
        "Unit,Hours,Status,Number of pumps\nD,100,F,2\nH,300,S,30\n",
        "Hours,Status,Units\n100,F,2\n300,S,30\n",
    ],
)
def test_counts_of_lives(saved, text):
    path, title = saved(text), text.partition("\n")[0].rpartition(",")[2]
    with pytest.raises(ac.FileError, match=f"count='{title}'"):
        ac.fit_lifetime(path, "exponential")
    assert ac.fit_lifetime(path, "exponential", count=title).scale == pytest.approx(4600)
    assert ac.fit_lifetime(path, "exponential", count=None).scale == pytest.approx(400)


def test_a_fault_trees_unknown_unit_is_not_hours(saved):
    text = """<opsa-mef><model-data><define-basic-event name="a"><exponential>
    <parameter name="rate"/><system-mission-time/></exponential></define-basic-event>
    <define-parameter name="rate" unit="{}"><float value="1000"/></define-parameter>
    </model-data></opsa-mef>"""
    assert mean_life(ac.read_fault_tree(saved(text.format("FIT"), "t.xml"))) == pytest.approx(1e6)
    with pytest.raises(ac.FileError, match="line 3: the unit 'days-1'"):
        ac.read_fault_tree(saved(text.format("days-1"), "t.xml"))
