import {
  CircleHelp,
  Code,
  Crosshair,
  Expand,
  FileInput,
  FoldVertical,
  Grid3x3,
  ImageDown,
  ListChecks,
  Network,
  Redo2,
  Sigma,
  SquarePlus,
  Trash2,
  Undo2,
  UnfoldVertical,
} from "lucide-react";
import type { MouseEvent } from "react";
import { useBridge, usePart, useTrait } from "../bridge";
import { download, Tool } from "../controls";
import { Search } from "../Search";
import { focusCentre, signal } from "../signals";
import type { Scene, Status } from "../types";
import type { Actions } from "./actions";
import type { DialogName } from "./Dialogs";

const workbenchOf = ({ currentTarget }: MouseEvent) =>
  currentTarget.closest<HTMLElement>(".anticip-workbench") ??
  currentTarget.closest<HTMLElement>(".anticip");

type Props = { actions: Actions; openDialog: (name: DialogName) => void; focusStage: () => void };

export function Toolbar({ actions, openDialog, focusStage }: Props) {
  const bridge = useBridge();
  // Not the count of findings, which would have every click draw the toolbar again.
  const status = usePart("status", (all: Status) => ({ ...all, findings: 0 }));
  const { names } = useTrait<Scene>("scene");
  // A button that turns itself off would drop the focus, so the canvas takes it.
  const then = (act: () => unknown) => () => {
    focusStage();
    act();
  };
  const run = (command: string, keywords = {}) => then(() => bridge.call(command, keywords));
  const cover =
    (title: string) =>
    ({ currentTarget }: MouseEvent) => {
      bridge
        .call("bring_up", { title })
        .then(() => focusCentre(currentTarget, `.ac-cover[aria-label="${title}"]`));
    };
  const exportSvg = async () => {
    const reply = await bridge.call<string>("export");
    if (reply.ok)
      download(`${status.name}.svg`, new Blob([reply.result], { type: "image/svg+xml" }));
  };
  return (
    <div className="ac-toolbar">
      <span className="ac-in-workbench">
        <Tool
          icon={FileInput}
          className="ac-editing"
          label="Import a file"
          keys="I"
          onClick={(event) => signal(event.currentTarget, "import")}
        />
        <Tool
          icon={Grid3x3}
          label="Show as a D-matrix"
          keys="M"
          onClick={(event) => signal(event.currentTarget, "matrix")}
        />
        <Tool icon={ListChecks} label="Testability" onClick={cover("Testability")} />
        <Tool icon={Sigma} label="Circuit" onClick={cover("Circuit")} />
        <hr />
      </span>
      <Tool
        icon={SquarePlus}
        className="ac-editing"
        label="Add a node"
        keys="N"
        onClick={then(actions.add)}
      />
      <Tool
        icon={Trash2}
        className="ac-editing"
        label="Delete"
        disabled={!actions.canRemove}
        onClick={then(actions.remove)}
      />
      <Tool
        icon={Undo2}
        label="Undo"
        keys="Ctrl+Z"
        disabled={!status.canUndo}
        onClick={run("undo")}
      />
      <Tool
        icon={Redo2}
        label="Redo"
        keys="Ctrl+Y"
        disabled={!status.canRedo}
        onClick={run("redo")}
      />
      <hr />
      <Tool
        icon={Network}
        className="ac-editing"
        label="Lay out"
        keys="L"
        onClick={run("lay_out")}
      />
      <Tool
        icon={Crosshair}
        label="Show only its causes and effects"
        keys="C"
        disabled={!actions.single}
        onClick={then(actions.focus)}
      />
      {status.hasGroups && (
        <Tool
          icon={status.hasCollapsed ? UnfoldVertical : FoldVertical}
          label={status.hasCollapsed ? "Open all groups" : "Collapse all groups"}
          onClick={run("collapse", { collapsed: !status.hasCollapsed })}
        />
      )}
      <Search
        label="Find a node"
        names={names}
        choose={(name) => run("select", { names: [name], reveal: true })()}
      />
      <Tool icon={Code} label="Copy as Python" onClick={() => openDialog("python")} />
      <Tool icon={ImageDown} label="Export as SVG" onClick={exportSvg} />
      <hr />
      <Tool icon={CircleHelp} label="Help" keys="?" onClick={() => openDialog("help")} />
      <Tool
        icon={Expand}
        label="Full screen"
        onClick={(event) =>
          document.fullscreenElement
            ? document.exitFullscreen()
            : workbenchOf(event)?.requestFullscreen()
        }
      />
    </div>
  );
}

/** The handle that resizes the panels beside the canvas. */
export function Splitter() {
  return (
    <div
      className="ac-splitter"
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => {
        const workbench = workbenchOf(event);
        if (!workbench || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
        const side = workbench.querySelector(".anticip-side")?.getBoundingClientRect();
        if (!side?.width) return;
        const width = side.right - event.clientX;
        workbench.style.setProperty("--ac-side", `${width}px`);
      }}
    />
  );
}
