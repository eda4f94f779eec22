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

/** Focus an element that may be some frames from coming into view, as widgets update one by one. */
export function focusSoon(find: () => HTMLElement | null | undefined, options?: FocusOptions) {
  let tries = 60;
  const attempt = () => {
    const element = find();
    element?.focus(options);
    if (element !== document.activeElement && tries--) requestAnimationFrame(attempt);
  };
  requestAnimationFrame(attempt);
}

/** Give the keys to what is in the centre, by default the matrix or else the drawing. */
export function focusCentre(own: Element | null, selector = ".ac-cells") {
  const workbench = workbenchOf(own);
  const find = (wanted: string) => workbench?.querySelector<HTMLElement>(wanted);
  focusSoon(() => find(selector) ?? (selector === ".ac-cells" ? find(".ac-stage") : null), {
    preventScroll: true,
  });
}

export const takeFocus = (element: HTMLElement | null) => element?.focus({ preventScroll: true });
