import numpy as np
import pandas as pd
import pytest

import anticip as ac
from anticip.learning.table import read_table
from anticip.tables import read_sheets


@pytest.fixture
def model():
    model = ac.Model()
    model.add("oil_leak", ["None", "slow drip", "NA"])
    model.add("n2", ["no", "yes"], label="Warning light")
    model.add("gear", ["-1", "1", "1-2", "12"])
    return model


def rows(table):
    return table.states.astype(object).where(table.states.notna(), None).to_numpy().tolist()


def saved(tmp_path, text, name="cases.csv"):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def test_spellings_are_forgiven_and_only_missing_marks_are_missing(model, tmp_path):
    text = "Garage log\n\nid;Oil Leak;warning light;GEAR\n7;none;TRUE;1,0\n8;NA;NA;-1\n"
    table = read_table(saved(tmp_path, text + "9;Slow-Drip;?;1-2\n10;;*;12\n"), model)
    assert list(table.states) == ["oil_leak", "n2", "gear"]
    assert rows(table) == [
        ["None", "yes", "1"],
        ["NA", None, "-1"],
        ["slow drip", None, "1-2"],
        [None, None, "12"],
    ]
    assert table.other("ID", "weights").tolist() == ["7", "8", "9", "10"]
    assert table.place(1) == "cases.csv, line 5"


def test_frames_and_workbooks_read_alike(model, tmp_path):
    frame = pd.DataFrame({"n2": [True, False, None], "gear": [1.0, np.nan, 12.0]})
    frame.to_excel(tmp_path / "cases.xlsx", index=False)
    for source in (frame, tmp_path / "cases.xlsx", read_sheets(frame)[0]):
        assert rows(read_table(source, model)) == [["yes", "1"], ["no", None], [None, "12"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n2,gear\nno,1\nyess,1\n", r"line 3: n2 has no state 'yess'.*Did you mean 'yes'"),
        ("n2,gear\nnone,1\n", "no state 'none'"),
        ("n2,Warning light\nno,no\n", "are both n2"),
        ("a,b\n1,2\n", "no column that is a node"),
        ("n2,gear\nno,1\nno\nno,1\n", "line 3: this has 1 fields"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(model, tmp_path, text, message):
    with pytest.raises(ac.AnticipError, match=message):
        read_table(saved(tmp_path, text), model)


@pytest.mark.parametrize("units", [",,-", "Unit,[-],[1/min]", "h,,"])
def test_a_row_of_units_is_no_case(model, tmp_path, units):
    path = saved(tmp_path, f"age,n2,gear\n{units}\n5,no,1\n6,yes,12\n")
    for given in (model, None):
        with pytest.warns(ac.AnticipWarning, match="line 2 is taken as a row of units"):
            table = read_table(path, given)
        assert table.states["gear"].tolist() == ["1", "12"]
        assert table.place(0) == "cases.csv, line 3"


@pytest.mark.parametrize("row", ["4,-,-", ",?,?", ",no,-", ",,1-2"])
def test_a_first_case_that_says_little_is_kept(model, tmp_path, row):
    table = read_table(saved(tmp_path, f"age,n2,gear\n{row}\n5,no,1\n"), model)
    assert table.states.index.tolist() == [2, 3]


def test_a_spelling_that_fits_two_names_is_refused():
    model = ac.Model()
    model.add("power", ["mW", "MW"])
    model.add("Power")
    assert rows(read_table(pd.DataFrame({"power": ["MW", " mW"]}), model)) == [["MW"], ["mW"]]
    for frame in ({"power": ["mw"]}, {"POWER": ["ok"]}):
        with pytest.raises(ac.EvidenceError, match="may be any of"):
            read_table(pd.DataFrame(frame), model)


def test_without_a_model_the_states_are_the_values(tmp_path):
    path = saved(tmp_path, "size,mark\n10,OK\n9,ok\n?,ok\n9,NA\n")
    with pytest.warns(ac.AnticipWarning, match="'NA' is taken as a state"):
        assert list(read_table(path).states["mark"].cat.categories) == ["NA", "ok"]
    table = read_table(path, missing="NA")
    assert rows(table) == [["10", "ok"], ["9", "ok"], [None, "ok"], ["9", None]]
    assert list(table.states["size"].cat.categories) == ["9", "10"]


def test_arff_keeps_its_declared_states(tmp_path):
    head = "% note\n@relation r\n@attribute\t'oil leak'\t{None, 'à peine', big}\n@data\n"
    table = read_table(saved(tmp_path, head + "'à peine'\n?\nNone\n", "a.arff"))
    assert rows(table) == [["à peine"], [None], ["None"]]
    assert list(table.states["oil leak"].cat.categories) == ["None", "à peine", "big"]
    with pytest.raises(ac.FileError, match=r"b.arff, line 5.*small"):
        read_table(saved(tmp_path, head + "small\n", "b.arff"))


@pytest.mark.parametrize(
    ("kind", "row", "said"),
    [
        ("integer", "inf", "line 4 is not valid ARFF"),
        ("{" + "a," * 99 + "b", "a", "line 2 is not valid ARFF"),
        ("{" + "a," * 99 + "b c}", "a", "line 2 is not valid ARFF"),
        ("string", "x" * 200_000, "line 4 is not valid ARFF"),
        ("real" + "".join(f"\n@attribute a{i} real" for i in range(5000)), "{}\n" * 9999, "limit"),
    ],
    ids=["infinite", "unclosed", "unquoted", "long", "sparse"],
)
def test_faulty_or_huge_arff_is_refused(tmp_path, kind, row, said):
    with pytest.raises(ac.FileError, match=said):
        read_table(saved(tmp_path, f"@relation r\n@attribute a {kind}\n@data\n{row}\n", "a.arff"))


def test_arff_in_another_encoding_than_stated_is_refused(tmp_path):
    (path := tmp_path / "a.arff").write_bytes(
        b"@relation r\n@attribute a string\n@data\n\x81\x8d\n"
    )
    with pytest.raises(ac.FileError, match="nor text in utf-8"):
        read_table(path, encoding="utf-8")


def test_soybean(corpus):
    states = read_table(corpus / "cases" / "soybean.arff").states
    assert (states.shape, states["class"].nunique()) == ((683, 36), 19)
    assert states.isna().to_numpy().sum() == 2337
