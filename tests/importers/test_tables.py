"""The table reader, through the importers."""

import zipfile

import openpyxl
import pandas as pd
import pytest

import anticip as ac
from anticip.formats.dmatrix import write_dmatrix

CLEAN = "Fault,MTBF,T1,T2\nPümp,12000.5,0.9,0\nSöl,1500,0,1\n"
EUROPEAN = "Fault;MTBF;T1;T2\nPümp;12.000,5;0,9;0\nSöl;1.500;0;1\n"
ODS = (
    '<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" '
    'xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" '
    'xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><office:body><office:spreadsheet>'
    '<table:table table:name="S">{}</table:table>'
    "</office:spreadsheet></office:body></office:document-content>"
)


def ods(path, *rows, prolog=""):
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", prolog + ODS.format(body))
    return path


def cell(text, more=""):
    start = f'<table:table-cell office:value-type="string" {more}>'
    return f"{start}<text:p>{text}</text:p></table:table-cell>"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("ü", "u\u0308").replace(",", " , "), "utf-8"),
        ("Rig 4, rev. B\n\n" + CLEAN.replace("\nS", "\n,,,\nS") + "Total,13500.5,0.9,1", "utf-8"),
        (CLEAN.replace("1500", "62.5 days").replace("0.9", "90%"), "utf-8"),
        (EUROPEAN, "cp1252"),
        ("sep=;\n" + EUROPEAN, "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, text, encoding):
    model = ac.read_dmatrix(saved(text, encoding=encoding))
    assert list(model.nodes) == ["Pümp", "Söl", "T1", "T2"]
    assert [model.nodes[n].dynamics.curve.rate for n in ("Pümp", "Söl")] == [1 / 12000.5, 1 / 1500]
    assert model.table("T1")[:, 1] == pytest.approx([0.02, 0.9])


def test_another_encoding_is_asked_for_and_checked(saved):
    path = saved("失效模式,原因\n漏电,损坏\n", encoding="gbk")
    with pytest.raises(ac.FileError, match="encoding="):
        ac.read_fmea(path)
    with pytest.raises(ac.FileError, match="nor text in utf-8"):
        ac.read_fmea(path, encoding="utf-8")
    assert ac.read_fmea(path, encoding="gbk").arcs == [("损坏", "漏电")]


def test_an_ambiguous_number_is_a_question(saved):
    path = saved("Fault;MTBF;T1\npump;1.500;1\n")
    with pytest.raises(ac.FileError, match=r"line 2, column B.*1\.5 or 1500.*decimal="):
        ac.read_dmatrix(path)
    assert ac.read_dmatrix(path, decimal=",").nodes["pump"].dynamics.curve.rate == 1 / 1500


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('Fault,T1,T2\na,1,0\n"b,0,1\nc,1,1\n', "line 3: a quote is not closed"),
        ("Fault,T1,T2\na,1,0\nb,0\nc,1,1\n", "line 3: it has 2 fields"),
        ("Fault,T1,T2\na,1,0\nb,0,#REF!\nc,1,1\n", "line 3, column C"),
        ("PK\x03\x04 cut short", "damaged"),
        ("<html><table>", "HTML"),
    ],
)
def test_a_broken_file_names_its_place(saved, text, message):
    with pytest.raises(ac.FileError, match=message):
        ac.read_dmatrix(saved(text))


def test_errors_name_the_cell_of_a_workbook_and_of_a_frame(workbook):
    rows = [["Fault", "T1"], ["a", 1], ["b", "#DIV/0!"], ["c", 0]]
    with pytest.raises(ac.FileError, match=r"book\.xlsx, sheet M, cell B3"):
        ac.read_dmatrix(workbook(M=rows))
    with pytest.raises(ac.FileError, match="row 1, column 'T1'"):
        ac.read_dmatrix(pd.DataFrame(rows[1:], columns=rows[0]))


def test_merged_cells_of_an_ods_file_hold_for_each_row(tmp_path):
    path = ods(
        tmp_path / "a.ods",
        cell("Failure mode") + cell("Effect"),
        cell("leak") + cell("stop", 'table:number-rows-spanned="2"'),
        cell("jam") + "<table:covered-table-cell/>",
    )
    assert ac.read_fmea(path).nodes["stop"].parents == ("leak", "jam")


def test_limits_refuse_before_allocating(tmp_path, saved):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "sparse.xlsx")
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as big:
        for part in range(257):
            big.writestr(f"xl/{part}.xml", bytes(2**20))
    wide = ods(tmp_path / "wide.ods", cell("x", 'table:number-columns-repeated="99999999"'))
    ragged = saved("," * 20_000 + "\n" + "a,b\n" * 1000)
    for path in (tmp_path / "sparse.xlsx", tmp_path / "big.xlsx", wide, ragged):
        with pytest.raises(ac.FileError, match="past the limit"):
            ac.read_fmea(path)


def test_entities_are_not_expanded(tmp_path):
    path = ods(tmp_path / "a.ods", cell("&e;"), prolog='<!DOCTYPE d [<!ENTITY e "text">]>')
    with pytest.raises(ac.FileError, match="Entities"):
        ac.read_fmea(path)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_saved_names_never_become_formulas(tmp_path, suffix):
    names = ["=1+1", "@home", "-5 V rail", "{=A1}"]
    model = ac.read_dmatrix(pd.DataFrame({"Fault": names, "+T": [1, 0, 1, 1]}))
    write_dmatrix(model, path := tmp_path / f"out.{suffix}")
    assert ac.read_dmatrix(path).arcs == model.arcs
    if suffix == "xlsx":
        assert all(c.data_type != "f" for row in openpyxl.load_workbook(path).active for c in row)
    else:
        table = pd.read_csv(path, sep="," if suffix == "csv" else "\t")
        assert not any(text[0] in "=+-@" for text in [*table.columns, *table.iloc[:, 0]])


def test_a_percentage_whose_format_cannot_be_seen_is_not_guessed(tmp_path):
    def sheet(value):
        number = f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        titles = "".join(map(cell, ["Fault", "Prior (%)", "T1", "T2"]))
        return ods(tmp_path / "a.ods", titles, cell("Pump") + number + cell("X") + cell("X"))

    assert ac.read_dmatrix(sheet(2)).table("Pump")[1] == pytest.approx(0.02)
    with pytest.raises(ac.FileError, match=r"cell B2: 0\.02 may be 0\.02% or 2%"):
        ac.read_dmatrix(sheet(0.02))


def test_a_block_of_percentages_in_an_fmea_gives_tests(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(
        "Item,Failure mode,Effect,Hum,Smoke\nFan,Stuck,Heat,90%,\nFuse,Open,Dark,,40%\n"
    )
    model = ac.read_fmea(path)
    assert [name for name, node in model.nodes.items() if node.role == "test"] == ["Hum", "Smoke"]


def test_a_workbook_in_an_unknown_encoding_is_damaged(tmp_path):
    with pytest.raises(ac.FileError, match="damaged"):
        ac.read_dmatrix(ods(tmp_path / "a.ods", prolog='<?xml version="1.0" encoding="UTF-9"?>'))


def test_a_whole_number_past_any_float_is_no_figure():
    frame = pd.DataFrame([["Pump", 10**400, 1]], columns=["Fault", "MTBF", "T1"], dtype=object)
    with pytest.raises(ac.FileError, match="'inf' is no mtbf"):
        ac.read_dmatrix(frame)


def test_the_name_of_an_office_lock_file_is_only_a_name():
    with pytest.raises(ac.FileError, match="Check the path"):
        ac.read_fmea("~$pump.xlsx")
