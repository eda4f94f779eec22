"""A step of a decision tree, and pictures of the steps."""

import heapq
import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from anticip.troubleshooting.testability import percent

_LINE, _PAD, _GAP, _MARGIN, _STEM = 15, 5, 6, 8, 14
_LETTER, _LONGEST, _LONGEST_OUTCOME, _MOST_NAMES = 6.1, 52, 20, 4
_DOUBTFUL = 0.5
_UNFOLDED = 8  # tests at a click
_INKS = (("--jp-ui-font-color1", "#1f2933"), ("--jp-ui-font-color2", "#66727f"))
_CONTROLS = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
ARC, _TEST, _FAULT = "#8a95a1", "#0f8fc4", "#d55e00"  # as on the canvas


class Step(NamedTuple):
    """A test to run, or with no `test`, a conclusion."""

    test: str | None
    cost: float
    next: dict[str, int]
    """For each outcome, the place of the step that follows."""
    confirm: list[str]
    """The outcomes that count only if the test fails again within two more runs."""
    rejoins: dict[str, float]
    """The outcomes whose next step is on another branch, with the probability of taking each."""
    suspects: dict[str, float]
    """The faults that a conclusion names, with their probabilities there, the likeliest first."""
    others: dict[str, float]
    """Faults that are also likely there, because a test on the way may have erred."""
    nodes: dict[str, str]
    """The node of each of those faults."""
    probability: float
    """Of coming to this step."""
    depth: int

    def said(self, outcome: str) -> str:
        return f"{outcome} twice" if outcome in self.confirm else outcome

    @property
    def below(self) -> list[int]:
        """The places of the next steps on its own branch."""
        return [to for outcome, to in self.next.items() if outcome not in self.rejoins]

    @property
    def conclusion(self) -> str:
        """In words; empty for a test."""
        if self.test is not None:
            return ""
        if not self.suspects:
            return "no one fault stands out" if self.probability else "no single fault fits"
        others = f" (or, if a test erred: {'; '.join(self.others)})" if self.others else ""
        chance = sum(self.suspects.values())
        doubt = f" (only {percent(chance)} likely)" * (chance < _DOUBTFUL)
        return "; ".join(self.suspects) + doubt + others


class _Line(NamedTuple):
    text: str
    figure: str = ""
    node: str | None = None
    faint: bool = False

    def shown(self, most: int | None) -> str:
        """A picture of the whole tree has whole names too."""
        return _clean(self.text) if most is None else _short(self.text, _LONGEST)


