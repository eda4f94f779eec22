"""`read_dmatrix`."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from anticip.errors import FileError, amount
from anticip.formats.dmatrix import parts, processes
from anticip.formats.dmatrix.figures import Entry, apply_keywords, read_tables
from anticip.formats.dmatrix.layout import Faults, Layout, find_layout, holds_matrix
from anticip.formats.dmatrix.links import (
    FALSE_ALARM,
    NON_DETECT,
    Cells,
    Link,
    Misses,
    numbers_of_test,
    read_links,
)
from anticip.formats.dmatrix.parts import Log, Times
from anticip.model import Costs, Model
from anticip.tables import Question, Source, choose_sheet, fold, read_sheets

Figures = float | Mapping[str, float]


def read_dmatrix(
    source: Source,
    false_alarm: Figures = FALSE_ALARM,
    non_detect: Figures = NON_DETECT,
    mtbf: Figures | None = None,
    mttr: Figures | None = None,
    *,
    sheet: str | int | None = None,
    header: int | None = None,
    faults_in: Faults | None = None,
    cells: Cells | None = None,
    misses: Misses | None = None,
    link_false_alarm: float | None = None,
    link_non_detect: float | None = None,
    prior: Figures | None = None,
    figures: Source | Literal[False] | None = None,
    mission_time: float | None = None,
    test_time: Figures | None = None,
    time_unit: str = "hour",
    rate_per: float | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Model:
    """Make a model from a matrix of faults and the tests that see them. See `model.report`.

    - `false_alarm`, `non_detect`, `mtbf`, `mttr`, `prior`: a number, for where the table has none,
      or a dict by name. `figures` is a second table of them; False ignores the other sheets.
    - `faults_in`: "rows" or "columns". `header`: the row of column names, from 1.
    - `cells`: "probability", "percent" or "marks", where the numbers don't tell.
    - `misses`: "independent" (a noisy-OR), "shared" (one miss for all faults), or "line", in which
      links fail as well as the test. That is the default when both have figures.
    - `mission_time` becomes `model.now`. A fault with a rate or MTBF gets a `Lifetime`, or with an
      MTTR too, `Intensities`. `rate_per=1e6`: rates are per million time units.
    - `test_time`: makes tests processes with this time constant, instead of instant readings.
    """
    if misses not in (None, *get_args(Misses)):
        raise FileError(f"misses= must be 'independent', 'shared' or 'line', not {misses!r}.")
    sheets = read_sheets(source, encoding=encoding, decimal=decimal)
    chosen = choose_sheet(sheets, sheet, lambda each: holds_matrix(each, header), "a D-matrix")
    log = Log(chosen)
    times = Times(time_unit, rate_per, log)
    layout = find_layout(chosen, header, log)
    chosen.require_results(layout.header, [layout.names, *(line.at for line in layout.columns)])
    in_rows = _in_rows(layout, faults_in)
    down, across = _entries(layout, in_rows, times)
    entries = [*down.values(), *across.values()][:: 1 if in_rows else -1]
    if layout.below is not None:
        read_tables(chosen, layout.below, entries, times)
    for other in sorted(sheets, key=lambda each: each.hidden) if figures is None else ():
        if (
            other is not chosen
            and not holds_matrix(other)
            and read_tables(other, 0, entries, times)
        ):
            log.add("summary", f"Figures come from the sheet {other.name!r}.")
    if figures is not None and figures is not False:
        tables = read_sheets(figures, encoding=encoding, decimal=decimal)
        if not sum(read_tables(each, 0, entries, times, replace=True) for each in tables):
            raise FileError(
                f"{tables[0].file} has no figures for this matrix. It needs a name in each row, "
                "and columns such as MTBF, MTTR, false alarm, non-detect or cost."
            )
    of_faults, of_tests = ([*s.values()] for s in ((down, across) if in_rows else (across, down)))
    links: dict[str, dict[str, Link]] = {test.name: {} for test in of_tests}
    for (row, column), link in read_links(chosen, [*down], [*across], cells, log).items():
        fault, test = (down[row], across[column])[:: 1 if in_rows else -1]
        links[test.name][fault.name] = link
    every = [link for seen in links.values() for link in seen.values()]
    marked = any(link.detection is None for link in every)
    stated = any("non_detect" in t.figures and "misses" not in t.figures for t in of_tests)
    if link_false_alarm is not None or link_non_detect is not None:
        if misses not in (None, "line"):
            raise FileError("link_false_alarm= and link_non_detect= go only with misses='line'.")
        misses = "line"
        alarm = parts.checked(link_false_alarm or 0, "link_false_alarm", 1)
        fires = 1 - parts.checked(link_non_detect or 0, "link_non_detect", 1)
        for seen in links.values():
            seen.update({f: Link(d or fires, a or alarm) for f, (d, a) in seen.items()})
    given = {"false_alarm": false_alarm, "non_detect": non_detect}
    for figure, default in (("false_alarm", FALSE_ALARM), ("non_detect", NON_DETECT)):
        lacking = [test for test in of_tests if figure not in test.figures]
        apply_keywords(entries, {figure: given[figure]})
        apply_keywords(entries, {figure: default})
        if assumed := [test.name for test in lacking if test.figures[figure] == default]:
            log.add(
                "assumed",
                f"{figure} is {default} for {amount(len(assumed), 'test')}.",
                nodes=assumed,
            )
    apply_keywords(entries, {"mtbf": mtbf, "mttr": mttr, "prior": prior, "test_time": test_time})
    nodes, now = _faults(of_faults, mission_time, times)
    lined = (stated and not marked) or any(link.false_alarm for link in every)
    for test in of_tests:
        model = misses or test.figures.get("misses") or ("line" if lined else "independent")
        nodes[test.name] = _test(test, links[test.name], model, log)
    _summarise(of_faults, links, in_rows, log)
    built = Model.build(nodes, name=chosen.stem, time_unit=time_unit, now=now, report=log.report())
    for test in (test for test in of_tests if "test_time" in test.figures):
        dynamics = processes.of_test(built, test.name, test.figures["test_time"])
        built.update(test.name, dynamics=dynamics)
    return built


def _in_rows(layout: Layout, faults_in: Faults | None) -> bool:
    faults_in = faults_in or layout.orientation()
    if faults_in not in get_args(Faults):
        first = [next(e.title for e in s if not e.figure) for s in (layout.rows, layout.columns)]
        raise Question(
            f"{layout.sheet.title} does not say which are the faults. Pass faults_in='rows' if "
            f"{first[0]!r} is a fault, or faults_in='columns' if {first[1]!r} is.",
            "faults_in",
            get_args(Faults),
        )
    return faults_in == "rows"


def _entries(layout: Layout, in_rows: bool, times: Times) -> list[dict[int, Entry]]:
    """What each row and each column stands for, with the figures that lie beside the matrix."""
    sheet, sides = layout.sheet, {}
    taken: dict[str, Entry] = {}
    for is_row in (in_rows, not in_rows):
        own, other = (layout.rows, layout.columns)[:: 1 if is_row else -1]
        beside = [(line, line.figure) for line in other if line.figure]
        role, found = "fault" if is_row == in_rows else "test", {}
        for line in (line for line in own if not line.figure):
            place = sheet.place(line.at) if is_row else sheet.place(layout.header, line.at)
            entry = found[line.at] = Entry(line.title, role, place)
            for each, figure in beside:
                at = (line.at, each.at) if is_row else (each.at, line.at)
                entry.read(figure, sheet, at, each.title, times)
        names = parts.qualified([[*_group(entry), entry.name] for entry in found.values()])
        seen: dict[str, Entry] = {}
        for entry, name in zip(found.values(), names, strict=True):
            if (first := seen.setdefault(fold(name), entry)) is not entry:
                raise FileError(f"{entry.source}: {name!r} is also in {first.source}. Rename one.")
            entry.name = parts.unused(name, role, taken)
            taken[entry.name] = entry
        sides[is_row] = found
    return [sides[True], sides[False]]


def _group(entry: Entry) -> list[str]:
    return [entry.figures[level] for level in ("subsystem", "item") if level in entry.figures]


def _stated_mission(faults: list[Entry], log: Log) -> float | None:
    stated = {f.figures["mission_time"] for f in faults if "mission_time" in f.figures}
    if len(stated) > 1:
        log.add("conflict", f"The mission times differ. model.now is the longest, {max(stated):g}.")
    return max(stated, default=None)


def _faults(
    faults: list[Entry], mission_time: float | None, times: Times
) -> tuple[dict[str, Any], float]:
    """The keywords of each fault, and the model's `now`."""
    priors = {f.name: f.figures["prior"] for f in faults if "prior" in f.figures}
    rates = {f.name: rate for f in faults if (rate := parts.rate_of(f.figures)) is not None}
    if both := [name for name in priors if rates.pop(name, None) is not None]:
        text = (
            f"{amount(len(both), 'fault')} with a prior and a rate: the prior holds at all times."
        )
        times.log.add("conflict", text, nodes=both)
    if mission_time is None:
        mission_time = _stated_mission(faults, times.log)
    time, dynamics = times.mission(mission_time, list(rates.values())), {}
    for fault in (fault for fault in faults if fault.name in rates):
        figures = rates[fault.name], fault.figures.get("mttr")
        priors[fault.name] = parts.failed_at(time, *figures)
        dynamics[fault.name] = processes.of_fault(*figures)
    stand_in = parts.placeholder(priors.values())
    if lacking := [fault.name for fault in faults if fault.name not in priors]:
        text = f"{amount(len(lacking), 'fault')} with no rate or prior: {stand_in:.3g} stands in."
        times.log.add("assumed", text, nodes=lacking)
    expected = sum(priors.values()) + stand_in * len(lacking)
    times.log.add("summary", f"{expected:.3g} faults are expected at one time.")

    def numbers(fault: Entry) -> dict[str, Any]:
        if fault.name in dynamics:
            return {"dynamics": dynamics[fault.name]}
        prior = priors.get(fault.name, stand_in)
        unused = {k: fault.figures[k] for k in ("rate", "mtbf", "mttr") if k in fault.figures}
        return {"table": [1 - prior, prior], "ratings": unused}

    nodes = {
        f.name: {
            "role": "fault",
            **numbers(f),
            "placeholder": f.name not in priors,
            "label": parts.label(f.name),
            "source": f.source,
            "group": _group(f),
            "severity": f.figures.get("severity"),
            "costs": Costs(fix=f.figures.get("cost"), replace=f.figures.get("replace_cost")),
        }
        for f in faults
    }
    return nodes, time


