import { ArrowUp, Heart, Plus, X } from "lucide-react";
import { useRef } from "react";
import { useLocked } from "../bridge";
import { Field, Section, Tool } from "../controls";
import type { Subject } from "../types";
import { raised, useUpdate } from "./update";

export function States({ node }: { node: Subject }) {
  const update = useUpdate([node.name]);
  const isLocked = useLocked();
  const list = useRef<HTMLDivElement>(null);
  const { states } = node;
  // Each edit builds on the one before it, whose answer may still be on its way.
  const hoped = useRef<string[] | null>(null);
  const change = async (edit: (states: string[]) => string[]) => {
    const next = edit(hoped.current ?? states);
    hoped.current = next;
    await update({ states: next });
    if (hoped.current === next) hoped.current = null;
  };
  const add = async () => {
    let number = states.length + 1;
    while (states.includes(`state ${number}`)) number++;
    await change((now) => [...now, `state ${number}`]);
    requestAnimationFrame(() =>
      [...(list.current?.querySelectorAll("input") ?? [])].at(-1)?.select(),
    );
  };
  return (
    <Section
      title="States"
      aside={<Tool icon={Plus} className="ac-editing" label="Add a state" onClick={add} />}
    >
      <div ref={list} className="ac-list">
        {states.map((state, index) => (
          <div key={index} className="ac-item">
            <Field
              aria-label={`State ${index + 1}`}
              value={state}
              commit={(text) => change((now) => now.with(index, text.trim()))}
            />
            <Tool
              icon={Heart}
              disabled={isLocked}
              label={`${state} is the healthy state`}
              aria-pressed={state === node.healthy}
              onClick={() => update({ healthy: (hoped.current ?? states)[index] })}
            />
            <Tool
              icon={ArrowUp}
              className="ac-editing"
              label={`Move ${state} up`}
              disabled={index === 0}
              onClick={() => change((now) => raised(now, index))}
            />
            <Tool
              icon={X}
              className="ac-editing"
              label={`Remove ${state}`}
              disabled={states.length === 1}
              onClick={() => change((now) => now.toSpliced(index, 1))}
            />
          </div>
        ))}
      </div>
    </Section>
  );
}
