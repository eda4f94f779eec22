// How one panel of a workbench reaches another in the page. Each has a React root of its own.
import { type RefObject, useEffect, useEffectEvent } from "react";

type Signal = "import" | "matrix";
const workbenchOf = (element: Element | null) => element?.closest(".anticip-workbench");

export function signal(from: Element, name: Signal) {
  from.dispatchEvent(new Event(`anticip-${name}`, { bubbles: true }));
}

/** Hear of an event anywhere in the workbench around `own`, before JupyterLab does. */
export function useWorkbenchEvent<E extends Event>(
  own: RefObject<Element | null>,
  type: `anticip-${Signal}` | "dragover" | "dragleave" | "drop",
  handle: (event: E) => void,
) {
  // On the document, because a widget is drawn before it has a place in its workbench.
  const hear = useEffectEvent((event: Event) => {
    if (workbenchOf(own.current)?.contains(event.target as Node)) handle(event as E);
  });
  useEffect(() => {
    const listener = (event: Event) => hear(event);
    document.addEventListener(type, listener, true);
    return () => document.removeEventListener(type, listener, true);
  }, [type]);
}

/** Give the keys back to the matrix or the drawing, once what covered it has gone. */
export function focusCentre(own: Element | null) {
  const workbench = workbenchOf(own);
  requestAnimationFrame(() =>
    workbench?.querySelector<HTMLElement>(".ac-cells, .ac-stage")?.focus({ preventScroll: true }),
  );
}

export const takeFocus = (element: HTMLElement | null) => element?.focus({ preventScroll: true });
