// The Monitors panel: the telemetry and the list of formulas, or one formula in its editor.
import { Plus } from "lucide-react";
import { type DragEvent, useEffect, useRef, useState } from "react";
import { useBridge, usePicked, useTrait } from "../bridge";
import { classes, historyKey, Section, Tool } from "../controls";
import { upload } from "../upload";
import { Editor } from "./Editor";
import { Telemetry, Urgent } from "./Telemetry";
import type { Formula, State, Verdicts } from "./types";
import { Verdict } from "./Why";

function Entry({ formula, isEdited }: { formula: Formula; isEdited: boolean }) {
  const bridge = useBridge();
  const { name, label, text, words, error } = formula;
  const said = usePicked("verdicts", (all: Verdicts) => Object.hasOwn(all, name) && all[name]);
  return (
    <button
      type="button"
      className={classes("ac-formula", error && "ac-wrong")}
      aria-label={label}
      title={error || words}
      onClick={() => bridge.call("choose", { name })}
    >
      <span>
        {error && "⚠ "}
        {label} {isEdited && <small>not applied</small>}
      </span>
      <code>{text}</code>
      <Verdict said={said || undefined} />
    </button>
  );
}

export function Monitors() {
  const bridge = useBridge();
  const formulas = useTrait<Formula[]>("formulas");
  const { chosen, source, problem } = useTrait<State>("state");
  const own = useRef<HTMLDivElement>(null);
  const [isAdding, setAdding] = useState(false);
  const [drafts, setDrafts] = useState(() => new Map<string, string>(bridge.model.get("drafts")));
  const [sending, setSending] = useState("");
  const [isOver, setOver] = useState(false);
  const open = formulas.find(({ name }) => name === chosen);
  const key = open?.name ?? "";
  const page = open ? `=${key}` : String(isAdding);

  // The button that turned the page has gone, and would drop the focus out of the workbench.
  const hadFocus = useRef(false);
  useEffect(() => {
    if (page && own.current) own.current.scrollTop = 0;
    if (hadFocus.current && document.activeElement === document.body)
      own.current
        ?.querySelector<HTMLElement>("textarea, .ac-formula")
        ?.focus({ preventScroll: true });
  }, [page]);

  const setDraft = (text: string | undefined) => {
    const next = new Map<string, string>(bridge.model.get("drafts"));
    if (text === undefined || text === open?.text) next.delete(key);
    else next.set(key, text);
    setDrafts(next);
    bridge.model.set("drafts", [...next]);
    bridge.model.save_changes();
  };
  const send = async (file: File) => {
    try {
      const ticket = await upload(bridge, file, (share) =>
        setSending(`Reading ${file.name}… ${Math.round(100 * share)}%`),
      );
      if (ticket) await bridge.call("open_upload", { ticket });
      setSending("");
    } catch {
      setSending(`The browser cannot read ${file.name}. Choose it again.`);
    }
  };
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    setOver(event.type === "dragover");
    const [file] = event.dataTransfer.files;
    if (event.type === "drop" && file) send(file);
  };
  const names = new Set(formulas.map(({ name }) => name));
  let number = 1;
  while (names.has(`monitor_${number}`)) number++;
  const entries = (isBinding: boolean) =>
    formulas
      .filter((each) => each.isBinding === isBinding)
      .map((each) => (
        <Entry
          key={each.name}
          formula={each}
          isEdited={(drafts.get(each.name) ?? each.text) !== each.text}
        />
      ));

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: keys come from the controls inside
    <div
      ref={own}
      className={classes("ac-monitors", isOver && "ac-over")}
      onFocus={() => (hadFocus.current = true)}
      onBlur={({ relatedTarget }) => {
        if (relatedTarget) hadFocus.current = false;
      }}
      onDragOver={onDrag}
      onDragLeave={onDrag}
      onDrop={onDrag}
      onKeyDown={(event) => {
        const history = historyKey(event);
        if (!history) return;
        event.preventDefault();
        bridge.call(history);
      }}
    >
      <Urgent source={source} />
      {problem && <p role="alert">{problem}</p>}
      {open || isAdding ? (
        <Editor
          key={key}
          formula={open}
          freeName={`monitor_${number}`}
          draft={drafts.get(key)}
          setDraft={setDraft}
          added={() => setAdding(false)}
          leave={() => {
            setAdding(false);
            bridge.call("choose", { name: "" });
          }}
        />
      ) : (
        <>
          <div className="ac-heading">Monitors</div>
          <Telemetry source={source} sending={sending} send={send} />
          <Section
            title="Formulas"
            aside={
              <Tool
                icon={Plus}
                className="ac-editing"
                label="Add a monitor"
                onClick={() => setAdding(true)}
              />
            }
          >
            <div>{entries(false)}</div>
            {!formulas.length && (
              <small>
                A monitor is a formula on signals or beliefs, such as persists(T &gt; 80, 60s). Bind
                it to a state, and its verdict is evidence.
              </small>
            )}
          </Section>
          {formulas.some((each) => each.isBinding) && (
            <Section title="Bindings">
              <div>{entries(true)}</div>
            </Section>
          )}
        </>
      )}
    </div>
  );
}
