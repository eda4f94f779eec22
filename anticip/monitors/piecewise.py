"""A log of any length, or a live one, as recordings of one piece after another."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedIOBase

import numpy as np

from anticip.errors import AnticipWarning, FileError, listing
from anticip.monitors.json_logs import from_records
from anticip.monitors.logs import LogFormat, data_rows, no_samples
from anticip.monitors.long_logs import fits
from anticip.monitors.program import Program
from anticip.monitors.recording import Recording
from anticip.monitors.telemetry import Options, Signals, recording_of
from anticip.tables import choose_sheet
from anticip.tables.inflow import Inflow, Stream, inflow_of
from anticip.tables.pieces import Pieces
from anticip.tables.records import read_records


def recordings(source: Stream | Signals, program: Program, options: Options) -> Iterator[Recording]:
    """They share their `habits`. A table in memory is one piece, and a file has no empty one."""
    if not isinstance(source, str | os.PathLike | BufferedIOBase):
        yield recording_of(source, program, options)
        return
    form = LogFormat(program.signals, options.get("header"), options.get("decimal"))
    with inflow_of(source, options.get("encoding")) as inflow:
        if inflow.kind == "workbook":
            sheet = form.choose(inflow.workbook(), options.get("sheet"))
            yield from filter(None, [form.whole(sheet)])
        elif inflow.kind == "json":
            for recording in _from_json(inflow, program, options.get("decimal")):
                yield replace(recording, habits=form.habits)
        else:
            yield from _from_text(inflow, form, options.get("sheet"))


def _from_text(inflow: Inflow, form: LogFormat, name: str | int | None) -> Iterator[Recording]:
    pieces, begun, found = Pieces(inflow), False, False
    while (is_new := pieces.more()) or not begun:
        long = pieces.columnar()
        sheet = long.sheet if long else pieces.sheet()
        if not begun and is_new and not form.has_begun(sheet):
            continue
        if not begun and next(sheet.used_rows(), None) is None:
            raise FileError(f"{inflow.file} is empty. Give a log with a header and samples.")
        choose_sheet([sheet], name, bool, "these signals")
        top = 0 if begun else form.header_of(sheet)
        rows, remark = data_rows(sheet, top)
        if long and not fits(long, top, rows):
            long, sheet = None, pieces.sheet()
            top = 0 if begun else form.header_of(sheet)
            rows, remark = data_rows(sheet, top)
        # Only at the end of the log is a remark passed over, so it waits for what follows.
        pieces.drop(sheet, top, remark)
        begun, found = True, found or bool(rows)
        if rows:
            yield form.samples(sheet, top, rows, long)
    if not found:
        raise no_samples(inflow.file)


def _from_json(inflow: Inflow, program: Program, decimal: str | None) -> Iterator[Recording]:
    unseen, names = program.signals, dict[str, None]()
    for records in read_records(inflow):
        recording = from_records(inflow.file, records, decimal)
        absent = [key for key in program.signals if recording.find(key) is None]
        unseen, is_first = [key for key in unseen if key in absent], not names
        names = names or dict.fromkeys(recording.columns)
        if unseen and is_first:
            if inflow.ended:
                yield recording  # whose reader says what it lacks
            warnings.warn(
                f"{inflow.file} has not had {listing(unseen)} so far, only {listing(names)}.",
                AnticipWarning,
                stacklevel=2,
            )
        blanks = {key: np.full(recording.length, np.nan) for key in absent}
        yield replace(recording, columns={**recording.columns, **blanks})
    if unseen:
        raise program.lacks(unseen[0], names)
