"""Showing, saving and editing a model as a D-matrix."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from anticip.errors import AnticipWarning, ModelError, listing
from anticip.formats.dmatrix import processes
from anticip.formats.dmatrix.layout import FIGURES, WORDS
from anticip.formats.dmatrix.links import FALSE_ALARM, NON_DETECT, ROUNDING, strength
from anticip.formats.dmatrix.parts import usual_mission
from anticip.formats.reading import FilePath
from anticip.inference.static import check_question
from anticip.model import Model, Node, NoisyOr, Table
from anticip.saving import replace_file
from anticip.tables import table_bytes
from anticip.temporal.still import still


def _misses(model: Model, test: Node, numbers: NoisyOr) -> str:
    """Which of the three test models these numbers are."""
    pairs = list(zip(test.parents, numbers.strengths, strict=True))
    if any(each[model.nodes[parent].axis.healthy] for parent, each in pairs):
        return "line"
    if not numbers.miss:
        return "independent"
    return "shared" if all(each.max() == 1 for _, each in pairs) else "line"


def _non_detect(test: Node, numbers: NoisyOr) -> float:
    return numbers.miss or test.ratings.get("non_detect", NON_DETECT)


def _shown(detection: float, mark: float) -> float | str:
    if abs(detection - mark) < ROUNDING:
        return 1
    return "100%" if detection > 1 - ROUNDING else float(f"{detection:.15g}")


def column_of(model: Model, test: Node) -> tuple[dict[str, Any], dict[str, Any]]:
    """A test's cells by parent, and its figures."""
    numbers, parents = test.distribution, [model.nodes[name] for name in test.parents]
    if not isinstance(numbers, NoisyOr):
        fails = model.table(test.name)[..., test.axis.active].sum(axis=-1)
        well: list[Any] = [parent.axis.healthy for parent in parents]
        alone = (fails[(*well[:i], p.axis.active, *well[i + 1 :])] for i, p in enumerate(parents))
        shown = [_shown(each.max(initial=0), 1 - NON_DETECT) for each in alone]
        figures = {"false alarm": float(fails[tuple(well)]), "non-detect": NON_DETECT}
        return dict(zip(test.parents, shown, strict=True)), figures | {"misses": "independent"}
    misses, non_detect = _misses(model, test, numbers), _non_detect(test, numbers)
    cells = {}
    for parent, each in zip(parents, numbers.strengths, strict=True):
        fires, alarm = float(each[parent.axis.active].max(initial=0)), each[parent.axis.healthy]
        if misses == "line":
            cells[parent.name] = f"{fires!r} (FA {float(alarm)!r})" if alarm else _shown(fires, 1)
        else:
            detection = fires * (1 - numbers.miss) + (1 - fires) * numbers.leak
            cells[parent.name] = _shown(detection, 1 - non_detect)
    non_detect = numbers.miss if misses == "line" else non_detect
    return cells, {"false alarm": numbers.leak, "non-detect": non_detect, "misses": misses}


def _timing(rate: float, repair: float) -> dict[str, float]:
    """An MTBF where that is a round way to say the rate."""
    mtbf = float(f"{1 / rate:.12g}") if rate else math.inf
    found = {"mtbf": mtbf} if rate and 1 / mtbf == rate else {"rate": rate}
    return found | ({"mttr": float(f"{1 / repair:.15g}")} if repair else {})


def _prior(model: Model, fault: Node) -> float | None:
    """Dynamics that a matrix cannot hold give their probability at `model.now`."""
    if fault.parents or fault.drivers or fault.placeholder:
        return None
    if fault.dynamics:
        model = still(Model.build({fault.name: model.keywords(fault.name)}, now=model.now))
    elif not isinstance(fault.distribution, Table):
        return None
    return float(model.table(fault.name)[fault.axis.active].sum())


def _row(
    model: Model, fault: Node, rates: tuple[float, float] | None, mission_time: float | None
) -> dict[str, Any]:
    timing = _timing(*rates) if rates else {} if fault.dynamics else fault.ratings
    return {
        "prior": None if rates else _prior(model, fault),
        f"rate (per {model.time_unit})": timing.get("rate"),
        f"MTBF ({model.time_unit})": timing.get("mtbf"),
        f"MTTR ({model.time_unit})": timing.get("mttr"),
        f"mission time ({model.time_unit})": mission_time if rates else None,
        "severity": fault.severity,
        "cost": fault.costs.fix,
        "replace cost": fault.costs.replace,
        "subsystem": " / ".join(fault.group[:-1]) or None,
        "item": fault.group[-1] if fault.group else None,
    }


def axes(model: Model) -> tuple[list[Node], list[Node]]:
    """The rows and the columns: the faults with any cause that a test sees, and the tests."""
    nodes = model.nodes.values()
    tests = [node for node in nodes if node.role == "test"]
    seen = {parent for test in tests for parent in test.parents}
    return [n for n in nodes if n.role == "fault" or (n.is_health and n.name in seen)], tests


