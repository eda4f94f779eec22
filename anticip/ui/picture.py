"""A model as a static SVG picture, which looks like the canvas."""

import cmath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np

from anticip.errors import AnticipError
from anticip.model import Model
from anticip.temporal.history import time_of
from anticip.ui import routing
from anticip.ui import scene as measures
from anticip.ui.chronicle import Chronicle
from anticip.ui.readings import Bar, Reading, approximation, readings
from anticip.ui.scene import Card, Scene, compose, shortened, text_width
from anticip.ui.solver import Answer, Moment, Solver

MARGIN, MOST_WIDTH = 16, 1100
INK, FAINT, EDGE, ARC = "#1f2933", "#66727f", "#c5ccd4", "#8a95a1"
BLUE, ORANGE, DRIVE = "#2f7ed8", "#ee8a1d", "#12a07a"
ROLES = {  # the same symbols and colours as on the canvas
    "cause": ("◇", "#b8860b"),
    "fault": ("◆", "#d55e00"),
    "test": ("●", "#0f8fc4"),
    "effect": ("■", "#b0589a"),
    "other": ("○", "#7b8794"),
    "group": ("▣", "#7b8794"),
}
MARKS = {"is": "✓ ", "not": "✕ ", "do": "do ", "": ""}
_DOT = "m-3 0a3 3 0 0 0 6 0a3 3 0 0 0-6 0"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_svg(
    model: Model,
    evidence: Mapping[str, Any] | None = None,
    *,
    at: float | None = None,
    do: Mapping[str, Any] | None = None,
    single_fault: bool = False,
) -> str:
    """Draw a model with its beliefs given the evidence. Nodes with no position are laid out."""
    if not isinstance(single_fault, bool):
        raise AnticipError("to_svg takes single_fault=True or False, and no list of nodes.")
    cursor = None if at is None else time_of(at, "at=")
    chronicle = Chronicle(cursor=cursor, single_fault=single_fault)
    moment = replace(Moment.of(model, evidence, do), chronicle=chronicle)
    answer = Solver().solve(moment)
    if answer.error:
        raise answer.error
    return draw(compose(moment.snapshot.nodes), moment, answer)


def draw(scene: Scene, moment: Moment, answer: Answer | None, *, key: str = "anticip") -> str:
    """Draw a scene. `key` is the id of the picture's root."""
    boxes = [(box.x, box.y, box.width, box.height) for box in scene.cards] or [(0, 0, 160, 20)]
    boxes += [(box.x, box.y, box.width, box.height) for box in scene.frames]
    arcs = routing.curves(scene, scene.arcs, np.array(routing.bends(scene)))
    boxes += [(bow.real, bow.imag, 0, 0) for bow in (arcs[0] + 2 * arcs[1] + arcs[2]) / 4]
    note = approximation(answer) if scene.cards else "This model has no nodes yet."
    left, top = (min(box[axis] for box in boxes) - MARGIN for axis in (0, 1))
    width = max(x + w for x, _, w, _ in boxes) + MARGIN - left
    height = max(y + h for _, y, _, h in boxes) + MARGIN - top + 14 * bool(note)
    scale = min(1, MOST_WIDTH / width)
    read = readings(scene.cards, moment, answer)
    parts = [
        f'<svg id="{key}" xmlns="http://www.w3.org/2000/svg" role="img" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" '
        f'viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}" font-size="11" fill="{INK}" '
        'font-family="system-ui, Helvetica, Arial, sans-serif">',
        f"<title>{_safe(moment.snapshot.name)}</title>",
        _rect(left, top, width, height, 'fill="#fff"'),
    ]
    for frame in scene.frames:
        style = f'rx="10" fill="{ARC}" fill-opacity=".07" stroke="{EDGE}"'
        parts.append(_rect(frame.x, frame.y, frame.width, frame.height, style))
        name = shortened(frame.group[-1], frame.width - 20)
        parts.append(_text(frame.x + 12, frame.y + 18, name, f'font-weight="600" fill="{FAINT}"'))
    parts += [_arc(*curve) for curve in arcs.T.tolist()]
    drives = routing.curves(scene, scene.drives, np.zeros(len(scene.drives)))
    parts += [_arc(*curve, is_drive=True) for curve in drives.T.tolist()]
    for card in scene.cards:
        parts += [f'<g transform="translate({card.x:.0f} {card.y:.0f})">']
        parts += [*_card(card, read[card.id]), "</g>"]
    if note:
        parts.append(_text(left + MARGIN, top + height - 10, note, f'fill="{FAINT}"'))
    return "".join([*parts, "</svg>"])


