// Small controls that the panels share.
import type { LucideIcon } from "lucide-react";
import {
  type ComponentProps,
  createContext,
  type KeyboardEvent,
  type ReactNode,
  use,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from "react";
import type { Reply } from "./bridge";

export const count = (n: number, noun: string) =>
  `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** A model's time unit is free text, so only the usual ones get an s. */
export const units = (unit: string) =>
  /^(second|minute|hour|day|week|month|year|cycle|step)$/.test(unit) ? `${unit}s` : unit;

/** A number with commas between its thousands, for reading and not for editing. */
export const grouped = (value: number | string) =>
  String(value).replace(/^\d{4,}(?=\.|$)/, (whole) => Number(whole).toLocaleString("en"));

/** A figure in a few characters. */
export function short(value: number | null) {
  if (value === null) return "–";
  if (value && (value < 0.001 || value >= 1e5))
    return Number(value.toPrecision(2)).toExponential().replace("+", "");
  return grouped(value >= 100 ? Math.round(value) : Number(value.toPrecision(value < 1 ? 2 : 3)));
}

export const classes = (...names: unknown[]) => names.filter(Boolean).join(" ");

/** Enter, unless it only confirms a choice in an input method, as for Chinese. */
export const isEnter = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.nativeEvent.isComposing;

export const isSave = (event: { key: string; ctrlKey: boolean; metaKey: boolean }) =>
  (event.ctrlKey || event.metaKey) && event.key === "s";

/** Inside this, a `Field` or a `Choice` only shows its value. */
export const ReadOnly = createContext(false);

type ToolProps = ComponentProps<"button"> & { icon: LucideIcon; label: string; keys?: string };

export function Tool({ icon: Icon, label, keys, children, className, ...rest }: ToolProps) {
  const title = keys ? `${label} (${keys})` : label;
  return (
    <button
      type="button"
      className={classes("ac-tool", className)}
      aria-label={label}
      title={title}
      {...rest}
    >
      <Icon size={15} aria-hidden />
      {children}
    </button>
  );
}

export function Button({ className, ...rest }: ComponentProps<"button">) {
  return <button type="button" className={classes("ac-button", className)} {...rest} />;
}

type FieldProps = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  value: string;
  commit: (text: string) => Promise<unknown>;
  multiline?: boolean;
};

/**
 * Text that Python owns. What is typed is sent on Enter, on Ctrl+S, and on leaving the field or the
 * page. Escape takes back a line, but not notes, which may be long.
 */
export function Field({ value, commit, multiline, onKeyDown, onBlur, ...rest }: FieldProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const unsent = useRef<string | null>(null);
  const send = () => {
    const text = unsent.current;
    unsent.current = null;
    if (text !== null) commit(text).then(() => unsent.current === null && setTyped(null));
  };
  const flush = useEffectEvent(send);
  const isTyping = typed !== null;
  useEffect(() => {
    if (!isTyping) return;
    const leave = () => flush();
    window.addEventListener("beforeunload", leave);
    return () => {
      window.removeEventListener("beforeunload", leave);
      // A field that is taken away gets no blur. Half a name or number is better dropped.
      if (multiline) flush();
    };
  }, [isTyping, multiline]);
  const Tag = (multiline ? "textarea" : "input") as "input";
  return (
    <Tag
      spellCheck={false}
      autoComplete="off"
      readOnly={use(ReadOnly)}
      {...rest}
      value={typed ?? value}
      onChange={(event) => {
        unsent.current = event.target.value;
        setTyped(event.target.value);
      }}
      onPaste={(event) => {
        rest.onPaste?.(event);
        if (!event.defaultPrevented) return;
        unsent.current = null;
        setTyped(null);
      }}
      onBlur={(event) => {
        send();
        onBlur?.(event);
      }}
      onKeyDown={(event) => {
        // An input method's keys are its own: its Escape drops a syllable, not the whole text.
        if (event.nativeEvent.isComposing) return event.stopPropagation();
        if (event.key === "Escape" && !multiline) {
          unsent.current = null;
          setTyped(null);
        } else if (isSave(event) || (isEnter(event) && !multiline)) send();
        // While there is typing to undo, Ctrl+Z belongs to the field and not to the model.
        if (unsent.current !== null && (event.ctrlKey || event.metaKey)) event.stopPropagation();
        onKeyDown?.(event);
      }}
    />
  );
}

type ChoiceProps = {
  label: string;
  value: string;
  options: (string | [value: string, text: string])[];
  choose: (value: string) => void;
};

export function Choice({ label, value, options, choose }: ChoiceProps) {
  return (
    <select
      disabled={use(ReadOnly)}
      aria-label={label}
      value={value}
      onChange={(event) => choose(event.target.value)}
    >
      {options.map((option) => {
        const [key, text] = typeof option === "string" ? [option, option] : option;
        return (
          <option key={key} value={key}>
            {text}
          </option>
        );
      })}
    </select>
  );
}

export function Section(props: { title: string; aside?: ReactNode; children?: ReactNode }) {
  return (
    <section className="ac-section" aria-label={props.title}>
      <header>
        <span>{props.title}</span>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

export function Row({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div className="ac-row">
      <span>{name}</span>
      {children}
    </div>
  );
}

export async function copyText(text: string) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page served over plain HTTP has no clipboard API.
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { once: true });
    document.execCommand("copy");
  }
}

export function Copy({ text }: { text: string }) {
  const [copied, setCopied] = useState<string | null>(null);
  return (
    <Button disabled={!text} onClick={() => copyText(text).then(() => setCopied(text))}>
      {copied === text ? "Copied" : "Copy"}
    </Button>
  );
}

/** The command that a key press asks for, if it is undo or redo. */
export function historyKey(event: KeyboardEvent): "undo" | "redo" | null {
  const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
  if (key === "y" || (key === "z" && event.shiftKey)) return "redo";
  return key === "z" ? "undo" : null;
}

export function download(name: string, file: Blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** What `download` of exporting.py returns. The content is in base 64. */
export type Downloaded = [name: string, content: string, notes: string];

/** Download the file that a command made, if it did, and return the notes on it. */
export function saveReply({ ok, result }: Reply<Downloaded>) {
  if (!ok) return "";
  const [name, content, notes] = result;
  download(name, new Blob([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))]));
  return notes;
}
