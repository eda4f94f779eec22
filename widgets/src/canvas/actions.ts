// What the toolbar, the mouse and the keyboard can do on the canvas.
import { useReactFlow } from "@xyflow/react";
import type { KeyboardEvent } from "react";
import { useBridge } from "../bridge";
import { historyKey } from "../controls";
import { focusSoon, signal } from "../signals";
import type { Readings, Scene } from "../types";
import type { Camera } from "./camera";
import type { Point } from "./geometry";
import { type CardNode, type Graph, nameOf } from "./graph";

const NEW_CARD = { x: 78, y: 30 }; // from a new card's corner to its centre
const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

export const KEYS = [
  ["Double-click, N", "Add a node"],
  ["Drag a node's ⊕", "Add an arc, or a child"],
  ["Click a state, 1–8", "Observe it, or release it"],
  ["Alt+click a state", "Rule it out"],
  ["0", "Release the selection, or all"],
  ["Double-click a name, F2", "Rename"],
  ["Tab, Shift+click, Shift+drag", "Select"],
  ["Arrows", "Move the selection, or pan"],
  ["Delete", "Delete nodes or arcs"],
  ["Ctrl+Z, Ctrl+Y", "Undo, redo"],
  ["/", "Find a node"],
  ["E", "Edit in the inspector"],
  ["C", "Show only causes and effects"],
  ["I, M", "Import a file, show as a D-matrix"],
  ["L, F, +, −", "Lay out, fit, zoom"],
];

type Parts = {
  graph: Graph;
  camera: Camera;
  startRenaming: (name: string) => void;
  showHelp: () => void;
};

export function useActions({ graph, camera, startRenaming, showHelp }: Parts) {
  const bridge = useBridge();
  const flow = useReactFlow();
  const selected = graph.nodes.filter((node) => node.selected);
  const cards = selected.map((node) => node.data.card);
  const names = cards.flatMap((card) => (card.members.length ? card.members : [card.id]));
  const only = cards.length === 1 ? cards[0] : undefined;
  const single = only?.members.length ? undefined : only;
  const arcs = graph.edges
    .filter((edge) => edge.selected)
    .map((edge) => [nameOf(edge.source), nameOf(edge.target)]);

  const add = async (at: Point = camera.middle(), parent?: string) => {
    const corner = { x: at.x - NEW_CARD.x, y: at.y - NEW_CARD.y };
    const reply = await bridge.call<string>("add", { ...corner, parent });
    if (reply.ok) startRenaming(reply.result);
  };
  const move = async (moved: CardNode[], by: Point = { x: 0, y: 0 }) => {
    const corners = moved.map(({ id, position: { x, y } }) => [nameOf(id), [x + by.x, y + by.y]]);
    await bridge.call("move", { corners: Object.fromEntries(corners) });
    graph.redraw(bridge.get<Scene>("scene").drawing); // Python may have put a card back
  };
  const remove = () => (names.length || arcs.length) && bridge.call("remove", { names, arcs });
  const focus = () => bridge.call("focus_on", { name: single?.id });
  const open = () => {
    if (single) startRenaming(single.id);
    else if (only) bridge.call("collapse", { group: only.group, collapsed: false });
  };
  const nudge = ({ x, y }: Point, step: number) => {
    if (selected.length) return move(selected, { x: x * step, y: y * step });
    const view = flow.getViewport();
    return flow.setViewport({ ...view, x: view.x - x * 4 * step, y: view.y - y * 4 * step });
  };

  const forKey = (event: KeyboardEvent): (() => unknown) | undefined => {
    const root = event.currentTarget;
    const find = () => root.querySelector<HTMLElement>(".ac-search input")?.focus();
    const history = historyKey(event);
    if (history) return () => bridge.call(history);
    if (event.ctrlKey || event.metaKey)
      return { a: () => graph.select(() => true), f: find }[event.key];
    const arrow = ARROWS[event.key];
    if (arrow) return () => nudge(arrow, event.shiftKey ? 50 : 10);
    const bar = single && bridge.get<Readings>("readings")[single.id]?.bars[Number(event.key) - 1];
    if (bar) return () => bridge.call("clamp", { name: single.id, state: bar[0] });
    const inspector = root.closest(".anticip-workbench")?.querySelector(".ac-inspector");
    const fields = ".ac-grid input, .ac-grid select";
    return {
      n: add,
      "0": () => bridge.call("release", { names }),
      F2: open,
      Enter: open,
      Delete: remove,
      Backspace: remove,
      Escape: () => graph.select(() => false),
      "/": find,
      e: () => {
        const field = () =>
          inspector?.querySelector<HTMLElement>(fields) ?? inspector?.querySelector("input");
        field()?.focus();
        if (!inspector?.contains(document.activeElement))
          bridge.call("bring_up", { title: "Inspector" }).then(() => focusSoon(field));
      },
      c: focus,
      i: () => signal(root, "import"),
      m: () => signal(root, "matrix"),
      l: () => bridge.call("lay_out"),
      f: camera.fit,
      "+": flow.zoomIn,
      "=": flow.zoomIn,
      "-": flow.zoomOut,
      "?": showHelp,
    }[event.key];
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    const pressed = event.key === "Enter" && target.closest("button:not(.ac-bar)");
    if (pressed || target.closest("input, textarea, .ac-dialog")) return;
    const action = forKey(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };

  const canRemove = names.length + arcs.length > 0;
  return { add, move, remove, focus, onKeyDown, single, names, canRemove };
}

export type Actions = ReturnType<typeof useActions>;