def to_dmatrix(model: Model, *, figures: bool = True) -> pd.DataFrame:
    """The faults (rows) and tests (columns) of a model, as `read_dmatrix` reads them.

    A cell is 0, 1 for a mark, that fault's own detection probability, or "100%". With `figures`,
    further columns describe the faults and further rows the tests, and a warning names the nodes
    that a D-matrix cannot hold.
    """
    check_question("to_dmatrix", model)
    with model.lock:
        nodes = model.nodes.values()
        faults, tests = axes(model)
        if not faults or not tests:
            raise ModelError("A D-matrix needs nodes with role='fault' and with role='test'.")
        columns = [column_of(model, test) for test in tests]
        rates = {fault.name: processes.rates_of(model, fault) for fault in faults}
        usual = usual_mission([each[0] for each in rates.values() if each])
        mission_time = None if model.now == usual else model.now
        rows = [_row(model, fault, rates[fault.name], mission_time) for fault in faults]
        constants = {test.name: processes.time_constant_of(model, test) for test in tests}
        untimed = [n.name for n in nodes if n.dynamics and not (rates | constants).get(n.name)]
        held = {f.name for f in faults if not f.parents}
        held |= {test.name for test in tests if isinstance(test.distribution, NoisyOr)}
        lost = [
            n.name
            for n in nodes
            if n.name not in held or len(n.states) > 2 or WORDS.whole(n.name) in (*FIGURES, "other")
        ]
    index, titles = [fault.name for fault in faults], [test.name for test in tests]
    grid = [[cells.get(name, 0) for cells, _ in columns] for name in index]
    if figures:
        if lost := list(dict.fromkeys(lost + untimed)):
            message = f"A D-matrix cannot hold all that the model says of {listing(lost)}."
            if untimed:
                message += (
                    f" The dynamics of {listing(untimed)} are left out; any prior is at model.now."
                )
            warnings.warn(message, AnticipWarning, stacklevel=2)
        beside = [key for key in rows[0] if any(row[key] is not None for row in rows)]
        for cells, row in zip(grid, rows, strict=True):
            cells += [row[key] for key in beside]
        below = {key: [each[key] for _, each in columns] for key in columns[0][1]}
        if any(test.costs.sense is not None for test in tests):
            below["cost"] = [test.costs.sense for test in tests]
        if any(constants.values()):
            below[f"time constant ({model.time_unit})"] = list(constants.values())
        grid += [[*cells, *[None] * len(beside)] for cells in below.values()]
        index, titles = [*index, *below], [*titles, *beside]
    frame = pd.DataFrame(np.array(grid, dtype=object), pd.Index(index, name="fault"), titles)
    return frame if figures else frame.infer_objects()


def write_dmatrix(model: Model, path: FilePath) -> None:
    """Save `to_dmatrix(model)` as .xlsx, .csv or .tsv. No name becomes a formula."""
    replace_file(path, table_bytes(to_dmatrix(model), Path(path).suffix))


def set_cell(model: Model, fault: str, test: str, value: bool | float | None) -> None:
    """Set a cell: True is a mark, a number its probability, and False, 0 or None no link."""
    with model.transaction():
        time_constant = processes.time_constant_of(model, model.nodes[test])
        _set_link(model, fault, test, value)
        if time_constant:
            rates = processes.of_test(model, test, time_constant)
            model.update(test, dynamics=rates, placeholder=model.nodes[test].placeholder)


def _set_link(model: Model, fault: str, test: str, value: bool | float | None) -> None:
    node, parent = model.nodes[test], model.nodes[fault]
    if not value:
        if fault in node.parents:
            model.disconnect(fault, test)
        return
    if not isinstance(value, int | float) or not 0 < value <= 1:
        raise ModelError(f"A cell is a mark or a probability up to 1, not {value!r}.", test)
    if not node.parents and not isinstance(node.distribution, NoisyOr):
        alarm = FALSE_ALARM if node.placeholder else model.table(test)[node.axis.active].sum()
        node = model.update(test, noisy_or={}, leak=alarm)
    numbers = node.distribution
    if not isinstance(numbers, NoisyOr):
        raise ModelError(f"{test} is not a noisy-OR. Edit its own numbers instead.", test)
    if _misses(model, node, numbers) == "line" or numbers.miss:
        fires = float(value)  # with a miss of the test's own, the cell is the link's figure
    else:
        detection = 1 - _non_detect(node, numbers) if value is True else value
        fires = strength(test, detection, numbers.leak, 0)
    strengths: dict[str, Any] = dict(model.keywords(test)["noisy_or"])
    old = strengths.get(fault)
    well = old[parent.healthy] if isinstance(old, dict) else 0.0
    strengths[fault] = dict.fromkeys(parent.states, fires) | {parent.healthy: well}
    model.update(test, noisy_or=strengths, placeholder=node.placeholder)
