// What the workbench has to say: banners over the canvas, and the status line under it.
import { useReactFlow } from "@xyflow/react";
import { Check, History, Lock, Minus, Plus, Scan, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useBridge, useLocked, useTrait } from "../bridge";
import { Button, count, Tool } from "../controls";
import { Progress, Stopped } from "../Progress";
import type { Marks, Status } from "../types";
import type { Camera } from "./camera";
import type { DialogName } from "./Dialogs";

type Props = { openDialog: (name: DialogName) => void };

function Banner({ kind, text, children }: { kind: string; text: string; children?: ReactNode }) {
  return (
    <div className="ac-banner" data-kind={kind} role={kind === "error" ? "alert" : "status"}>
      <span>{text}</span>
      {children}
    </div>
  );
}

export function Banners({ openDialog }: Props) {
  const bridge = useBridge();
  const { notice, draft, conflict, ...status } = useTrait<Status>("status");
  const [isStalled, setStalled] = useState(false);
  useEffect(() => {
    bridge.onStalled = setStalled;
  }, [bridge]);
  const button = (text: string, command: string, keywords: object = {}) => (
    <Button onClick={() => bridge.call(command, keywords)}>{text}</Button>
  );
  const saveAs = <Button onClick={() => openDialog("save")}>Save as…</Button>;
  return (
    <div className="ac-banners">
      {isStalled && (
        <Banner
          kind="info"
          text="Waiting for the kernel. If it has restarted, run this cell again."
        />
      )}
      {draft && (
        <Banner
          kind="info"
          text={`There is unsaved work from ${draft.written}, with ${count(draft.nodes, "node")}.`}
        >
          {button("Restore", "settle_draft", { restore: true })}
          {button("Discard", "settle_draft", { restore: false })}
        </Banner>
      )}
      {status.fileChanged && (
        <Banner
          kind="error"
          text={`Someone else has changed ${status.file}. Your edits go to a recovery file.`}
        >
          {button("Load theirs", "resolve", { keep_mine: false })}
          {button("Keep mine", "resolve", { keep_mine: true })}
          {saveAs}
        </Banner>
      )}
      {status.saveFailure && (
        <Banner kind="error" text={status.saveFailure}>
          {saveAs}
        </Banner>
      )}
      {status.problem && (
        <Banner kind="error" text={status.problem}>
          {conflict.length > 0 && button("Show", "select", { names: conflict, reveal: true })}
          {status.canUndo && button("Undo", "undo")}
        </Banner>
      )}
      {notice && (
        <Banner kind={notice.kind} text={notice.text}>
          <Tool icon={X} label="Dismiss" onClick={() => bridge.call("dismiss")} />
        </Banner>
      )}
    </div>
  );
}

/** What the marks that a panel has put on the cards mean. */
export function MarksLegend() {
  const legend = useTrait<Marks | null>("marks")?.legend;
  if (!legend?.length) return null;
  return (
    <div className="ac-marks">
      {legend.map(([label, look]) => (
        <span key={label}>
          <i data-look={look} />
          {label}
        </span>
      ))}
    </div>
  );
}

/** Fade the bars while an element is shown. With `:has`, every click would restyle them all. */
function fade(element: HTMLElement | null) {
  const board = element?.closest(".ac-board");
  board?.setAttribute("data-stale", "");
  return () => board?.removeAttribute("data-stale");
}

export function StatusLine({ camera, openDialog }: Props & { camera: Camera }) {
  const bridge = useBridge();
  const flow = useReactFlow();
  const status = useTrait<Status>("status");
  const isLocked = useLocked();
  const isSaved = status.file && !status.fileChanged && !status.saveFailure;
  const where = status.origin ? `${status.origin} is never overwritten. ` : "";
  return (
    <div className="ac-status">
      {isLocked ? (
        <span
          className="ac-tool"
          title="Observe states and ask questions. Nothing edits the model."
        >
          <Lock size={12} aria-hidden /> Locked
        </span>
      ) : isSaved ? (
        <Tool icon={Check} label="Each edit is saved. Save as…" onClick={() => openDialog("save")}>
          <span>{status.file}</span>
        </Tool>
      ) : (
        <Button
          className="ac-link"
          title={`${where}Until you save, edits go to a recovery file.`}
          onClick={() => openDialog("save")}
        >
          Save as…
        </Button>
      )}
      {status.earlier.length > 0 && (
        <Tool icon={History} label="Earlier findings" onClick={() => openDialog("earlier")}>
          {!status.canUndo && <span>Earlier findings…</span>}
        </Tool>
      )}
      {status.findings > 0 && (
        <Button className="ac-chip" title="Release all (0)" onClick={() => bridge.call("release")}>
          <span>{count(status.findings, "finding")}</span> <X size={11} />
        </Button>
      )}
      {status.repairs > 0 && (
        <Button
          className="ac-chip"
          title="Show the log"
          onClick={() => bridge.call("bring_up", { title: "Diagnose" })}
        >
          <span>after {count(status.repairs, "repair")}</span>
        </Button>
      )}
      {status.focus && (
        <Button className="ac-chip" title="Show everything" onClick={() => bridge.call("focus_on")}>
          <span>Around {status.focus}</span> <X size={11} />
        </Button>
      )}
      {status.approximate && (
        <span
          className="ac-chip ac-approximate"
          title="Too wide to solve exactly. The figure is the largest standard error of any bar."
        >
          ≈ {status.approximate}
        </span>
      )}
      <span className="ac-solving" data-on={status.solving}>
        {status.solving && <Progress ref={fade} label="Updating beliefs" news={status.news} />}
        {status.stopped && <Stopped />}
      </span>
      <Tool icon={Minus} label="Zoom out" keys="−" onClick={() => flow.zoomOut()} />
      <Tool icon={Plus} label="Zoom in" keys="+" onClick={() => flow.zoomIn()} />
      <Tool icon={Scan} label="Fit to view" keys="F" onClick={() => camera.fit()} />
    </div>
  );
}
