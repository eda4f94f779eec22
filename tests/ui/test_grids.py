import numpy as np
import pytest

import anticip as ac
from anticip.ui import kinds, pasting

METER = [[0.9, 0.1], [0.2, 0.8], [0, 1]]


@pytest.mark.parametrize("text", ["0.25", "0,25", " 25 % ", "1/4", "2.5E-1", "2.5e1%", "250/1,000"])
def test_numbers_as_people_type_them(text):
    assert pasting.number(text) == 0.25


@pytest.mark.parametrize(
    "text",
    [
        "0.9\t0.1\r\n0.2\t0.8\r\n0\t1\r\n",
        "0,9;0,1\n0,2;0,8\n0;1",
        "0.9, 0.1\n0.2, 0.8\n0, 1",
        "0.9,0.1\n0.2,0.8\n0.0,1.0",
        "90%\n20%\n0%",
        "Flow\tnormal\tlow\nnormal\t0.9\t0.1\nlow\t0.2\t0.8\nnone\t0\t1",
        "low\tnormal\n0.1\t0.9\n0.8\t0.2\n1\t0",
        "normal\t0.9\t0.2\t0\nlow\t0.1\t0.8\t1",
    ],
)
def test_blocks_as_spreadsheets_copy_them(bench, text):
    bench.inspector.enter("Flow meter", 0, 0, text)
    assert bench.model.table("Flow meter").tolist() == METER


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *[("often", "not a number"), ("nan", "not a number"), ("", "give a number")],
        *[("-0.1", "between 0 and 1"), ("20", "between 0 and 1"), ("1\n1\n1\n1", "don't fit")],
        ("0.5\t0.5\n1", "equally long"),
    ],
)
def test_bad_cells_are_refused(bench, text, message):
    with pytest.raises(ac.ModelError, match=message):
        bench.inspector.enter("Flow meter", 0, 0, text)
    assert not bench.session.can_undo


def test_every_grid_reads_back_its_own_copy(bench):
    model = bench.model
    model.add("n", ["0", "1", "2"], table=[1 / 3] * 3)
    model.add("m", ["0", "1"], parents=["n"], table=METER)
    model.add("=d", ["a", "b c"], parents=["n", "Fan"], deterministic=["a", "b c"] * 3)
    before = model.copy()
    for name in model.nodes.keys() - {"Heat alarm"}:
        bench.inspector.enter(name, 0, 0, bench.inspector.copy_grid(name))
    assert model == before
    assert "\t'=d\n" in bench.inspector.copy_grid("=d")


def test_a_large_table_is_paged_and_takes_a_long_paste(bench, shown):
    bench.model.add("big", parents=list(bench.model.nodes))
    bench.select("big")
    bench.inspector.enter("big", 1000, 1, "0.25\n" * 500)
    bench.inspector.turn_to("big", 1499)
    page = shown(bench.inspector, "grid")
    assert (page["total"], len(page["rows"])) == (1536, 64)
    cells = [row["cells"] for row in page["rows"][1499 - page["start"] :]]
    assert cells[:2] == [["0.75", "0.25"], ["0.5", "0.5"]]


@pytest.mark.parametrize("name", ["Flow", "Puddle", "Coolant", "Heat alarm"])
def test_a_node_survives_a_trip_through_a_table(bench, shown, name):
    before = bench.model.table(name)
    kind = kinds.KINDS[type(bench.model.nodes[name].distribution)]
    for step in ("noisy_max", "table", kind):
        assert kinds.convert(bench.model, name, step)
        np.testing.assert_allclose(bench.model.table(name), before, atol=1e-15)


def test_a_change_of_kind_that_loses_numbers_says_so(bench):
    bench.inspector.convert("Flow", "deterministic")
    assert "Undo" in bench.session.notice.text
