import {
  type Edge,
  MiniMap,
  type OnConnectEnd,
  ReactFlow,
  ReactFlowProvider,
  SelectionMode,
  useReactFlow,
  ViewportPortal,
} from "@xyflow/react";
import { Minimize2 } from "lucide-react";
import { type FocusEvent, type MouseEvent, useEffect, useRef, useState } from "react";
import { useBridge, useLocked, useTrait } from "../bridge";
import { Button, classes, Tool } from "../controls";
import { signal } from "../signals";
import type { Frame, Scene } from "../types";
import { Arc, NewArc } from "./Arc";
import { useActions } from "./actions";
import { CardView, Renaming } from "./Card";
import { MIN_ZOOM, READABLE, useCamera } from "./camera";
import { type DialogName, Dialogs } from "./Dialogs";
import { type CardNode, nameOf, useGraph } from "./graph";
import { Banners, MarksLegend, StatusLine } from "./Messages";
import { Sketch } from "./Sketch";
import { Splitter, Toolbar } from "./Toolbar";

const NODE_TYPES = { card: CardView };
const EDGE_TYPES = { arc: Arc };
const MULTI_SELECT = ["Shift", "Meta", "Control"];
const NOTHING: never[] = [];
const MANY = 120; // cards; a larger drawing is only sketched when seen from afar
const distanceAt = (zoom: number) => (zoom < 0.33 ? "very far" : zoom < 0.52 ? "far" : "near");
const MAPPED = 45; // cards; a larger drawing gets a minimap

function Frames({ frames }: { frames: Frame[] }) {
  const bridge = useBridge();
  return (
    <ViewportPortal>
      {frames.map(({ group, x, y, width, height }) => (
        <div
          key={JSON.stringify(group)}
          className="ac-frame"
          style={{ left: x, top: y, width, height }}
        >
          <Tool
            icon={Minimize2}
            label={`Collapse ${group.at(-1)}`}
            onClick={() => bridge.call("collapse", { group })}
          >
            <span>{group.at(-1)}</span>
          </Tool>
        </div>
      ))}
    </ViewportPortal>
  );
}

