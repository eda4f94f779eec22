"""A damaged table gives a model that can be saved and reopened, or an error."""

import time

import pytest
from mutations import survivors

import anticip as ac


def read_lives(path):
    model = ac.Model()
    model.add("part", dynamics=ac.Lifetime(ac.fit_lifetime(path)))
    return model


def read_cases(path):
    model = ac.examples.load("car")
    ac.read_cases(model, path)
    return model


TABLES = {
    "fmea.csv": (
        ac.read_fmea,
        "Item,Failure mode,Effect,S,Cause,O,Detection method,D\n"
        "Pump,Leak,Low flow,7,Worn seal,4,Drip tray,3\n"
        ',Seizure,"No flow; Heat",9,Dry running,2,Current sensor,5\n',
    ),
    "dmatrix.csv": (
        ac.read_dmatrix,
        "Fault,MTBF,T1,T2\nSeal,1000,1,0\nMotor,500,0.5,1\nFalse alarm,,0.01,2%\n",
    ),
    "lives.csv": (read_lives, "hours,count,status\n10,1,F\n20,3,S\n15.5,2,F\n40,1,F\n"),
    "cases.csv": (read_cases, "Ticket,Starts,Cause,Fix\nA1,no,Battery,Charged\nA2,yes,?,\n"),
    "cases.arff": (
        read_cases,
        "@relation r\n@attribute Starts {yes, no}\n@attribute n integer\n"
        "@attribute notes string\n@data\nno,1,'A b'\nyes,?,c\n{0 no, 1 2}\n",
    ),
}


@pytest.mark.filterwarnings("ignore::anticip.errors.AnticipWarning")
@pytest.mark.parametrize("name", TABLES)
def test_mutations_give_a_model_or_an_error(tmp_path, name):
    read, text = TABLES[name]
    for model in survivors(read, tmp_path / name, text, 150):
        assert all(abs(model.table(n).sum(axis=-1) - 1).max() < 1e-9 for n in model.nodes)


def test_a_long_cell_that_many_rows_repeat_is_split_once(tmp_path):
    rows = "".join(f"mode {row},ditto\n" for row in range(1500))
    (path := tmp_path / "a.csv").write_text(f"Failure mode,Effect\nfirst,{'e ' * 60_000}\n{rows}")
    start = time.process_time()
    assert len(ac.read_fmea(path).nodes) == 1502
    assert time.process_time() - start < 2
