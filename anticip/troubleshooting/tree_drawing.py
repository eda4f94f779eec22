"""A step of a decision tree, and pictures of the steps."""

import heapq
import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from anticip.troubleshooting.testability import percent

_LINE, _PAD, _GAP, _MARGIN = 15, 5, 7, 8
_LETTER, _LONGEST, _LONGEST_TEST, _MOST_NAMES = 6.3, 44, 22, 4
_UNFOLDED = 8  # tests at a click
_COLOURS = {  # on paper, and the variable of JupyterLab's theme
    "ink": ("#1f2933", "--jp-ui-font-color1"),
    "faint": ("#66727f", "--jp-ui-font-color2"),
}
_CONTROLS = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_ARC, _TEST, _FAULT = "#8a95a1", "#0f8fc4", "#d55e00"  # as on the canvas


class Step(NamedTuple):
    """A test to run, or with no `test`, a conclusion."""

    test: str | None
    cost: float
    next: dict[str, int]
    """For each outcome, the place of the step that follows."""
    suspects: dict[str, float]
    """The faults that a conclusion names, with their probabilities there, the likeliest first."""
    others: dict[str, float]
    """Faults that are also likely there, because a test on the way may have erred."""
    nodes: dict[str, str]
    """The node of each of those faults."""
    probability: float
    """Of coming to this step."""
    depth: int

    @property
    def conclusion(self) -> str:
        """In words; empty for a test."""
        if self.test is not None:
            return ""
        if not self.suspects:
            return "no one fault stands out" if self.probability else "no single fault fits"
        others = f" (or, if a test erred: {'; '.join(self.others)})" if self.others else ""
        return "; ".join(self.suspects) + others


class _Line(NamedTuple):
    text: str
    figure: str = ""
    node: str | None = None
    faint: bool = False


