import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { useBridge } from "../bridge";
import { Button, Copy, Tool } from "../controls";
import type { Status } from "../types";
import { KEYS } from "./actions";

export type DialogName = "help" | "python" | "save" | "earlier" | null;
type Props = { close: () => void };
const SHOWN = 20_000; // letters of code; all of it is copied
const takeFocus = (element: HTMLElement | null) =>
  (element?.querySelector("input") ?? element)?.focus({ preventScroll: true });

function Help() {
  return (
    <>
      <div className="ac-keys">
        {KEYS.flatMap(([keys, meaning]) => [
          <b key={keys}>{keys}</b>,
          <span key={meaning}>{meaning}</span>,
        ])}
      </div>
      <small>
        ▲ ▼ changed from the prior, which is the thin line · ♡ healthy state · dashed: placeholder
        numbers · ◇ cause ◆ fault ● test ■ effect
      </small>
    </>
  );
}

function Python() {
  const bridge = useBridge();
  const [code, setCode] = useState("");
  useEffect(() => {
    bridge.call<string>("python").then((reply) => reply.ok && setCode(reply.result));
  }, [bridge]);
  return (
    <>
      <pre>{code.length > SHOWN ? `${code.slice(0, SHOWN)}…` : code}</pre>
      <Copy text={code} />
    </>
  );
}

function Save({ close }: Props) {
  const bridge = useBridge();
  const [path, setPath] = useState(`${bridge.get<Status>("status").suggestedFile}.anticip.json`);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        bridge.call("save_as", { path }).then((reply) => reply.ok && close());
      }}
    >
      <input
        aria-label="File name"
        required
        value={path}
        onChange={(e) => setPath(e.target.value)}
      />
      <Button type="submit">Save</Button>
      <small>
        Later edits are saved to a .anticip.json file. Another suffix, such as .bif or .xdsl,
        exports a copy.
      </small>
    </form>
  );
}

function Earlier({ close }: Props) {
  const bridge = useBridge();
  return (
    <>
      {bridge.get<Status>("status").earlier.map(([written, words], index) => (
        <div key={index} className="ac-earlier">
          <small>{written}</small>
          <span>{words}</span>
          <Button onClick={() => bridge.call("restore_findings", { index }).then(close)}>
            Restore
          </Button>
        </div>
      ))}
      <small>
        They take the place of the present findings, timeline and log. Undo brings those back.
      </small>
    </>
  );
}

const DIALOGS = {
  help: ["Mouse and keys", Help],
  python: ["This model in Python", Python],
  save: ["Save as", Save],
  earlier: ["Earlier findings", Earlier],
} as const;

export function Dialogs({ name, close }: Props & { name: DialogName }) {
  if (!name) return null;
  const [title, Body] = DIALOGS[name];
  return (
    <div
      key={name}
      ref={takeFocus}
      className="ac-dialog"
      role="dialog"
      aria-label={title}
      tabIndex={-1}
      onKeyDown={(event) => event.key === "Escape" && close()}
    >
      <header>
        {title} <Tool icon={X} label="Close" onClick={close} />
      </header>
      <Body close={close} />
    </div>
  );
}