def _clean(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _short(text: str, most: int) -> str:
    """Cut in the middle, since like names tend to differ at their ends."""
    return _clean(text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}")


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
            for after in steps[place].below:
                heapq.heappush(waiting, (-steps[after].probability, after))
    return found


class Box(NamedTuple):
    """A step on the page. `way` is the arc to it, with its `outcome` written at `tag`."""

    place: int
    x: float
    y: float
    width: float
    height: float
    lines: list[_Line]
    colour: str
    is_folded: bool
    outcome: str
    way: tuple[tuple[float, float], ...]
    tag: tuple[float, float]


def lay_out(steps: Sequence[Step], most: int | None, unfolded: Sequence[int] = ()) -> list[Box]:
    """The `most` likeliest tests, and some more from each `unfolded` step, from the top down.

    A test's largest branch goes straight on, and the others are indented before it. So the width
    grows only with the logarithm of the size, however long the paths are.
    """
    opened = _opened(steps, 0, most).union(*(_opened(steps, at, _UNFOLDED) for at in unfolded))
    tests = [0] * len(steps)  # in each branch
    for place in reversed(range(len(steps))):
        tests[place] = sum(tests[to] for to in steps[place].below) + bool(steps[place].next)
    joined = {step.next[outcome] for step in steps for outcome in step.rejoins}
    boxes: list[Box] = []
    waiting: list[tuple[int, Box | None, str, float, bool]] = [(0, None, "", 0.0, False)]
    y = float(_MARGIN)
    while waiting:
        place, parent, outcome, indent, rejoins = waiting.pop()
        step, x = steps[place], parent.x + indent if parent else _MARGIN
        lines, is_folded = _lines(step, most and _MOST_NAMES), step.next and place not in opened
        if place in joined:
            lines = [lines[0]._replace(figure=f"#{place + 1}")]
        if rejoins:
            lines, is_folded = [_Line(f"go to #{place + 1}, {step.test}", faint=True)], False
        if is_folded:
            lines.append(
                _Line(
                    f"{tests[place] - 1:,} more tests" if tests[place] > 2 else "and so on",
                    faint=True,
                )
            )
        width = 16 + max(_width(each.shown(most)) + 46 * bool(each.figure) for each in lines)
        way: tuple[tuple[float, float], ...] = ()
        tag = 0.0, 0.0
        if parent:
            y += 0 if indent else _LINE
            start, level = (parent.x + _STEM, parent.y + parent.height), y + _PAD + _LINE / 2
            way = (start, (start[0], level), (x, level)) if indent else (start, (start[0], y))
            tag = start[0] + 7, level - 4 if indent else y - 7
        colour = ARC if rejoins else _TEST if step.next else _FAULT if step.nodes else ARC
        height = len(lines) * _LINE + 2 * _PAD
        box = Box(place, x, y, width, height, lines, colour, bool(is_folded), outcome, way, tag)
        boxes.append(box)
        y += height + _GAP
        if place in opened and not rejoins:
            sizes = {x: tests[to] * (x not in step.rejoins) for x, to in step.next.items()}
            outcomes = sorted(sizes, key=sizes.__getitem__)
            names = [_short(step.said(name), _LONGEST_OUTCOME) for name in outcomes]
            indents = [_STEM + 14 + max(map(_width, names))] * len(names)
            indents[-1] *= not sizes[outcomes[-1]]
            for each, name, shift in list(zip(outcomes, names, indents, strict=True))[::-1]:
                waiting.append((step.next[each], box, name, shift, each in step.rejoins))
    return boxes


def to_svg(
    steps: Sequence[Step], most: int | None, *, unfolded: Sequence[int] = (), themed: bool = False
) -> str:
    """A `themed` picture takes the page's colours.

    Names carry `data-node`, and the tests that are left folded `data-step`.
    """
    ink, faint = (f"var({name},{plain})" if themed else plain for name, plain in _INKS)
    boxes, parts = lay_out(steps, most, unfolded), []
    for box in boxes:
        step = steps[box.place]
        if box.way:
            points = " ".join(f"{x:.0f},{y:.0f}" for x, y in box.way)
            parts.append(
                f'<polyline points="{points}" fill="none" stroke="{ARC}"/>'
                f'<text x="{box.tag[0]:.0f}" y="{box.tag[1]:.0f}" font-size="10" '
                f'style="fill:{faint}">{escape(box.outcome)}</text>'
            )
        parts.append(
            f'<g transform="translate({box.x:.0f} {box.y:.0f})"'
            + f' data-step="{box.place}"' * box.is_folded
            + f'><rect width="{box.width:.0f}" height="{box.height}" rx="{12 if step.next else 4}" '
            f'fill="{box.colour}" fill-opacity=".1" stroke="{box.colour}"'
            + ' stroke-dasharray="3 3"' * box.is_folded
            + "/>"
        )
        cost = f"step {box.place + 1}, cost {step.cost:g}, " if step.next else ""
        about = f"({cost}reached {percent(step.probability)} of the time)"
        for line, y in zip(box.lines, baselines(box), strict=True):
            style = f'y="{y}" style="fill:{faint if line.faint else ink}"'
            is_link = line.node and not box.is_folded
            link = f' data-node="{escape(_clean(line.node or ""))}"' if is_link else ""
            title = f"<title>{escape(_clean(line.text))} {escape(about)}</title>"
            parts.append(f'<text x="8" {style}{link}>{escape(line.shown(most))}{title}</text>')
            if line.figure:
                right = f'x="{box.width - 8:.0f}" text-anchor="end"'
                parts.append(f"<text {right} {style}>{escape(line.figure)}</text>")
        parts.append("</g>")
    width, height = extent(boxes)
    size = f'width="{width}" height="{height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="Decision tree" {size} '
        f'viewBox="0 0 {width} {height}" font-size="11" style="max-width:none" '
        'font-family="system-ui, Helvetica, Arial, sans-serif">'
        + f'<rect {size} fill="#fff"/>' * (not themed)
        + "".join(parts)
        + "</svg>"
    )


def baselines(box: Box) -> range:
    """Of its lines, from its top."""
    return range(_PAD + 11, _PAD + 11 + len(box.lines) * _LINE, _LINE)


def extent(boxes: list[Box]) -> tuple[int, int]:
    right = max(box.x + box.width for box in boxes)
    return round(right + _MARGIN), round(boxes[-1].y + boxes[-1].height + _MARGIN)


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
        rows += [
            f"  {place} -> {to} [label={quoted(step.said(name))}];"
            for name, to in step.next.items()
        ]
    return "\n".join([*rows, "}", ""])
