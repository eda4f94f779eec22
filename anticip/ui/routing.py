"""How arcs run: straight, or bowed around the cards that they would pass behind."""

import numpy as np
from numpy.typing import NDArray

from anticip.model.distributions import Floats
from anticip.ui.scene import Scene

Points = NDArray[np.complex128]

_MOST_PAIRS = 50_000  # of an arc and a card; a larger drawing has no room to go around
_LONGEST = 900  # pixels; the samples of a longer arc could step over a card
_BENDS = [0, *(side * bend for bend in range(25, 226, 25) for side in (1, -1))]
_SAMPLES = np.linspace(0, 1, 32)[1:-1]
_CLEARANCE = 4


def curves(scene: Scene, arcs: list[tuple[str, str]], bends: Floats) -> Points:
    """Rows of starts, control points and ends, as `arrow` of geometry.ts has them.

    A control point lies its bend to the right of the middle of its arc.
    """
    centres, halves, ends = _arrays(scene, arcs)
    return _curves(centres[ends], halves[ends], bends)


def bends(scene: Scene) -> list[int]:
    """For each arc, the least bend that clears every card; 0 if none does."""
    found = np.zeros(len(scene.arcs), int)
    if len(scene.arcs) * len(scene.cards) > _MOST_PAIRS:
        return [0] * len(found)
    centres, halves, ends = _arrays(scene, scene.arcs)
    lengths = abs(centres[ends[0]] - centres[ends[1]])
    left = np.flatnonzero(lengths <= _LONGEST)
    for bend in _BENDS:
        left = left[abs(bend) < 0.7 * lengths[left]]
        own, t = ends[:, left], _SAMPLES
        start, control, end = _curves(centres[own], halves[own], bend)[:, :, None]
        points = ((1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end)[:, :, None]
        hits = (
            (abs(points.real - centres.real) < halves.real + _CLEARANCE)
            & (abs(points.imag - centres.imag) < halves.imag + _CLEARANCE)
        ).any(axis=1)
        hits[np.arange(len(left)), own] = False
        is_blocked = hits.any(axis=1)
        found[left[~is_blocked]] = bend
        left = left[is_blocked]
    return [int(bend) for bend in found]


def _arrays(scene: Scene, arcs: list[tuple[str, str]]) -> tuple[Points, Points, NDArray[np.intp]]:
    """Each card's centre and half size, and rows of the cards at either end of the arcs."""
    index = {card.id: number for number, card in enumerate(scene.cards)}
    halves = np.array([complex(card.width, card.height) / 2 for card in scene.cards], complex)
    corners = np.array([complex(card.x, card.y) for card in scene.cards], complex)
    ends = np.array([(index[a], index[b]) for a, b in arcs], np.intp).reshape(-1, 2)
    return corners + halves, halves, ends.T


def _curves(centres: Points, halves: Points, bends: Floats | int) -> Points:
    control = centres.mean(axis=0) + 1j * bends * np.exp(1j * np.angle(centres[1] - centres[0]))
    way = np.exp(1j * np.angle(control - centres))
    reach = 1 / np.maximum(abs(way.real) / (halves.real + 2), abs(way.imag) / (halves.imag + 2))
    start, end = centres + way * reach
    return np.array([start, np.where(bends, control, (start + end) / 2), end])
