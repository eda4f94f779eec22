// The import wizard. It covers the workbench while it is open, and takes files dropped on the canvas.
import { X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button, Copy, count, Tool } from "../controls";
import { Remarks } from "../Report";
import { focusCentre, takeFocus, useWorkbenchEvent } from "../signals";
import { upload } from "../upload";
import { Chooser } from "./Chooser";
import { Settings } from "./Settings";
import { SheetPreview } from "./SheetPreview";
import type { Outcome, Run, State, Trial } from "./types";

function Counts({ outcome }: { outcome: Outcome }) {
  const { roles, arcs, placeholders, leftOut } = outcome;
  return (
    <>
      {roles.map(([role, n]) => (
        <b key={role} data-role={role}>
          <i className="ac-role" /> {count(n, role === "other" ? "node" : role)}
        </b>
      ))}
      <span>{count(arcs, "arc")}</span>
      {placeholders > 0 && <span className="ac-doubt">{count(placeholders, "placeholder")}</span>}
      {leftOut > 0 && <span className="ac-doubt">{leftOut} left out</span>}
    </>
  );
}

function Review({ trial, present, run }: { trial: Trial; present: number; run: Run }) {
  const { problem, outcome, report, sheet } = trial;
  const finish = (text: string, merging: boolean, title: string) => (
    <Button
      className={merging || !present ? "ac-primary" : ""}
      title={title}
      disabled={!outcome}
      onClick={() => run("finish", { merging })}
    >
      {text}
    </Button>
  );
  return (
    <>
      {problem && (
        <div
          className="ac-question"
          role="alert"
          data-kind={problem.isQuestion ? "question" : "error"}
        >
          <span>{problem.text}</span>
          <div className="ac-buttons">
            {problem.answers.map((text) => (
              <Button key={text} onClick={() => run("enter", { keyword: problem.keyword, text })}>
                {text}
              </Button>
            ))}
          </div>
        </div>
      )}
      <div className="ac-review">
        {sheet ? (
          <SheetPreview sheet={sheet} run={run} />
        ) : (
          <div className="ac-preview ac-picture">
            {trial.picture ? (
              <img src={trial.picture} alt="The network in the file" />
            ) : (
              outcome && <small>Too large to preview. Import it to explore it.</small>
            )}
          </div>
        )}
        <div className="ac-sheet">
          <Settings trial={trial} run={run} />
          {report && <Remarks report={report} isLive={false} />}
        </div>
      </div>
      <footer>
        <div className="ac-code">
          <pre>{trial.call}</pre>
          <Copy text={trial.call} />
        </div>
        <div className="ac-verdict">
          <div role="status">
            {outcome ? <Counts outcome={outcome} /> : <span>Nothing to import yet.</span>}
            {outcome && present > 0 && (
              <span>
                {count(outcome.shared, "name")} in common with the {count(present, "node")} here
              </span>
            )}
          </div>
          {present > 0 && finish("Replace the model", false, "Undo brings the model back.")}
          {present > 0
            ? finish(
                "Merge by name",
                true,
                "Nodes of one name become one. The report lists conflicts.",
              )
            : finish("Import", false, "")}
        </div>
      </footer>
    </>
  );
}

export function Wizard() {
  const bridge = useBridge();
  const state = useTrait<State | null>("state");
  const trial = useTrait<Trial | null>("trial");
  const own = useRef<HTMLDivElement>(null);
  const dialog = useRef<HTMLDivElement>(null);
  const [busy, setBusy] = useState("");
  const [failure, setFailure] = useState("");
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    bridge.onStalled = (isStalled) => isStalled && setBusy("Waiting for the kernel…");
  }, [bridge]);

  const run: Run = async (command, keywords) => {
    setBusy("Reading…");
    setFailure("");
    await bridge.call(command, keywords);
    setBusy("");
    requestAnimationFrame(() => {
      if (!bridge.get("state")) focusCentre(own.current);
      // The control that was used may have gone, and its keys would then go to the notebook.
      else if (!dialog.current?.contains(document.activeElement)) takeFocus(dialog.current);
    });
  };
  const send = async (file: File) => {
    setFailure("");
    try {
      const ticket = await upload(bridge, file, (share) =>
        setBusy(`Sending ${file.name}, ${Math.round(100 * share)}%`),
      );
      if (ticket) await run("open_upload", { ticket });
    } catch {
      setFailure(`The browser cannot read ${file.name}. Choose a file that is not in use.`);
    }
    setBusy("");
  };

  const onDrag = (event: DragEvent) => {
    const isOurs = (event.target as Element).closest(".anticip-centre, .ac-wizard");
    if (!isOurs || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    setOver(event.type === "dragover");
    const [file, other] = event.type === "drop" ? event.dataTransfer.files : [];
    if (file)
      send(file).then(
        () => other && setFailure(`Only ${file.name} was taken. Import the others after it.`),
      );
  };
  useWorkbenchEvent(own, "dragover", onDrag);
  useWorkbenchEvent(own, "dragleave", onDrag);
  useWorkbenchEvent(own, "drop", onDrag);
  useWorkbenchEvent(own, "anticip-import", () => run("browse"));

  const error = failure || state?.error;
  return (
    <div ref={own} className="ac-importer">
      {isOver && <div className="ac-dropping">Drop to import</div>}
      {state && (
        <div
          ref={dialog}
          className="ac-wizard"
          role="dialog"
          aria-label="Import"
          aria-busy={!!busy}
          tabIndex={-1}
          onKeyDown={(event) => {
            if (event.key === "Escape" && !(event.target as Element).matches("input"))
              run("cancel");
            else if (event.key === "Enter" && event.target === dialog.current && trial?.outcome)
              run("finish", { merging: state.present > 0 });
          }}
        >
          <header>
            <b>Import {trial?.file}</b>
            {trial && (
              <Button
                className="ac-link"
                onClick={() => run("browse", { path: state.folder.path })}
              >
                Choose another file
              </Button>
            )}
            <span className="ac-solving" data-on={!!busy}>
              {busy}
            </span>
            <Tool icon={X} label="Close the import" keys="Esc" onClick={() => run("cancel")} />
          </header>
          {state.hasDraft && !state.present && (
            <div className="ac-question" data-kind="info">
              <span>There is unsaved work from before.</span>
              <Button onClick={() => run("restore_draft")}>Restore it instead</Button>
            </div>
          )}
          {error && (
            <div className="ac-question" role="alert" data-kind="error">
              <span>{error}</span>
            </div>
          )}
          {trial ? (
            <Review trial={trial} present={state.present} run={run} />
          ) : (
            <Chooser state={state} run={run} send={send} />
          )}
        </div>
      )}
    </div>
  );
}
