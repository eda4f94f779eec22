// The link to a Python `Panel`: JSON traits come down, and commands go up.
import type { AnyModel } from "@anywidget/types";
import { createContext, use, useCallback, useMemo, useSyncExternalStore } from "react";

export type Reply<T> = { id: string; ok: boolean; result: T };
const PATIENCE = 3000; // milliseconds without a reply, after which the user is told

export class Bridge {
  private parsed = new Map<string, { text: string; value: unknown }>();
  private waiting = new Map<string, (reply: Reply<never>) => void>();
  private prefix = Math.random().toString(36).slice(2); // one model can have several views
  private sent = 0;
  onStalled: (stalled: boolean) => void = () => {};

  constructor(readonly model: AnyModel) {
    model.on("msg:custom", this.receive);
  }

  close() {
    this.model.off("msg:custom", this.receive);
  }

  private receive = (reply: Reply<never>) => this.waiting.get(reply.id)?.(reply);

  get<T>(trait: string): T {
    const text = this.model.get(trait);
    let known = this.parsed.get(trait);
    if (!known || known.text !== text) {
      known = { text, value: JSON.parse(text) };
      this.parsed.set(trait, known);
    }
    return known.value as T;
  }

  subscribe(trait: string, listener: () => void) {
    this.model.on(`change:${trait}`, listener);
    return () => this.model.off(`change:${trait}`, listener);
  }

  /** Run a command. Python shows any error itself, so this never rejects. */
  call<T = null>(command: string, keywords: object = {}, buffers?: ArrayBuffer[]) {
    const id = `${this.prefix}${this.sent++}`;
    return new Promise<Reply<T>>((resolve) => {
      const timer = setTimeout(() => this.onStalled(true), PATIENCE);
      this.waiting.set(id, (reply) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        this.onStalled(false);
        resolve(reply);
      });
      try {
        this.model.send({ id, command, keywords }, undefined, buffers);
      } catch {
        this.onStalled(true); // the kernel is gone
      }
    });
  }
}

export const BridgeContext = createContext<Bridge | null>(null);

export function useBridge(): Bridge {
  const bridge = use(BridgeContext);
  if (!bridge) throw new Error("This component needs a BridgeContext.");
  return bridge;
}

/** Follow a part of a trait. The component renders again only when `pick` gives a new value. */
export function usePicked<T, U>(trait: string, pick: (value: T) => U): U {
  const bridge = useBridge();
  const subscribe = useCallback((fn: () => void) => bridge.subscribe(trait, fn), [bridge, trait]);
  return useSyncExternalStore(subscribe, () => pick(bridge.get<T>(trait)));
}

export function useTrait<T>(trait: string): T {
  return usePicked(trait, (value: T) => value);
}

/** Follow a part of a trait that is more than a plain value, comparing it as JSON. */
export function usePart<T, U>(trait: string, pick: (value: T) => U): U {
  const text = usePicked(trait, (value: T) => JSON.stringify(pick(value)));
  return useMemo(() => JSON.parse(text), [text]);
}

/** Whether the workbench refuses edits. The class `ac-editing` hides a control when it does. */
export const useLocked = () => useTrait<boolean | null>("locked") ?? false;
