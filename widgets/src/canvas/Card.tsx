import { Handle, type NodeProps, Position } from "@xyflow/react";
import { Maximize2, Plus } from "lucide-react";
import { type CSSProperties, createContext, memo, use } from "react";
import { Belief } from "../Belief";
import { useBridge, useLocked, usePart, usePicked } from "../bridge";
import { classes, Field, isEnter, Tool } from "../controls";
import type { Card, Marks, Reading, Readings } from "../types";
import type { CardNode } from "./graph";

/** The name of the node that is being renamed, and how to change that. */
export const Renaming = createContext<[string | null, (name: string | null) => void]>([
  null,
  () => {},
]);

function takeFocus(input: HTMLInputElement | null) {
  input?.focus({ preventScroll: true });
  input?.select();
}

const Head = memo(({ card }: { card: Card }) => {
  const bridge = useBridge();
  const [renaming, setRenaming] = use(Renaming);
  const isLocked = useLocked();
  const open = () => bridge.call("collapse", { group: card.group, collapsed: false });
  const isGroup = card.members.length > 0;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: F2 and Enter do the same
    <div
      className="ac-head"
      title={[card.title, !isGroup && card.id !== card.title && card.id, card.notes]
        .filter(Boolean)
        .join("\n\n")}
      onDoubleClick={() => (isGroup ? open() : setRenaming(card.id))}
    >
      {isGroup ? (
        <Tool icon={Maximize2} label={`Open ${card.title}`} tabIndex={-1} onClick={open} />
      ) : (
        <i className="ac-role" title={card.role} />
      )}
      <span className="ac-title" style={{ "--ac-far": `${card.far_size}px` } as CSSProperties}>
        {card.lines.join("\n")}
      </span>
      {card.tag && <small>{card.tag}</small>}
      {renaming === card.id && !isLocked && (
        <Field
          className="ac-rename nodrag nopan"
          aria-label="Node name"
          ref={takeFocus}
          value={card.title}
          commit={(title) => bridge.call("rename", { name: card.id, title })}
          onBlur={() => setRenaming(null)}
          onKeyDown={(event) => {
            if (!isEnter(event) && event.key !== "Escape") return;
            event.stopPropagation();
            event.currentTarget.closest<HTMLElement>(".ac-stage")?.focus({ preventScroll: true });
          }}
        />
      )}
    </div>
  );
});

// A card follows its own reading, so a click draws only the cards whose bars have moved.
function Face({ card }: { card: Card }) {
  const bridge = useBridge();
  const reading = usePart("readings", (all: Readings) =>
    Object.hasOwn(all, card.id) ? (all[card.id] as Reading) : { bars: [] },
  );
  const look = usePicked("marks", (marks: Marks | null) =>
    marks && Object.hasOwn(marks.looks, card.id) ? marks.looks[card.id] : undefined,
  );
  const isGroup = card.members.length > 0;
  const hidden = card.states.length > card.rows && `${card.rows} of ${card.states.length} states`;
  const tags = [reading.conflict && "⚠ conflict", hidden, card.placeholder && "placeholder"];
  return (
    <div
      className={classes(
        "ac-card",
        card.placeholder && "ac-placeholder",
        reading.finding && "ac-observed",
        reading.finding === "monitored" && "ac-monitored",
        reading.conflict && "ac-conflict",
      )}
      data-role={card.role}
      data-look={look}
      data-name={isGroup ? card.title : card.id}
    >
      <span className="ac-tags">{tags.filter(Boolean).join(" · ")}</span>
      <Head card={card} />
      {reading.bars.map((bar) => (
        <Belief
          key={bar[0]}
          bar={bar}
          tabIndex={-1}
          healthy={bar[0] === card.states[card.healthy]}
          onClick={(event) => {
            if (event.shiftKey || event.ctrlKey || event.metaKey) return; // that is selecting
            event.stopPropagation();
            if (isGroup) bridge.call("select", { names: [bar[0]], reveal: true });
            else bridge.call("clamp", { name: card.id, state: bar[0], exclude: event.altKey });
          }}
        />
      ))}
    </div>
  );
}

export const CardView = memo(
  ({ data: { card } }: NodeProps<CardNode>) => (
    <>
      <Face card={card} />
      <Handle type="target" position={Position.Top} isConnectable={false} className="ac-inlet" />
      <Handle
        type="source"
        position={Position.Bottom}
        className={card.members.length ? "ac-inlet" : "ac-outlet"}
        isConnectableEnd={false}
        title="Drag to another node to add an arc"
      >
        <Plus size={12} strokeWidth={3} />
      </Handle>
    </>
  ),
  (before, now) => before.data === now.data,
);
