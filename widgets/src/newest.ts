import { useRef, useState } from "react";

/**
 * For drags: `send` gets the newest value whenever the kernel has answered the last.
 * Returns the value to show meanwhile, or null once all is answered, and the function to call.
 */
export function useNewest<T>(send: (value: T) => Promise<unknown>) {
  const [held, setHeld] = useState<T | null>(null);
  const state = useRef({ newest: null as T | null, busy: false, send }).current;
  state.send = send;
  const push = async (value: T) => {
    setHeld(value);
    state.newest = value;
    if (state.busy) return;
    state.busy = true;
    for (let sent: T | null = null; sent !== state.newest; ) {
      sent = state.newest;
      await state.send(sent);
    }
    state.busy = false;
    setHeld(null);
  };
  return [held, push] as const;
}
