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

/** SVG paths for a straight arrow from the border of one box to the border of another.
 * It keeps `offset` pixels to its own right. */
export function arrow(from: Box, to: Box, offset = 0) {
  const [a, b] = [centre(from), centre(to)];
  const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
  const [dx, dy] = [(b.x - a.x) / length || 1e-9, (b.y - a.y) / length];
  const reach = (box: Box) =>
    Math.min((box.width / 2 + 2) / Math.abs(dx), (box.height / 2 + 2) / Math.abs(dy), length);
  const at = (along: number, aside = 0) =>
    `${a.x + dx * along - dy * (aside + offset)} ${a.y + dy * along + dx * (aside + offset)}`;
  const tip = length - reach(to);
  return {
    length,
    line: `M${at(reach(from))}L${at(tip - 8)}`,
    head: `M${at(tip)}L${at(tip - 9, 4)}L${at(tip - 9, -4)}z`,
  };
}
