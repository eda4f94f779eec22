// The box in which a formula is typed, with completion and with its error underlined.

import { type KeyboardEvent, type RefObject, useId, useState } from "react";
import { useLocked } from "../bridge";
import { isEnter } from "../controls";
import { Menu } from "../Search";
import type { Check, Completion } from "./types";

const MOST = 30;
// What is being typed: a probability, a name in backticks, or a word.
const STEM = /(?:\bP\([^()]*|`[^`]*|[\p{L}_][\p{L}\p{N}_]*)$/u;
const fold = (text: string) => text.toLowerCase().replace(/[`\s]/g, "");

function stemOf(before: string) {
  const stem = STEM.exec(before)?.[0] ?? "";
  const isClosing = stem.startsWith("`") && before.split("`").length % 2 === 1;
  return isClosing ? "" : stem;
}

function matching(all: Completion[], stem: string) {
  const asksState = stem.startsWith("P(");
  const wanted = fold(asksState ? stem.slice(2) : stem);
  return all
    .filter(([, , kind]) => !asksState || kind === "probability")
    .map((each) => ({ each, at: fold(each[0].split(/(?<!^P)\(/)[0] ?? "").indexOf(wanted) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => Number(a.at > 0) - Number(b.at > 0))
    .slice(0, MOST)
    .map(({ each }) => each);
}

/** Type over a range as the user would, so that the box's own undo still works. */
export function typeOver(box: HTMLTextAreaElement, start: number, end: number, text: string) {
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, end);
  document.execCommand("insertText", false, text);
}

type Props = {
  box: RefObject<HTMLTextAreaElement | null>;
  text: string;
  span: Check["span"];
  isDirty: boolean;
  completions: Completion[];
  change: (text: string) => void;
  apply: () => void;
  revert: () => void;
};

export function Code({ box, text, span, isDirty, completions, change, apply, revert }: Props) {
  const [stem, setStem] = useState<string | null>(null);
  const [active, setActive] = useState(0);
  const id = useId();
  const found = stem === null ? [] : matching(completions, stem);
  const offer = (always: boolean) => {
    const { value, selectionStart } = box.current as HTMLTextAreaElement;
    const typed = stemOf(value.slice(0, selectionStart));
    const isUnit = /\d$/.test(value.slice(0, selectionStart - typed.length));
    const isWhole = completions.some(([, insert]) => insert === typed);
    setStem(always || (typed && !isUnit && !isWhole) ? typed : null);
    setActive(0);
  };
  const pick = ([, insert]: Completion) => {
    const area = box.current as HTMLTextAreaElement;
    typeOver(area, area.selectionStart - (stem?.length ?? 0), area.selectionEnd, insert);
    setStem(null);
  };
  const onKey = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const choice = found[active];
    // While there is typing to undo, Ctrl+Z belongs to the box and not to the model.
    if (isDirty && (event.ctrlKey || event.metaKey)) event.stopPropagation();
    if (event.key === " " && event.ctrlKey) offer(true);
    else if (choice && step) {
      const next = (active + step + found.length) % found.length;
      setActive(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (choice && (isEnter(event) || event.key === "Tab")) pick(choice);
    else if (event.key === "Escape") choice ? setStem(null) : revert();
    else if (isEnter(event) && !event.shiftKey) apply();
    else return void (/^(Arrow|Home|End)/.test(event.key) && setStem(null));
    event.preventDefault();
  };
  const [start, end] = span ?? [text.length, text.length];
  return (
    <div className="ac-script">
      <pre aria-hidden>
        {text.slice(0, start)}
        {span && <mark>{text.slice(start, end) || (start >= text.length ? " " : "")}</mark>}
        {`${text.slice(end)} `}
      </pre>
      <textarea
        ref={box}
        readOnly={useLocked()}
        role="combobox"
        aria-label="Formula"
        aria-invalid={!!span}
        aria-expanded={found.length > 0}
        aria-controls={id}
        aria-activedescendant={found.length ? `${id}-${active}` : undefined}
        placeholder="persists(T > 80, 60s)"
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={(event) => {
          change(event.target.value);
          offer(false);
        }}
        onClick={() => setStem(null)}
        onBlur={() => setStem(null)}
        onKeyDown={onKey}
      />
      {found.length > 0 && (
        <Menu
          id={id}
          items={found}
          active={active}
          pick={pick}
          show={([label, , kind, detail]) => (
            <>
              <code>{label}</code> <small>{detail || kind.replace("formula", "monitor")}</small>
            </>
          )}
        />
      )}
    </div>
  );
}
