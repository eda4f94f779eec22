"""An arithmetic circuit as SVG: the root on the left, and its leaves as a table on the right.

Colours are the workbench's variables, with light ones to fall back on where it is an image.
"""

from collections.abc import Iterator, Sequence
from html import escape

from anticip.explanation.arithmetic import Part

ROW, STEP, RADIUS, MARGIN, HEAD, FIGURES, LETTER = 22, 56, 8, 14, 62, 58, 5.9
_LEAST_SPAN = 46  # of an operator, with a figure above and one below
_LONGEST = 56  # letters of a label
PAPER, INK = "var(--ac-paper,#fff)", "var(--ac-ink,#1f2933)"
FAINT, LINE = "var(--ac-faint,#66727f)", "var(--ac-arc,#8a95a1)"
VALUE, SLOPE = "var(--ac-link,#2468b8)", "var(--ac-slope,#c2620a)"
SYMBOLS = {"sum": "+", "product": "×", "indicator": "λ", "parameter": "θ"}


def _number(value: float) -> str:
    if 0 < value < 1e-3:
        digits, exponent = f"{value:.1e}".split("e")
        return f"{digits.removesuffix('.0')}e{int(exponent)}"
    return f"{value:.5g}" if 0.999 < value < 1 else f"{value:.3g}"


def _safe(text: str) -> str:
    return escape("".join(each if each.isprintable() else " " for each in text))


