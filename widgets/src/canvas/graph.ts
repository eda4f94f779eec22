// The scene as React Flow's nodes and edges, with a selection that both sides can change.
import { type Edge, type Node, Position, useEdgesState, useNodesState } from "@xyflow/react";
import { useCallback, useEffect, useLayoutEffect, useRef } from "react";
import { useBridge, useTrait } from "../bridge";
import type { Card, Drawing, Selection } from "../types";

export type CardNode = Node<{ card: Card }, "card">;

// React Flow puts ids into CSS selectors, and a name can be any text.
export const idOf = encodeURIComponent;
export const nameOf = decodeURIComponent;

function toNode(card: Card, selected: boolean): CardNode {
  const { x, y, width, height } = card;
  const middle = { x: width / 2, y: height / 2, position: Position.Top };
  return {
    id: idOf(card.id),
    type: "card",
    data: { card },
    position: { x, y },
    width,
    height,
    selected,
    ariaLabel: card.title,
    // Known in advance, so that arcs are drawn to cards that are out of view.
    handles: [
      { type: "source", ...middle },
      { type: "target", ...middle },
    ],
  };
}

const isSame = (node: CardNode, card: Card) =>
  node.position.x === card.x &&
  node.position.y === card.y &&
  JSON.stringify(node.data.card) === JSON.stringify(card);

export function useGraph(drawing: Drawing) {
  const bridge = useBridge();
  const selection = useTrait<Selection>("selection");
  const [nodes, setNodes, onNodesChange] = useNodesState<CardNode>([]);
  const [edges, setEdges, onEdgesChange] = useEdgesState<Edge>([]);
  const chosen = useRef(selection.names); // in the order of choosing
  const unanswered = useRef(0);

  const redraw = useCallback(
    ({ cards }: Drawing) => {
      const names = new Set(chosen.current);
      setNodes((old) => {
        const before = new Map(old.map((node) => [node.data.card.id, node]));
        return cards.map((card) => {
          const node = before.get(card.id);
          const selected = names.has(card.id);
          const keep =
            node && (node.dragging || (node.selected === selected && isSame(node, card)));
          return keep ? node : toNode(card, selected);
        });
      });
    },
    [setNodes],
  );

  useLayoutEffect(() => {
    // An echo of an earlier click must not undo a later one.
    if (!unanswered.current) chosen.current = selection.names;
    redraw(drawing);
  }, [drawing, selection, redraw]);

  useLayoutEffect(() => {
    setEdges((old) => {
      const before = new Map(old.map((edge) => [edge.id, edge]));
      return [...drawing.arcs, ...drawing.drives].map(([parent, child], index) => {
        const isDrive = index >= drawing.arcs.length;
        const [source, target] = [idOf(parent), idOf(child)];
        const id = `${source}/${target}${isDrive ? "/rates" : ""}`;
        const ariaLabel = `${parent} to ${isDrive ? "the rates of " : ""}${child}`;
        const [edge, bend] = [before.get(id), drawing.bends[index] ?? 0];
        if (edge?.data?.bend === bend) return edge;
        const data = { isDrive, bend };
        return { ...edge, id, type: "arc", source, target, ariaLabel, data, selectable: !isDrive };
      });
    });
  }, [drawing, setEdges]);

  // Tell Python of a selection that was made here.
  useEffect(() => {
    const shown = new Set(nodes.map((node) => node.data.card.id));
    const now = new Set(nodes.filter((node) => node.selected).map((node) => node.data.card.id));
    const before = chosen.current.filter((name) => shown.has(name));
    if (before.length === now.size && before.every((name) => now.has(name))) return;
    chosen.current = [...new Set([...before.filter((name) => now.has(name)), ...now])];
    unanswered.current++;
    bridge.call("select", { names: chosen.current }).then(() => unanswered.current--);
  }, [nodes]);

  const select = (wanted: (node: CardNode) => boolean) =>
    setNodes((old) =>
      old.map((node) =>
        node.selected === wanted(node) ? node : { ...node, selected: wanted(node) },
      ),
    );

  return { nodes, edges, onNodesChange, onEdgesChange, select, redraw };
}

export type Graph = ReturnType<typeof useGraph>;
