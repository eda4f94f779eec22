import {
  type ConnectionLineComponentProps,
  type EdgeProps,
  type InternalNode,
  useInternalNode,
} from "@xyflow/react";
import { memo } from "react";
import { classes } from "../controls";
import type { Box } from "../types";
import { arrow } from "./geometry";

const LONG = 560; // a longer arc passes many cards, so it is faint until one of its ends is selected

const boxOf = ({ position, width = 0, height = 0 }: InternalNode): Box => ({
  ...position,
  width,
  height,
});

function Arrow({ from, to, lit }: { from: Box; to: Box; lit?: boolean }) {
  const { line, head, length } = arrow(from, to);
  return (
    <g className={classes("ac-arc", lit ? "ac-lit" : length > LONG && "ac-long")}>
      <path className="ac-reach" d={line} />
      <path className="ac-line" d={line} />
      <path className="ac-tip" d={head} />
    </g>
  );
}

export const Arc = memo(({ source, target }: EdgeProps) => {
  const [from, to] = [useInternalNode(source), useInternalNode(target)];
  if (!from || !to) return null;
  return <Arrow from={boxOf(from)} to={boxOf(to)} lit={from.selected || to.selected} />;
});

export function NewArc({ fromNode, toX, toY }: ConnectionLineComponentProps) {
  return <Arrow from={boxOf(fromNode)} to={{ x: toX, y: toY, width: 0, height: 0 }} lit />;
}
