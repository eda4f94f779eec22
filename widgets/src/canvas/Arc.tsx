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

function Arrow({
  from,
  to,
  bend,
  lit,
  isDrive,
}: {
  from: Box;
  to: Box;
  bend?: number;
  lit?: boolean;
  isDrive?: boolean;
}) {
  // A drive keeps to one side, clear of an arc and of the drive that comes back.
  const { line, ends, length } = arrow(from, to, bend, isDrive ? 9 : 0);
  return (
    <g
      className={classes(
        "ac-arc",
        isDrive ? "ac-drive" : lit ? "ac-lit" : length > LONG && "ac-long",
      )}
    >
      {isDrive && <title>The rates of one node depend on the other</title>}
      <path className="ac-reach" d={line} />
      <path className="ac-line" d={line} />
      <path className="ac-tip" d={ends} />
    </g>
  );
}

export const Arc = memo(({ source, target, data }: EdgeProps) => {
  const [from, to] = [useInternalNode(source), useInternalNode(target)];
  if (!from || !to) return null;
  return (
    <Arrow
      from={boxOf(from)}
      to={boxOf(to)}
      bend={Number(data?.bend)}
      lit={from.selected || to.selected}
      isDrive={Boolean(data?.isDrive)}
    />
  );
});

export function NewArc({ fromNode, toX, toY }: ConnectionLineComponentProps) {
  return <Arrow from={boxOf(fromNode)} to={{ x: toX, y: toY, width: 0, height: 0 }} lit />;
}
