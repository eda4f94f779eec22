"""Geometry of boxes and arcs: a layered layout, and keeping placed boxes apart.

Boxes are rows of arrays. A corner is a box's top left, and an arc is a pair of row numbers.
"""

import itertools
import math
from collections.abc import Sequence

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

from anticip.model.distributions import Floats

Arcs = Sequence[tuple[int, int]]
ASPECT = 1.45  # of a canvas in a notebook
LAYER_GAP = (60.0, 38.0)  # between layers, when arcs run across and when they run down
GAP = 22.0  # between neighbours in a layer
CLEARANCE = 8.0  # boxes nearer than this count as overlapping
_SWEEPS = 8


def layered(sizes: Floats, arcs: Arcs, *, across: bool = False) -> Floats:
    """Corners that make arcs run one way: left to right if `across`, else the way that fits."""
    if not len(sizes):
        return np.zeros((0, 2))
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(sizes)))
    graph.add_edges_from((a, b) for a, b in arcs if a != b)
    islands = [sorted(island) for island in nx.weakly_connected_components(graph)]
    levels = _levels(graph)
    near = [list(nx.all_neighbors(graph, box)) for box in graph]
    tries = []
    for axis in (0,) if across else (0, 1):
        corners = np.zeros_like(sizes)
        for island in islands:
            if len(island) > 1:
                corners[island] = _island(island, levels, near, sizes, axis)
        extents = np.array([(corners[each] + sizes[each]).max(axis=0) for each in islands])
        for island, offset in zip(islands, _shelved(extents), strict=True):
            corners[island] += offset
        tries.append(corners.round())
    return min(tries, key=lambda corners: _bulk((corners + sizes).max(axis=0)))


def _bulk(extent: Floats) -> float:
    """How far a canvas must zoom out to show this extent; all small ones are alike."""
    return float(max(extent[0] / ASPECT, extent[1], 400))


def _levels(graph: "nx.DiGraph[int]") -> list[int]:
    # Arcs between groups can form cycles, so those that run against an order are ignored.
    condensed = nx.condensation(graph)
    order = [
        box
        for part in nx.topological_sort(condensed)
        for box in sorted(
            condensed.nodes[part]["members"], key=lambda b: graph.in_degree[b] - graph.out_degree[b]
        )
    ]
    rank = {box: index for index, box in enumerate(order)}
    levels = [0] * len(order)
    for box in order:
        levels[box] = max(
            (levels[p] + 1 for p in graph.pred[box] if rank[p] < rank[box]), default=0
        )
    for box in reversed(order):
        below = [levels[child] for child in graph.succ[box] if rank[child] > rank[box]]
        if below and len(below) >= graph.in_degree[box]:
            levels[box] = min(below) - 1
    return levels


def _island(
    boxes: list[int], levels: list[int], near: list[list[int]], sizes: Floats, axis: int
) -> Floats:
    """Lay out one connected part, with its arcs running along `axis`."""
    depth, breadth = sizes[:, axis], sizes[:, 1 - axis] + GAP
    by_level = sorted(boxes, key=levels.__getitem__)
    layers = [list(layer) for _, layer in itertools.groupby(by_level, levels.__getitem__)]
    centres = _ordered(layers, near, breadth, math.inf)
    # A very long layer is dealt out into several, which keeps neighbours side by side.
    area = float((depth[boxes] + LAYER_GAP[axis]) @ breadth[boxes])
    limit = max(1.3 * math.sqrt(area * (ASPECT if axis else 1 / ASPECT)), 1500 if axis else 1000)
    counts = [min(len(layer), math.ceil(breadth[layer].sum() / limit)) for layer in layers]
    if max(counts) > 1:
        layers = [sorted(layer, key=centres.__getitem__) for layer in layers]
        layers = [layer[i::n] for layer, n in zip(layers, counts, strict=True) for i in range(n)]
    length = sum(depth[layer].max() + LAYER_GAP[axis] for layer in layers)
    fitting = length * (ASPECT if axis else 1 / ASPECT) * 0.9
    centres = _ordered(layers, near, breadth, max(fitting, *(breadth[x].sum() for x in layers)))
    corners, start = np.zeros_like(sizes), 0.0
    for layer in layers:
        corners[layer, axis] = start + (depth[layer].max() - depth[layer]) / 2
        corners[layer, 1 - axis] = [centres[box] - breadth[box] / 2 for box in layer]
        start += depth[layer].max() + LAYER_GAP[axis]
    return np.asarray(corners[boxes] - corners[boxes].min(axis=0))


