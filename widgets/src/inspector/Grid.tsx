// One page of a node's numbers. Python reads what is typed or pasted, and holds unfinished rows.
import { Check, ChevronLeft, ChevronRight, Copy } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button, Choice, classes, copyText, count, Field, isEnter, Tool } from "../controls";
import { useNewest } from "../newest";
import { focusSoon } from "../signals";
import type { GridPage } from "../types";

type Enter = (text: string, gesture?: number) => Promise<unknown>;

/** One drag is one undo. */
function Slider({ label, value, enter }: { label: string; value: string; enter: Enter }) {
  const drag = useRef({ gesture: 0 }).current;
  const [held, slide] = useNewest((text: string) => enter(text, drag.gesture));
  return (
    <input
      type="range"
      className="ac-editing"
      aria-label={`Slider for ${label}`}
      tabIndex={-1}
      min={0}
      max={1}
      step={0.01}
      value={held ?? value}
      onPointerDown={() => {
        drag.gesture = Math.random();
      }}
      onChange={(event) => slide(event.target.value)}
    />
  );
}

function walk(event: KeyboardEvent<HTMLInputElement>, row: number, column: number) {
  const input = event.currentTarget;
  const isWhole = input.selectionStart === 0 && input.selectionEnd === input.value.length;
  const down = isEnter(event)
    ? event.shiftKey
      ? -1
      : 1
    : { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const right = isWhole ? { ArrowRight: 1, ArrowLeft: -1 }[event.key] : 0;
  if (!down && !right) return;
  event.preventDefault();
  const cell = `[data-cell="${row + (down ?? 0)},${column + (right ?? 0)}"]`;
  const next = input.closest("table")?.querySelector<HTMLInputElement>(cell) ?? input;
  next.focus();
  next.select();
}

export function Grid({ name, page }: { name: string; page: GridPage }) {
  const bridge = useBridge();
  const { heads, columns, choices, rows, start, size, total, drafts } = page;
  const [edited, setEdited] = useState(0);
  const [isCopied, setCopied] = useState(false);
  const own = useRef<HTMLDivElement>(null);
  const cursor = useTrait<[name: string, row: number, column: number] | null>("cursor");
  useEffect(() => {
    if (cursor?.[0] !== name) return;
    const cell = `[data-cell="${cursor[1]},${cursor[2]}"]`;
    focusSoon(() => own.current?.querySelector<HTMLElement>(cell));
  }, [cursor, name]);
  const call = (command: string, keywords = {}) => bridge.call(command, { name, ...keywords });
  const last = columns.length - 1;
  const spare = edited === last ? 0 : last; // the column that takes the rest
  const copy = async () => {
    const reply = await bridge.call<string>("copy_grid", { name });
    if (!reply.ok) return;
    await copyText(reply.result);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };

  const cell = (text: string, row: number, column: number, label: string) => {
    const enter: Enter = (text, gesture) => {
      setEdited(column);
      return call("enter", { row, column, text, gesture });
    };
    if (choices.length)
      return <Choice label={label} value={text} options={choices} choose={enter} />;
    return (
      <div className="ac-cell">
        {!page.sums && <Slider label={label} value={text} enter={enter} />}
        <Field
          aria-label={label}
          data-cell={`${row},${column}`}
          inputMode="decimal"
          style={page.sums ? { backgroundSize: `${Number(text) * 100}% 100%` } : undefined}
          value={text}
          commit={enter}
          onFocus={(event) => event.target.select()}
          onKeyDown={(event) => walk(event, row, column)}
          onPaste={(event) => {
            const pasted = event.clipboardData.getData("text/plain");
            if (!/[\s;]/.test(pasted)) return;
            event.preventDefault();
            enter(pasted);
          }}
        />
      </div>
    );
  };

  return (
    <>
      <div ref={own} className="ac-grid">
        <table>
          <thead>
            <tr>
              {[...heads, ...columns].map((head, index) => (
                <th key={index} title={head} className={classes(index >= heads.length && "ac-own")}>
                  {head}
                </th>
              ))}
              {drafts > 0 && <th>sum</th>}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ labels, cells, sum }, offset) => {
              const row = start + offset;
              return (
                <tr key={row} className={classes(sum && "ac-draft")}>
                  {labels.map((label, index) => (
                    <th key={index} title={label}>
                      {label}
                    </th>
                  ))}
                  {columns.map((state, column) => (
                    <td key={state}>
                      {cell(cells[column] ?? "", row, column, [...labels, state].join(", "))}
                    </td>
                  ))}
                  {drafts > 0 && <th>{sum}</th>}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {drafts > 0 && (
        <div className="ac-buttons ac-unfinished" role="status">
          <span>{count(drafts, "row")} must sum to 1 to take effect.</span>
          <Button onClick={() => call("normalise")}>Normalise</Button>
          <Button
            title={`Give the rest to ${columns[spare]}`}
            onClick={() => call("complement", { column: spare })}
          >
            Complement
          </Button>
          <Button onClick={() => call("revert")}>Revert</Button>
        </div>
      )}
      <div className="ac-item ac-pager">
        {total > size ? (
          <>
            <Tool
              icon={ChevronLeft}
              label="Earlier rows"
              disabled={start === 0}
              onClick={() => call("turn_to", { row: start - size })}
            />
            <Field
              aria-label="Go to row"
              readOnly={false}
              value={String(start + 1)}
              commit={(text) => call("turn_to", { row: (Number.parseInt(text, 10) || 1) - 1 })}
            />
            <small>of {count(total, "row")}</small>
            <Tool
              icon={ChevronRight}
              label="Later rows"
              disabled={start + size >= total}
              onClick={() => call("turn_to", { row: start + size })}
            />
          </>
        ) : (
          <small>
            {!choices.length && (
              <span className="ac-editing">Type 0.2, 20% or 1/5, or paste cells.</span>
            )}
          </small>
        )}
        <Tool icon={isCopied ? Check : Copy} label="Copy for a spreadsheet" onClick={copy} />
      </div>
    </>
  );
}
