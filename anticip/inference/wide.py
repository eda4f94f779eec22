"""Answering for a network whose whole circuit is large, or too wide to build."""

from typing import NamedTuple

import numpy as np

from anticip.circuit.factors import Floats
from anticip.circuit.order import HOPELESS
from anticip.circuit.particles import draw
from anticip.circuit.plan import MAX_NUMBERS
from anticip.circuit.propagation import Propagation
from anticip.circuit.swarm import Swarm
from anticip.errors import TooWide
from anticip.inference.compiled import Compiled
from anticip.inference.narrowing import Narrowed, Part, Piece, observed
from anticip.progress import shown, tell

Answers = tuple[Floats, Floats, Floats | None]
_NARROW_PRODUCTS = 2**27  # about a tenth of a second


class Settings(NamedTuple):
    method: str
    samples: int
    seed: int


def is_narrow(ready: Compiled) -> bool:
    """Whether the whole circuit is so quick that no evidence calls for its own."""
    return ready.plan is not None and ready.plan.products <= _NARROW_PRODUCTS


@shown()
def answer(ready: Compiled, likelihoods: Floats, settings: Settings) -> Answers:
    """The posteriors, log P(evidence) and errors of some cases."""
    untied = ready.untied if len(likelihoods) and settings.method != "approximate" else None
    if untied is None or likelihoods[:, untied.several].any():
        return _each(ready, likelihoods, settings)
    width = ready.layout.width
    padded = np.ones((len(likelihoods), untied.ready.layout.width))
    padded[:, :width] = likelihoods
    if is_narrow(untied.ready):
        values, logs, errors = *untied.ready.circuit.posteriors(padded, promptly=True), None
    else:
        values, logs, errors = _each(untied.ready, padded, settings)
    return (
        values[:, :width],
        logs + untied.log_single,
        None if errors is None else errors[:, :width],
    )


def _each(ready: Compiled, likelihoods: Floats, settings: Settings) -> Answers:
    """Each distinct case by itself."""
    values, errors = np.zeros_like(likelihoods), np.zeros_like(likelihoods)
    logs = np.zeros(len(likelihoods))
    exact = True
    first: dict[bytes, int] = {}
    for row, case in enumerate(likelihoods if ready.layout.width else ()):
        tell("Cases", row / len(likelihoods))
        if (same := first.setdefault(case.tobytes(), row)) != row:
            values[row], logs[row], errors[row] = values[same], logs[same], errors[same]
            continue
        logs[row], left = _exactly(ready, case, settings.method, values[row])
        if left and logs[row] != -np.inf:
            exact = False
            rough = _roughly(ready, case, settings, left, values[row], errors[row])
            logs[row] = rough if np.isnan(logs[row]) else logs[row]
        if logs[row] == -np.inf:
            break
    return values, logs, None if exact else errors


def _exactly(ready: Compiled, case: Floats, method: str, values: Floats) -> tuple[float, list[int]]:
    """Fill in what can be exact. Returns log P(evidence), NaN if not known, and the nodes left."""
    everything = list(range(len(ready.layout.sizes)))
    if method == "approximate":
        return np.nan, everything
    narrowed = Narrowed(ready.network, case, patient=method == "exact")
    if narrowed.part.reduced.constant == -np.inf:
        return -np.inf, []
    if ready.plan and (narrowed.too_wide or 64 * narrowed.core.products > ready.plan.products):
        values[None], logs = ready.circuit.posteriors(case[None])
        return logs.item(), []
    total = np.nan
    if not narrowed.too_wide:
        if (total := narrowed.solve_core()) == -np.inf:
            return total, []
        narrowed.solve_barren()
    left = [node for node in everything if node not in narrowed.posteriors]
    if left and ready.plan:
        values[None] = ready.circuit.posteriors(case[None])[0]
        return total, []
    if narrowed.too_wide and method == "exact":
        raise _too_wide(narrowed.too_wide, "Leave out method='exact' to get an approximation.")
    for node, posterior in narrowed.posteriors.items():
        values[ready.layout.spans[node]] = posterior
    return total, left


def _too_wide(piece: Piece, remedy: str) -> TooWide:
    size = piece.size()
    return TooWide(
        "This model is too wide for an exact answer to this evidence: its circuit would have "
        f"{'about' if size < HOPELESS else 'over'} {size:.0e} entries, and at most "
        f"{MAX_NUMBERS:.0e} are held. {remedy}",
        size,
    )


def _roughly(
    ready: Compiled,
    case: Floats,
    settings: Settings,
    nodes: list[int],
    values: Floats,
    errors: Floats,
) -> float:
    """Fill in estimates for some nodes. Returns an estimate of log P(evidence)."""
    network, swarm = ready.network, Swarm(settings.samples, settings.seed)
    part = Part(network, case, network.ancestry([*observed(network, case), *nodes]))
    asked = set(nodes) - part.fixed.keys()
    free = [node for node in part.nodes if node not in part.fixed]
    if (draws := draw(part.sizes, part.reduced, free, asked, swarm)) is None:
        return -np.inf
    for node in nodes:
        span = ready.layout.spans[node]
        if node in asked:
            values[span], errors[span] = draws.posterior(node)
        else:
            values[span] = part.alone(node)[0]
    return swarm.log_total


def is_impossible(ready: Compiled, case: Floats) -> bool:
    """Whether the evidence can be shown to have probability zero."""
    narrowed = Narrowed(ready.network, case)
    if not narrowed.too_wide:
        return narrowed.solve_core() == -np.inf
    if ready.plan:
        return bool(ready.circuit.log_totals(case[None])[0] == -np.inf)
    part = narrowed.part
    guide = Propagation(part.sizes, part.reduced.joint, part.reduced.own)
    return guide.is_impossible or part.reduced.constant == -np.inf