def _clean(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _width(text: str) -> float:
    return _LETTER * sum(1.8 if ord(c) > 0x2E7F else 1.2 if c.isupper() else 1 for c in text)


def _lines(step: Step, most: int | None) -> list[_Line]:
    if step.test is not None:
        return [_Line(step.test, node=step.test)]
    if not step.suspects:
        return [_Line(step.conclusion, faint=True)]
    lines = [_Line(x, percent(p), step.nodes.get(x)) for x, p in step.suspects.items()]
    if most and len(lines) > most + 1:
        lines[most:] = [_Line(f"and {len(lines) - most:,} more", faint=True)]
    others = step.others.items()
    return lines + [_Line(f"or {x}", percent(p), step.nodes.get(x), True) for x, p in others]


def _opened(steps: Sequence[Step], start: int, most: int | None) -> set[int]:
    """The likeliest tests."""
    found: set[int] = set()
    waiting = [(0.0, start)]
    while waiting and (most is None or len(found) < most):
        if steps[place := heapq.heappop(waiting)[1]].test is not None:
            found.add(place)
            for after in steps[place].next.values():
                heapq.heappush(waiting, (-steps[after].probability, after))
    return found


def to_svg(
    steps: Sequence[Step], most: int | None, *, unfolded: Sequence[int] = (), themed: bool = False
) -> str:
    """The `most` likeliest tests, and some more from each `unfolded` step, from left to right.

    A `themed` picture takes the page's colours. Names carry `data-node`, and the tests that are
    left folded `data-step`.
    """
    ink = {k: f"var({var},{plain})" if themed else plain for k, (plain, var) in _COLOURS.items()}
    opened = _opened(steps, 0, most).union(*(_opened(steps, at, _UNFOLDED) for at in unfolded))
    order, waiting = [], [0]
    while waiting:
        order.append(place := waiting.pop())
        waiting += reversed(steps[place].next.values()) if place in opened else ()
    beyond = [0] * len(steps)
    for place in reversed(range(len(steps))):
        beyond[place] = sum(beyond[to] + bool(steps[to].next) for to in steps[place].next.values())

    lines, widths = {}, {}
    for place in order:
        step = steps[place]
        shown = _lines(step, most and _MOST_NAMES)
        if step.next and place not in opened:
            shown.append(
                _Line(f"{beyond[place]:,} more tests ›" if beyond[place] else "open ›", faint=True)
            )
        longest = 200 if most is None else _LONGEST_TEST if step.next else _LONGEST
        lines[place] = [(line, _short(_clean(line.text), longest)) for line in shown]
        widths[place] = 16 + max(_width(text) + 44 * bool(x.figure) for x, text in lines[place])

    # A test stands level with its first branch, so that a long chain of tests needs no more rows.
    x, y, bottom = {0: float(_MARGIN)}, {}, float(_MARGIN)
    for place in order:
        y[place] = bottom
        if place in opened:
            reach = 30 + max(_width(_short(name, 16)) for name in steps[place].next)
            x |= dict.fromkeys(steps[place].next.values(), x[place] + widths[place] + reach)
        else:
            bottom += len(lines[place]) * _LINE + 2 * _PAD + _GAP

    parts, middle = [], _PAD + _LINE / 2
    for place in order:
        step, left, top, width = steps[place], x[place], y[place], widths[place]
        for outcome, after in step.next.items() if place in opened else ():
            turn, level = left + width + 10, y[after] + middle
            bend = f"V{level - 6:.0f}q0 6 6 6" if y[after] > top else ""
            parts.append(
                f'<path d="M{left + width:.0f} {top + middle:.0f}H{turn:.0f}{bend}H{x[after]:.0f}" '
                f'fill="none" stroke="{_ARC}"/><text x="{turn + 8:.0f}" y="{level - 4:.0f}" '
                f'font-size="10" style="fill:{ink["faint"]}">'
                f"{escape(_short(_clean(outcome), 16))}</text>"
            )
        colour = _TEST if step.next else _FAULT if step.nodes else _ARC
        folded = bool(step.next) and place not in opened
        cost = f"step {place + 1}, cost {step.cost:g}, " if step.next else ""
        parts.append(
            f'<g transform="translate({left:.0f} {top:.0f})"'
            + f' data-step="{place}"' * folded
            + f'><rect width="{width:.0f}" height="{len(lines[place]) * _LINE + 2 * _PAD}" '
            f'rx="{12 if step.next else 4}" fill="{colour}" fill-opacity=".1" stroke="{colour}"'
            + ' stroke-dasharray="3 3"' * folded
            + "/>"
        )
        for row, (line, text) in enumerate(lines[place]):
            fill = ink["faint" if line.faint else "ink"]
            style = f'y="{_PAD + 11 + row * _LINE}" style="fill:{fill}"'
            link = f' data-node="{escape(_clean(line.node))}"' if line.node and not folded else ""
            tip = f"{_clean(line.text)} ({cost}reached {percent(step.probability)} of the time)"
            title = f"<title>{escape(tip)}</title>"
            parts.append(f'<text x="8" {style}{link}>{escape(text)}{title}</text>')
            if line.figure:
                right = f'x="{width - 8:.0f}" text-anchor="end"'
                parts.append(f"<text {right} {style}>{escape(line.figure)}</text>")
        parts.append("</g>")
    width = max(x[place] + widths[place] for place in order) + _MARGIN
    size = f'width="{width:.0f}" height="{bottom:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="Decision tree" {size} '
        f'viewBox="0 0 {width:.0f} {bottom:.0f}" font-size="11" style="max-width:none" '
        'font-family="system-ui, Helvetica, Arial, sans-serif">'
        + f'<rect {size} fill="#fff"/>' * (not themed)
        + "".join(parts)
        + "</svg>"
    )


def to_dot(steps: Sequence[Step]) -> str:
    """For Graphviz."""

    def quoted(*lines: str) -> str:
        safe = (
            _clean(x).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for x in lines
        )
        return '"' + "\\n".join(safe) + '"'

    rows = ["digraph tree {", "  rankdir=LR;", '  node [shape=box, fontname="Helvetica"];']
    for place, step in enumerate(steps):
        label = quoted(*(f"{line.text} {line.figure}".strip() for line in _lines(step, None)))
        look = f'style=rounded, color="{_TEST}"' if step.next else f'color="{_FAULT}"'
        rows.append(f"  {place} [label={label}, {look}];")
        rows += [f"  {place} -> {to} [label={quoted(name)}];" for name, to in step.next.items()]
    return "\n".join([*rows, "}", ""])
