// What surrounds a panel: a tab beside the canvas, or a sheet that covers it.
import { Network } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { type Bridge, useBridge } from "./bridge";
import { classes, historyKey, Tool } from "./controls";
import { focusCentre } from "./signals";

type Props = { title?: string; tools?: ReactNode; className?: string; children: ReactNode };

function keys(bridge: Bridge, leave: (from: Element) => void) {
  return (event: KeyboardEvent) => {
    const history = historyKey(event);
    if (history) {
      event.preventDefault();
      bridge.call(history);
    } else if (event.key === "Escape") leave(event.currentTarget);
  };
}

/** At once, since the next key may be meant for it. */
function toCanvas(from: Element) {
  const centre = from.closest(".anticip-workbench")?.querySelector(".anticip-centre");
  // Only the one that is in view can take the focus.
  for (const each of centre?.querySelectorAll<HTMLElement>(".ac-stage, .ac-cells, .ac-cover") ?? [])
    each.focus({ preventScroll: true });
}

/** A scrolling column of `Section`s. `tools` go to the right of its title. */
export function Tab({ title, tools, className, children }: Props) {
  const bridge = useBridge();
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: keys come from the controls inside
    <div
      tabIndex={-1}
      className={classes("ac-sheet", className)}
      onKeyDown={keys(bridge, toCanvas)}
    >
      {title && (
        <div className="ac-heading ac-titled">
          <span>{title}</span>
          {tools}
        </div>
      )}
      {children}
    </div>
  );
}

/** A toolbar with the way back to the network and `tools`, over a scrolling body. */
export function Cover({ title, tools, className, children }: Props) {
  const bridge = useBridge();
  const own = useRef<HTMLElement>(null);
  const leave = () =>
    bridge.call("bring_up", { title: "Network" }).then(() => focusCentre(own.current));
  return (
    <section
      ref={own}
      className={classes("ac-cover", className)}
      aria-label={title}
      tabIndex={-1}
      onKeyDown={keys(bridge, () => document.activeElement?.matches("input") || leave())}
    >
      <div className="ac-toolbar">
        <Tool icon={Network} label="Show the network" onClick={leave}>
          <span>Network</span>
        </Tool>
        <hr />
        <b>{title}</b>
        {tools}
      </div>
      <div className="ac-cover-body">{children}</div>
    </section>
  );
}