function Board() {
  const bridge = useBridge();
  const flow = useReactFlow();
  const scene = useTrait<Scene>("scene");
  const { cards, frames } = scene.drawing;
  const isLocked = useLocked();
  const stage = useRef<HTMLDivElement>(null);
  const renaming = useState<string | null>(null);
  const [dialog, setDialog] = useState<DialogName>(null);
  const [hasFocus, setFocus] = useState(false);
  const graph = useGraph(scene.drawing);
  const camera = useCamera(stage, scene);
  const [distance, setDistance] = useState(distanceAt(camera.initial.zoom));
  const showHelp = () => setDialog("help");
  const actions = useActions({ graph, camera, startRenaming: renaming[1], showHelp });
  const isLarge = cards.length > MANY;
  const isSketch = isLarge && distance === "very far";
  // The style sheet hides the static picture that follows a live workbench.
  useEffect(() => {
    const output = camera.isSized ? stage.current?.closest(".jp-OutputArea-child") : null;
    output?.setAttribute("data-anticip-live", "");
    return () => output?.removeAttribute("data-anticip-live");
  }, [camera.isSized]);
  const focusStage = () => stage.current?.focus({ preventScroll: true });
  const pointOf = (event: { clientX: number; clientY: number }) =>
    flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });

  // An arc can be dropped anywhere on a card, or on the background to make a child.
  const onConnectEnd: OnConnectEnd = (event, { fromNode }) => {
    const at = "changedTouches" in event ? event.changedTouches[0] : event;
    const under = at && document.elementFromPoint(at.clientX, at.clientY);
    if (!fromNode || !at || !under || !stage.current?.contains(under)) return;
    const id = under.closest<HTMLElement>(".react-flow__node")?.dataset.id;
    const parent = nameOf(fromNode.id);
    if (id === undefined) actions.add(pointOf(at), parent);
    else if (id !== fromNode.id) bridge.call("connect", { parent, child: nameOf(id) });
  };
  const onDoubleClick = (event: MouseEvent) => {
    if (!isSketch && !isLocked && (event.target as Element).matches(".react-flow__pane"))
      actions.add(pointOf(event));
  };
  const onFocus = ({ target }: FocusEvent) => {
    setFocus(true);
    if (target.matches(".react-flow__node:focus-visible")) {
      const name = nameOf((target as HTMLElement).dataset.id ?? "");
      graph.select((node) => node.data.card.id === name);
      camera.show(cards.filter((card) => card.id === name));
    } else if (target.matches(".react-flow__node, .react-flow__edge, .ac-card button")) {
      focusStage(); // a card that is deleted or collapsed would take the focus with it
    }
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: keys come from the controls inside
    <div className="ac-board" onKeyDown={actions.onKeyDown}>
      <Toolbar actions={actions} openDialog={setDialog} focusStage={focusStage} />
      <div
        ref={stage}
        className={classes("ac-stage", distance !== "near" && "ac-far")}
        role="application"
        aria-label="Network canvas. Press ? for the keys."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the canvas takes keys
        tabIndex={0}
        onFocus={onFocus}
        onBlur={() => setFocus(false)}
        onPointerDownCapture={({ target }) => (target as Element).closest("input") || focusStage()}
        onKeyDown={({ key }) =>
          (key === "Delete" || key === "Backspace") && !renaming[0] && focusStage()
        }
        onDoubleClick={onDoubleClick}
      >
        {isSketch && <Sketch drawing={scene.drawing} />}
        <Renaming value={renaming}>
          <ReactFlow<CardNode, Edge>
            nodes={isSketch || !camera.isSized ? NOTHING : graph.nodes}
            edges={isSketch || !camera.isSized ? NOTHING : graph.edges}
            nodeTypes={NODE_TYPES}
            edgeTypes={EDGE_TYPES}
            connectionLineComponent={NewArc}
            onNodesChange={graph.onNodesChange}
            onEdgesChange={graph.onEdgesChange}
            onNodeDragStop={(_, __, moved) => actions.move(moved)}
            onConnectEnd={onConnectEnd}
            onPaneClick={(event) => isSketch && camera.look(pointOf(event), READABLE)}
            defaultViewport={camera.initial}
            onMove={(_, { zoom }) => setDistance(distanceAt(zoom))}
            onMoveEnd={(_, viewport) => camera.remember(viewport)}
            minZoom={MIN_ZOOM}
            onlyRenderVisibleElements={isLarge}
            // Until the canvas is clicked, the wheel scrolls the notebook past it.
            zoomOnScroll={hasFocus}
            preventScrolling={hasFocus}
            zoomOnDoubleClick={false}
            nodesDraggable={!isLocked}
            connectOnClick={false}
            nodeDragThreshold={4}
            selectionMode={SelectionMode.Partial}
            multiSelectionKeyCode={MULTI_SELECT}
            edgesFocusable={false}
            // React Flow would listen for these on the whole page.
            deleteKeyCode={null}
            panActivationKeyCode={null}
            disableKeyboardA11y
            attributionPosition="bottom-left"
          >
            {!isSketch && <Frames frames={frames} />}
            {!isSketch && cards.length > MAPPED && <MiniMap pannable width={120} height={84} />}
          </ReactFlow>
        </Renaming>
        <MarksLegend />
        {!cards.length && (
          <div className="ac-empty ac-editing">
            <b>Double-click to add a node</b>
            Drag from its ⊕ to add an arc. Click a state to observe it.
            <p className="ac-in-workbench">
              Or drop an FMEA, a D-matrix, a fault tree or a network here.
              <Button onClick={(event) => signal(event.currentTarget, "import")}>
                Import a file…
              </Button>
            </p>
          </div>
        )}
      </div>
      <Banners openDialog={setDialog} />
      <StatusLine camera={camera} openDialog={setDialog} />
      <Dialogs
        name={dialog}
        close={() => {
          setDialog(null);
          focusStage();
        }}
      />
      <Splitter />
    </div>
  );
}

export function Canvas() {
  return (
    <ReactFlowProvider>
      <Board />
    </ReactFlowProvider>
  );
}
