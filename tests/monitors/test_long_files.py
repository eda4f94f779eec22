"""Long plain files take another way through the reader, and must come out the same.

UTF-16 never takes that way, so the same text in it is the reference.
"""

import random
import warnings

import numpy as np
import pandas as pd
import pytest

import anticip as ac

ROWS = 3100
FORMULAS = {"twice": "2 * x", "high": "y > 1", "cruising": 'mode == "cruise"'}
ODD_CELLS = ["", "NaN", "N/A", "1.500", "1,5", "2 V", "on", "x", '"7"', " 3", "4 ", "é", "1_0", "-"]
ODD_CELLS += ["1e3", "+.5", "0x1F", "inf", "1-", '"open', "9" * 70, "'-5", "1.2.3", "a  b", "@3"]


def text_of(rng):
    separator = rng.choice([",", ",", ", ", ";", "\t"])
    mark = rng.choice(".,") if "," not in separator else "."
    digits = rng.choice([0, 2, 3])
    stamp = rng.choice(
        [str, lambda i: f"{1_700_000_000_000_000_000 + i}", lambda i: f"2024-03-01 10:00:00.{i:04}"]
    )
    header = ["time", "x", "y", "mode", "flight"]
    rows = [
        [
            stamp(i),
            *(f"{rng.uniform(-2, 2):.{digits}f}".replace(".", mark) for _ in "xy"),
            rng.choice(["cruise", "Cruise", "AUTO_LAND"]),
            str(i // 1200),
        ]
        for i in range(ROWS)
    ]
    for _ in range(rng.choice([0, 1, 1, 2])):
        rng.choice(rows[1100:2000])[rng.choice([0, 1, 1, 2, 2, 3, 4])] = rng.choice(ODD_CELLS)
    odd_rows = [[], [""] * 5, header, ["# restarted"], ["1"] * 7, rows[1500][:2]]
    for _ in range(rng.choice([0, 0, 1, 2])):
        rows.insert(1500, rng.choice(odd_rows))
    top = rng.choice([[header], [["Log 7"], [], header, ["s", "V", "A", "", ""]]])
    rows = [*top, *rows, *rng.choice([[], [["Total", "1", "2", "", ""]], [[], ["end of log"]]])]
    return rng.choice(["\n", "\r\n"]).join(map(separator.join, rows))


def outcome(path, **options):
    try:
        with warnings.catch_warnings(action="ignore"):
            verdicts = ac.monitor(FORMULAS, path, **options)
    except ac.AnticipError as error:
        return str(error)
    return {name: (each.dtype, each.values.tobytes()) for name, each in verdicts.variables.items()}


@pytest.mark.parametrize("seed", range(20))
def test_the_same_results_and_errors(tmp_path, seed):
    rng, path, found = random.Random(seed), tmp_path / "log.csv", []
    text, options = text_of(rng), rng.choice([{}, {}, {"run": "flight"}, {"decimal": ","}])
    for encoding in ("utf-8", "utf-16"):
        path.write_bytes(text.encode(encoding))
        found.append(outcome(path, **options))
    assert found[0] == found[1]


def test_a_plain_file_may_have_more_cells_than_any_other(tmp_path):
    names, count = [f"c{at}" for at in range(1000)], 10_100
    rows = (f"{at % 10}," * 999 + f"{at}\n" for at in range(count))
    (path := tmp_path / "wide.csv").write_text(",".join(names) + "\n" + "".join(rows))
    found = ac.monitor({"sum": "c3 + c999"}, path, period=1)["sum"]
    np.testing.assert_array_equal(found, pd.RangeIndex(count) % 10 + np.arange(count))
