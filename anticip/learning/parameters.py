"""`learn`: a model's numbers from cases, by counting or by EM."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from numbers import Integral
from typing import NoReturn

import numpy as np
import pandas as pd

from anticip.circuit.factors import Floats
from anticip.circuit.swarm import generator
from anticip.errors import (
    AnticipError,
    AnticipWarning,
    EvidenceError,
    ImpossibleEvidence,
    ModelError,
    listing,
)
from anticip.inference.choices import Chosen, named
from anticip.inference.layout import Layout
from anticip.inference.network import Network
from anticip.inference.static import check_question
from anticip.learning.blocks import blocks
from anticip.learning.climbing import Climb, Impossible
from anticip.learning.families import FullTable, Learnable, Rows, learnable, why_fixed
from anticip.learning.result import Learning
from anticip.learning.table import Cases, CaseTable, Codes, read_table
from anticip.model import Model
from anticip.model.curves import positive
from anticip.progress import shown
from anticip.tables import readings
from anticip.tables.cells import tidy
from anticip.temporal.look import infer, static_view


def learn(
    model: Model,
    cases: Cases,
    *,
    prior_weight: float | Mapping[str, float] = 1.0,
    nodes: Chosen = None,
    count: str | None = None,
    assume_healthy: bool = False,
    at: float | None = None,
    iterations: int = 500,
    tolerance: float = 1e-3,
    seed: int = 0,
    inplace: bool = False,
    progress: bool = True,
    sheet: str | int | None = None,
    encoding: str | None = None,
    missing: str | Iterable[str] = (),
) -> Learning:
    """Learn tables, noisy-ORs and noisy-MAXes from a DataFrame, a file or `model.cases`.

    The result's `.model` is a learnt copy, or with `inplace` the model itself. Gates, deterministic
    nodes, nodes with dynamics and any left out of `nodes` stay as they are. The cases are taken to
    be from the time `at`, by default `model.now`. `count` names a column that counts each row.
    With `assume_healthy`, a cause or fault that a case leaves blank is healthy, unless it leads to
    or follows from one that the case has unhealthy.

    Each present row of numbers counts as `prior_weight` cases; a dict gives that by node, and the
    rest get 1. Where values are missing or nodes have no column, EM runs until three `iterations`
    gain less than `tolerance` in log probability. `seed` tells apart the states of a hidden node
    that the present numbers don't.
    """
    check_question("learn", model)
    if not isinstance(iterations, Integral) or iterations < 1:
        raise AnticipError(f"iterations= must be a whole number, 1 or more, not {iterations!r}.")
    tolerance, random = positive(tolerance, "tolerance=", or_zero=True), generator(seed)
    before, static = model.copy(), static_view(model, at)[0]
    network = Network(Layout(static.nodes.values()))
    layout, order = network.layout, list(static.nodes)
    chosen = {layout.numbers[name]: each for name, each in _chosen(before, nodes).items()}
    priors = {layout.numbers[name]: each for name, each in _priors(before, prior_weight).items()}
    table = read_table(cases, before, sheet=sheet, encoding=encoding, missing=missing)
    counts, codes = _counts(table, before, count), table.codes(order)
    if assume_healthy:
        _fill_healthy(network, codes)
    shaken = _symmetric(network, chosen, codes)

    learnt: dict[str, tuple[Learnable, Rows]] = {}
    climbs, log_likelihood = [], 0.0
    with shown() if progress else nullcontext():
        for block in blocks(network, chosen, codes, counts):
            climbs.append(climb := Climb(block, priors))
            try:
                point = climb.run(climb.start(shaken, random), iterations, tolerance)
            except Impossible as error:
                _refuse(static, {order[n]: each for n, each in chosen.items()}, table, error.case)
            log_likelihood += point.log_likelihood
            for node, rows in zip(block.learnt, climb.split(point.numbers), strict=True):
                learnt[order[node]] = chosen[node], rows
    if not learnt:
        raise EvidenceError(
            f"{table.title}: no case shows {listing(order[n] for n in chosen)}, or anything that "
            "depends on them, so nothing can be learnt. Check the columns."
        )
    if not (converged := all(climb.converged for climb in climbs)):
        message = f"EM was still climbing after {iterations:,} iterations. Raise iterations=."
        warnings.warn(message, AnticipWarning, stacklevel=2)
    steps = np.arange(max(len(climb.history) for climb in climbs))
    after = _with(before, learnt)
    if inplace:
        with model.lock:
            if model != before:
                raise ModelError("The model was edited while it was learning. Learn again.")
            model.restore(after.snapshot())
    return Learning(
        model if inplace else after.copy(),
        before,
        tuple(name for name in before.nodes if name in learnt),
        tuple(name for name in before.nodes if not (codes[layout.numbers[name]] >= 0).any()),
        float(counts.sum()),
        "EM" if len(steps) > 1 else "counting",
        log_likelihood,
        np.sum([np.take(climb.history, steps, mode="clip") for climb in climbs], axis=0),
        converged,
        after,
    )


def _chosen(model: Model, listed: Chosen) -> dict[str, Learnable]:
    found = {}
    for node in model.nodes.values() if listed is None else named(model, listed, "nodes="):
        if (reason := why_fixed(node)) is None:
            found[node.name] = learnable(node, [model.nodes[parent] for parent in node.parents])
        elif listed is not None:
            raise ModelError(f"{node.name} {reason}, or leave it out of nodes=.", node.name)
    if not found:
        raise ModelError(
            "There is no table, noisy-OR or noisy-MAX to learn. Gates and nodes that change with "
            "time stay as they are; fit_lifetime fits a curve."
        )
    return found


def _priors(model: Model, given: float | Mapping[str, float]) -> dict[str, float]:
    if not isinstance(given, Mapping):
        return dict.fromkeys(model.nodes, positive(given, "prior_weight=", or_zero=True))
    return dict.fromkeys(model.nodes, 1.0) | {
        model.nodes[name].name: positive(weight, f"The prior_weight of {name}", or_zero=True)
        for name, weight in given.items()
    }


def _counts(table: CaseTable, model: Model, title: str | None) -> Floats:
    column = None if title is None else table.other(title, "count")
    table.warn_of_others(model, [] if column is None else [column.name])
    if column is None:
        return np.ones(len(table.states))
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    values = np.zeros(len(cells))
    for code, cell in enumerate(cells.tolist()):
        found = list(set(readings(tidy(cell)).values()))
        if len(found) != 1 or found[0].unit or found[0].value < 0:
            raise EvidenceError(
                f"{table.place(int((codes == code).argmax()))}: the count {cell!r} must be a "
                "number, 0 or more, that can be read in only one way."
            )
        values[code] = found[0].value
    return values[codes]


def _fill_healthy(network: Network, codes: Codes) -> None:
    nodes, order = list(network.layout.nodes.values()), network.everything()
    parts = [number for number, node in enumerate(nodes) if node.is_health]
    above = np.zeros(codes.shape, bool)
    for part in parts:
        above[part] = (codes[part] >= 0) & (codes[part] != nodes[part].axis.healthy)
    below = above.copy()
    for node in order:
        below[node] |= below[network.parents[node]].any(axis=0)
    for node in reversed(order):
        above[network.parents[node]] |= above[node]
    for part in parts:
        codes[part, (codes[part] < 0) & ~above[part] & ~below[part]] = nodes[part].axis.healthy


def _symmetric(network: Network, chosen: Mapping[int, Learnable], codes: Codes) -> set[int]:
    """The tables that treat all the states of a hidden parent alike. EM would never part them."""
    hidden, found = codes.max(axis=1, initial=-1) < 0, set()
    for node, each in chosen.items():
        if isinstance(each, FullTable):
            axes = [axis for axis, parent in enumerate(network.parents[node]) if hidden[parent]]
            if any(not np.ptp(each.rows[0], axis=axis).any() for axis in axes):
                found.add(node)
    return found


def _with(model: Model, learnt: Mapping[str, tuple[Learnable, Rows]]) -> Model:
    nodes = dict(model.nodes)
    for name, (each, rows) in learnt.items():
        nodes[name] = replace(nodes[name], distribution=each.distribution(rows), placeholder=False)
    return Model.from_snapshot(replace(model.snapshot(), nodes=tuple(nodes.values())))


def _refuse(model: Model, chosen: Mapping[str, Learnable], table: CaseTable, case: int) -> NoReturn:
    """Name the findings that would conflict whatever was learnt."""
    loosest = {
        name: (each, [free / free.sum(axis=-1, keepdims=True) for free in each.free])
        for name, each in chosen.items()
    }
    findings = {str(name): state for name, state in table.states.iloc[case].dropna().items()}
    try:
        infer(_with(model, loosest), findings)
    except ImpossibleEvidence as error:
        findings = error.conflict
    raise ImpossibleEvidence(
        f"{table.place(case)}: the nodes that are not being learnt rule out "
        f"{', '.join(f'{name}={state}' for name, state in findings.items())}. "
        "Correct the case, or loosen those nodes.",
        findings,
        table.states.index[case : case + 1].tolist()[0],
    ) from None