def _text(x: float, y: float, text: str, colour: str = INK, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" style="fill:{colour}" {more}>{_safe(text)}</text>'


class _Drawing:
    def __init__(self, parts: Sequence[Part], derivatives: bool) -> None:
        self.parts, self.derivatives, root = parts, derivatives, len(parts) - 1
        self.depths = [0] * len(parts)
        for index in range(root, -1, -1):
            for each in parts[index].inputs:
                self.depths[each] = max(self.depths[each], self.depths[index] + 1)
        # A shared part is drawn with its user that is furthest left, whose line the others join.
        self.owners: dict[int, int] = {}
        self._walk(root, set())
        self.y: dict[int, float] = {}
        self.bottom = self._place(root, HEAD)
        self.leaves = MARGIN + 18 + STEP * max(self.depths)
        longest = max(len(part.label) for part in parts if not part.inputs)
        self.table = self.leaves + 22 + LETTER * min(longest, _LONGEST)
        self.width = max(self.table + FIGURES * (1 + 2.2 * derivatives) + MARGIN, 440)

    def _walk(self, index: int, seen: set[int]) -> None:
        seen.add(index)
        for each in self.parts[index].inputs:
            if self.depths[index] < self.depths[self.owners.setdefault(each, index)]:
                self.owners[each] = index
            if each not in seen:
                self._walk(each, seen)

    def _place(self, index: int, top: float) -> float:
        """Lay out a part and those that it owns, from `top` down. Returns where they end."""
        inputs = self.parts[index].inputs
        own = [each for each in inputs if self.owners[each] == index]
        is_short = len(own) == 1 and not self.parts[own[0]].inputs
        bottom = top + (_LEAST_SPAN - ROW) / 2 * is_short
        for each in own:
            bottom = self._place(each, bottom)
        bottom = max(bottom, top + (_LEAST_SPAN if inputs else ROW))
        self.y[index] = (self.y[own[0]] + self.y[own[-1]] if own else top + bottom) / 2
        return bottom

    def x(self, index: int) -> float:
        return MARGIN + 18 + STEP * self.depths[index] if self.parts[index].inputs else self.leaves

    def edges(self) -> Iterator[str]:
        """A line is as thick as the share of the evidence's probability that passes along it."""
        for index, part in enumerate(self.parts):
            for each in part.inputs:
                x, y, end = self.x(index), self.y[index], self.y[each]
                flow = self.parts[each].value if part.kind == "sum" else part.value
                share = flow * part.derivative / self.parts[-1].value
                look = f'stroke-width="{1 + 1.4 * share * self.derivatives:.2f}"'
                if self.owners[each] != index:
                    look = 'stroke-dasharray="3 3" stroke-width=".9"'
                is_live = share if self.derivatives else self.parts[each].value
                yield (
                    f'<path data-ends="{index} {each}" d="M{x:.0f} {y:.0f}C{x + 0.7 * STEP:.0f} '
                    f"{y:.0f} {x + 0.2 * STEP:.0f} {end:.0f} {x + STEP - RADIUS:.0f} {end:.0f}"
                    f'H{self.x(each):.0f}" {look} stroke-opacity="{0.85 if is_live else 0.35}"/>'
                )

    def heading(self) -> Iterator[str]:
        yield _text(MARGIN, 22, f"f = P(evidence) = {self.parts[-1].value:.4g}", INK, _TITLE)
        yield _text(MARGIN, 38, "← values flow to the root", VALUE)
        if self.derivatives:
            yield _text(MARGIN, 52, "→ derivatives flow back", SLOPE)
        columns = [("value", VALUE), ("derivative", SLOPE)][: 1 + self.derivatives]
        for place, (name, colour) in enumerate(columns, 1):
            yield _text(self.table + FIGURES * place, HEAD - 10, name, colour, _HEADING)
        if self.derivatives:
            yield _text(self.table + FIGURES * 3.2, HEAD - 10, "posterior", INK, _HEADING)
        note = "λ: 0 if a finding rules the state out.  θ: a probability of the model."
        yield _text(MARGIN, self.bottom + 20, note, FAINT)
        note = "Dashed: a part that is used again."
        note += " Posterior = value × derivative / f." * self.derivatives
        yield _text(MARGIN, self.bottom + 35, note, FAINT)

    def part(self, index: int) -> Iterator[str]:
        part, x, y = self.parts[index], self.x(index), self.y[index]
        figures = [(_number(part.value), VALUE), (_number(part.derivative), SLOPE)]
        figures = figures[: 1 + self.derivatives]
        yield f'<g data-part="{index}"><title>{_safe(part.label)}</title>'
        if part.inputs:
            fill, ink = (INK, PAPER) if part.kind == "sum" else (PAPER, INK)
            look = f'style="fill:{fill};stroke:{INK}"'
            yield f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{RADIUS}" {look}/>'
            yield _text(x, y + 4, SYMBOLS[part.kind], ink, _SYMBOL)
            yield f'<g font-size="9.5" text-anchor="middle" style="{_HALO}">'
            for shift, figure in zip((-RADIUS - 3, RADIUS + 10), figures, strict=False):
                yield _text(x, y + shift, *figure)
            yield "</g>"
        else:
            yield from self._leaf(part, x, y)
            for place, figure in enumerate(figures, 1):
                yield _text(self.table + FIGURES * place, y + 4, *figure, 'text-anchor="end"')
        yield "</g>"

    def _leaf(self, part: Part, x: float, y: float) -> Iterator[str]:
        is_indicator, span = part.kind == "indicator", self.width - MARGIN - x + RADIUS + 4
        tint = "#12a07a" if is_indicator else "#8a95a1"
        box = f'x="{x - RADIUS:.0f}" y="{y - 9:.0f}" height="18" rx="4"'
        yield f'<rect {box} width="{span:.0f}" style="fill:{PAPER}"/>'
        yield f'<rect {box} width="{span:.0f}" fill="{tint}" fill-opacity=".1"/>'
        yield f'<rect {box} width="18" fill="{tint}" fill-opacity=".3"/>'
        yield _text(x + 1, y + 4, SYMBOLS[part.kind], INK, _SYMBOL)
        label = part.label if len(part.label) <= _LONGEST else part.label[: _LONGEST - 1] + "…"
        style = 'text-decoration="line-through"' * (is_indicator and not part.value)
        yield _text(x + 16, y + 4, label, INK if is_indicator and part.value else FAINT, style)
        if self.derivatives:
            share, end = part.value * part.derivative / self.parts[-1].value, self.table
            yield (
                f'<rect x="{end + FIGURES * 2.2 + 3:.0f}" y="{y - 7:.0f}" height="14" rx="2" '
                f'width="{FIGURES * share:.1f}" fill="{tint}" fill-opacity=".35"/>'
            )
            shown = _number(round(share, 14))
            yield _text(end + FIGURES * 3.2, y + 4, shown, INK, 'text-anchor="end"')


_TITLE = 'font-size="13" font-weight="600"'
_HEADING = 'text-anchor="end" font-size="10"'
_SYMBOL = 'text-anchor="middle" font-size="12" font-weight="600"'
_HALO = f"paint-order:stroke;stroke:{PAPER};stroke-width:3px;stroke-linejoin:round"


def draw(parts: Sequence[Part], derivatives: bool) -> str:
    drawing = _Drawing(parts, derivatives)
    width, height = round(drawing.width), round(drawing.bottom + 48)
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="Arithmetic circuit" '
            f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-size="11" '
            'font-family="system-ui, Helvetica, Arial, sans-serif">',
            f'<rect width="{width}" height="{height}" style="fill:{PAPER}"/>',
            *drawing.heading(),
            f'<g fill="none" style="stroke:{LINE}">',
            *drawing.edges(),
            "</g>",
            *(piece for index in range(len(parts)) for piece in drawing.part(index)),
            "</svg>",
        ]
    )
