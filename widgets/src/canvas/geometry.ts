import type { Box } from "../types";

export type Point = { x: number; y: number };

export const centre = (box: Box): Point => ({
  x: box.x + box.width / 2,
  y: box.y + box.height / 2,
});

export function bounds(boxes: Box[]): Box {
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

const DOT = "m-3 0a3 3 0 0 0 6 0a3 3 0 0 0-6 0";

/** Moves from a point along the way to another, and to the right of that way. */
function heading(from: Point, to: Point) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
  const at = (along: number, aside = 0) => ({
    x: from.x + dx * along - dy * aside,
    y: from.y + dy * along + dx * aside,
  });
  const reach = ({ width, height }: Box) =>
    1 / Math.max(Math.abs(dx) / (width / 2 + 2), Math.abs(dy) / (height / 2 + 2));
  return { at, reach };
}

/** SVG paths for an arrow from the border of one box to the border of another; see routing.py.
 * It starts at a dot, which one that only passes behind a card lacks there.
 * It bows by `bend` and keeps `offset` pixels to its own right. */
export function arrow(from: Box, to: Box, bend = 0, offset = 0) {
  const [a, b] = [centre(from), centre(to)];
  const length = Math.hypot(b.x - a.x, b.y - a.y);
  const control = heading(a, b).at(length / 2, bend);
  const [out, back] = [heading(a, control), heading(b, control)];
  const text = ({ x, y }: Point) => `${x} ${y}`;
  const start = text(out.at(out.reach(from), offset));
  const tip = (along: number, aside = 0) => text(back.at(back.reach(to) + along, aside - offset));
  return {
    length,
    line: `M${start}${bend ? `Q${text(control)} ` : "L"}${tip(8)}`,
    ends: `M${tip(0)}L${tip(9, 4)}L${tip(9, -4)}zM${start}${DOT}`,
  };
}