def _test(test: Entry, links: Mapping[str, Link], misses: str, log: Log) -> dict[str, Any]:
    alarm, non_detect = test.figures["false_alarm"], test.figures["non_detect"]
    if misses == "line":
        log.add("assumed", "Links and tests both have figures: this is the line-failure model.")
    elif weak := [f for f, link in links.items() if (link.detection or 1) < alarm]:
        text = (
            f"{test.name} detects {weak[0]} less often than it gives a false alarm, so not at all."
        )
        log.add("conflict", text, nodes=[test.name, *weak])
    if {link.detection is None for link in links.values()} == {True, False}:
        log.add("assumed", "Among probabilities, 1 is still a mark. Write 100% for certainty.")
    return numbers_of_test(test.name, links, misses, alarm, non_detect) | {
        "label": parts.label(test.name),
        "source": test.source,
        "costs": Costs(sense=test.figures.get("cost")),
    }


def _summarise(
    faults: list[Entry], links: Mapping[str, Mapping[str, Link]], in_rows: bool, log: Log
) -> None:
    side = "rows" if in_rows else "columns"
    log.add("summary", f"{len(faults):,} faults, in {side}, and {len(links):,} tests.")
    seen = {fault for each in links.values() for fault in each}
    if unseen := [fault.name for fault in faults if fault.name not in seen]:
        log.add("summary", f"No test sees {len(unseen)} of the faults.", nodes=unseen)
