import type { PointerEvent as Press } from "react";

const SLACK = 4; // pixels that a click may wander

/** Follow a press until its release. `moved` is called only once it is a drag. */
export function follow(
  press: Press<Element>,
  moved: (event: PointerEvent) => void,
  released?: (event: PointerEvent, wasDrag: boolean) => void,
) {
  if (press.button !== 0) return;
  const stop = new AbortController();
  const options = { signal: stop.signal, capture: true };
  let isDrag = false;
  const move = (event: PointerEvent) => {
    isDrag ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLACK;
    if (isDrag) moved(event);
  };
  const release = (event: PointerEvent) => {
    stop.abort();
    released?.(event, isDrag);
  };
  window.addEventListener("pointermove", move, options);
  window.addEventListener("pointerup", release, options);
  window.addEventListener("pointercancel", () => stop.abort(), options);
}
