// One monitor or binding, or with no `formula` a new monitor.
import { ChevronLeft, Trash2, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useBridge, useLocked, usePicked, useTrait } from "../bridge";
import { Button, Choice, Field, isEnter, Section, Tool } from "../controls";
import { Search } from "../Search";
import { Code, typeOver } from "./Code";
import type { Check, Formula, Language, Verdicts } from "./types";
import { Verdict, Why } from "./Why";

const PAUSE = 150; // milliseconds of no typing, after which the text is checked

const selectAll = (input: HTMLInputElement | null) => input?.select();

function useCheck(name: string, draft: string | undefined) {
  const bridge = useBridge();
  const [found, setFound] = useState<(Check & { text: string }) | null>(null);
  useEffect(() => {
    if (!draft?.trim()) return setFound(null);
    let isWanted = true;
    const timer = setTimeout(async () => {
      const { ok, result } = await bridge.call<Check>("check", { name, text: draft });
      if (ok && isWanted) setFound({ ...result, text: draft });
    }, PAUSE);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [bridge, name, draft]);
  return found;
}

type Props = {
  formula?: Formula;
  freeName: string;
  draft: string | undefined;
  setDraft: (text: string | undefined) => void;
  leave: () => void;
  added: () => void;
};

export function Editor({ formula, freeName, draft, setDraft, leave, added }: Props) {
  const bridge = useBridge();
  const { completions, templates, states } = useTrait<Language>("language");
  const [newName, setNewName] = useState(freeName);
  const name = formula?.name ?? newName;
  const said = usePicked("verdicts", (all: Verdicts) => formula && all[name]);
  const isLocked = useLocked();
  const box = useRef<HTMLTextAreaElement>(null);
  const text = draft ?? formula?.text ?? "";
  const isDirty = text !== (formula?.text ?? "");
  const typed = useCheck(name, isDirty ? text : undefined);
  const check = isDirty ? typed : formula;
  const apply = async () => {
    if (!isDirty || (await bridge.call<Check>("check", { name, text })).result?.error) return;
    if (!(await bridge.call(formula ? "write" : "add", { name, text })).ok) return;
    if (box.current?.value === text || !formula) setDraft(undefined);
    if (!formula) added();
  };
  const insert = (index: string) => {
    const [area, template] = [box.current, templates[Number(index)]?.[1]];
    if (!area || !template) return;
    // What is written becomes the pattern's condition, so that nothing is lost.
    const condition = /x > 80|20 < x < 26/;
    const isBare = template.replace(condition, "") === "";
    const own = text.trim();
    const joined = isBare ? `${own} && ${template}` : template.replace(condition, () => own);
    const made = own ? joined : template;
    typeOver(area, 0, text.length, made);
    const example = made.search(/\b(x|mode|command)\b/);
    const length = /\w+/.exec(made.slice(example))?.[0].length ?? 0;
    if (example >= 0) area.setSelectionRange(example, example + length);
  };

  return (
    <>
      <div className="ac-heading">
        <Tool icon={ChevronLeft} label="All monitors" onClick={leave} />
        {!formula ? (
          <input
            aria-label="Monitor's name"
            ref={selectAll}
            value={newName}
            onChange={(event) => setNewName(event.target.value)}
            onKeyDown={(event) => {
              if (!isEnter(event)) return;
              event.preventDefault();
              box.current?.focus();
            }}
          />
        ) : formula.isBinding ? (
          <span className="ac-gap">{formula.label}</span>
        ) : (
          <Field
            aria-label="Monitor's name"
            value={name}
            readOnly={isLocked}
            commit={(to) => bridge.call("rename", { name, to })}
          />
        )}
        <Verdict said={said} />
        {formula && (
          <Tool
            icon={Trash2}
            className="ac-editing"
            label={`Remove ${formula.label}`}
            onClick={async () => (await bridge.call("remove", { name })).ok && leave()}
          />
        )}
      </div>
      <div className="ac-writing">
        <Code
          box={box}
          text={text}
          span={(!isDirty || typed?.text === text ? check?.span : null) ?? null}
          isDirty={isDirty}
          completions={completions.filter(
            ([label, , kind]) => kind !== "formula" || label !== name,
          )}
          change={setDraft}
          apply={apply}
          revert={() => setDraft(undefined)}
        />
        {check?.error ? (
          <p role="alert">{check.error}</p>
        ) : (
          <p className="ac-words">
            {check?.words ?? "Ctrl+Space lists the signals and functions."}
          </p>
        )}
        <div className="ac-buttons ac-editing">
          <Choice
            label="Pattern"
            value=""
            options={[
              ["", "Use a pattern…"],
              ...templates.map(([pattern, , purpose], index): [string, string] => [
                String(index),
                `${pattern}: ${purpose}`,
              ]),
            ]}
            choose={(index) => index && insert(index)}
          />
          {(isDirty || !formula) && (
            <Button className="ac-primary" title="Enter" disabled={!isDirty} onClick={apply}>
              {formula ? "Apply" : "Add"}
            </Button>
          )}
        </div>
      </div>
      {formula && <Why />}
      {formula && !formula.isBinding && (
        <Section title="When true, observe">
          {formula.feeds.map(([key, label]) => (
            <div key={key} className="ac-item">
              <span className="ac-gap">{label}</span>
              <Tool
                icon={X}
                className="ac-editing"
                label={`Unbind ${label}`}
                onClick={() => bridge.call("remove", { name: key })}
              />
            </div>
          ))}
          <Search
            className="ac-editing"
            label="Bind to a state"
            names={states}
            choose={(to) => bridge.call("bind", { name, to })}
          />
        </Section>
      )}
    </>
  );
}