def _safe(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{_safe(text)}</text>'


def _rect(x: float, y: float, width: float, height: float, style: str) -> str:
    return f'<rect x="{x:.5g}" y="{y:.5g}" width="{width:.5g}" height="{height:.5g}" {style}/>'


def _arc(start: complex, control: complex, end: complex, *, is_drive: bool = False) -> str:
    way = cmath.rect(1, cmath.phase(end - control))
    # A drive keeps to one side, clear of an arc and of the drive that comes back.
    aside, colour = (way * 9j, DRIVE) if is_drive else (0, ARC)
    dashes = ' stroke-dasharray="5 3"' * is_drive
    points = (start, control, end - 8 * way, end, end - way * (9 + 4j), end - way * (9 - 4j))
    a, b, c, *head = (f"{(p + aside).real:.0f} {(p + aside).imag:.0f}" for p in points)
    return (
        f'<path d="M{a}Q{b} {c}" fill="none" stroke="{colour}" stroke-width="1.3"{dashes}/>'
        f'<path d="M{"L".join(head)}zM{a}{_DOT}" fill="{colour}"/>'
    )


def _card(card: Card, reading: Reading) -> Iterator[str]:
    symbol, colour = ROLES[card.role]
    head = measures.HEAD_PADDING + measures.LINE * len(card.lines)
    outline = f'stroke="{INK}" stroke-width="1.5"' if reading.finding else f'stroke="{EDGE}"'
    dashes = ' stroke-dasharray="4 3"' * card.placeholder
    yield f"<title>{_safe(card.title)}</title>"
    yield _rect(0, 0, card.width, card.height, f'rx="7" fill="#fff" {outline}{dashes}')
    yield _rect(1, 1, card.width - 2, head - 3, f'rx="6" fill="{colour}" fill-opacity=".13"')
    yield _text(8, 16, symbol, f'fill="{colour}"')
    for index, line in enumerate(card.lines):
        yield _text(23, 16 + measures.LINE * index, line, 'font-size="12" font-weight="600"')
    small = f'font-size="9" text-anchor="end" fill="{FAINT}"'
    if card.tag:
        yield _text(card.width - 6, 15, card.tag, small)
    if card.placeholder:
        yield _text(card.width - 4, -3, "placeholder", small)
    healthy = card.states[card.healthy] if card.healthy >= 0 else None
    for index, bar in enumerate(reading.bars):
        yield from _bar(bar, head + measures.ROW * index + 1, card.width, bar.key == healthy)


def _bar(bar: Bar, y: float, card_width: float, healthy: bool) -> Iterator[str]:
    width = card_width - 10
    yield _rect(5, y, width, 16, 'rx="3" fill="#f1f3f5"')
    if bar.value:
        tint = ORANGE if bar.trend > 0 else BLUE
        style = f'fill="{INK}" fill-opacity=".2"' if bar.mark in ("is", "do") else ""
        yield _rect(5, y, width * bar.value, 16, style or f'fill="{tint}" fill-opacity=".35"')
    if bar.trend:
        yield _rect(5, y + 14, max(2, width * bar.prior), 2, f'fill="{ARC}"')
    figure = ["", "▲ ", "▼ "][bar.trend] + bar.text
    label = MARKS.get(bar.mark, bar.mark + " ") + bar.label
    label = shortened(label, (width - 18 - 10 * healthy) * 1.3 - text_width(figure))
    yield _text(9, y + 12, label + " ♡" * healthy, 'font-weight="600"' * bool(bar.mark))
    weight = ' font-weight="600"' * (bar.trend > 0)
    yield _text(card_width - 9, y + 12, figure, f'text-anchor="end"{weight}')