def _ordered(
    layers: list[list[int]], near: list[list[int]], breadth: Floats, room: float
) -> dict[int, float]:
    """The centre of each box along its layer, by barycentre sweeps. No layer exceeds `room`."""
    centres: dict[int, float] = {}

    def settle(layer: list[int], wanted: dict[int, float]) -> None:
        layer = sorted(layer, key=wanted.__getitem__)
        packed = np.cumsum(breadth[layer]) - breadth[layer] / 2
        # The places nearest to those wanted that keep the order and the gaps.
        slack = isotonic_regression([wanted[box] for box in layer] - packed).x
        slack = slack.clip(-room / 2, room / 2 - breadth[layer].sum())
        centres.update(zip(layer, (packed + slack).tolist(), strict=True))

    for layer in layers:
        settle(layer, dict.fromkeys(layer, 0.0))
    level = {box: index for index, layer in enumerate(layers) for box in layer}
    for sweep in range(_SWEEPS + 3):
        way = -1 if sweep % 2 else 1
        for layer in layers[::way]:
            wanted = {}
            for box in layer:
                # One-sided sweeps untangle; the last ones look both ways and shorten the arcs.
                passed = [n for n in near[box] if (level[box] - level[n]) * way > 0]
                pulls = passed if passed and sweep < _SWEEPS else near[box]
                wanted[box] = sum(centres[n] for n in pulls) / len(pulls)
            settle(layer, wanted)
    return centres


def _shelved(extents: Floats) -> Floats:
    """Pack rectangles in rows, the tallest first, into about the shape of a canvas."""
    padded = extents + 1.5 * GAP
    ideal = math.sqrt(padded.prod(axis=1).sum() * ASPECT)
    tries = []
    for width in np.maximum(ideal * np.array([0.85, 1, 1.15, 1.3, 1.5]), padded[:, 0].max()):
        corners = np.zeros_like(extents)
        x = y = bottom = 0.0
        for index in np.argsort(-padded[:, 1], kind="stable"):
            if x + padded[index, 0] > width:
                x, y = 0.0, bottom
            corners[index] = x, y
            x, bottom = x + padded[index, 0], max(bottom, y + padded[index, 1])
        tries.append(corners)
    return min(tries, key=lambda corners: _bulk((corners + extents).max(axis=0)))


def spread(corners: Floats, sizes: Floats) -> Floats:
    """Enlarge a drawing that was made for smaller boxes, as other tools' files are."""
    stretch = []  # for each box, the factor that would part it from all the others
    with np.errstate(divide="ignore"):
        for index, corner in enumerate(corners):
            needed = np.where(corners < corner, sizes, sizes[index]) + CLEARANCE
            factors = (needed / np.abs(corners - corner)).min(axis=1)
            stretch.append(factors[np.isfinite(factors)].max(initial=1))
    crowded = np.count_nonzero(np.array(stretch) > 1)
    if crowded < max(4, len(corners) / 2):
        return corners
    factor = np.quantile(stretch, 0.75) * 1.15
    return np.asarray((corners * factor).round())


def parted(corners: Floats, sizes: Floats) -> Floats:
    """Move each box that overlaps an earlier one to the nearest free place."""
    corners = corners.copy()
    for index in range(1, len(corners)):
        low = corners[:index] - sizes[index] - CLEARANCE
        high = corners[:index] + sizes[:index] + CLEARANCE
        corners[index] = _nearest_outside(corners[index], low, high)
    return corners


def _nearest_outside(point: Floats, low: Floats, high: Floats) -> Floats:
    if not ((low < point) & (point < high)).all(axis=1).any():
        return point
    ways = []
    for axis, sign in itertools.product((1, 0), (1, -1)):
        in_line = (low[:, 1 - axis] < point[1 - axis]) & (point[1 - axis] < high[:, 1 - axis])
        spans = np.sort(sign * np.stack([low[in_line, axis], high[in_line, axis]], 1), axis=1)
        at = sign * point[axis]
        for start, end in sorted(spans.tolist()):
            if start < at < end:
                at = end + GAP - CLEARANCE
        ways.append(point + np.eye(2)[axis] * (sign * at - point[axis]))
    return np.asarray(min(ways, key=lambda way: np.abs(way - point).sum()))
