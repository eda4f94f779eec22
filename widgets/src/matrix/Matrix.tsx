// A model as a D-matrix, in the place of the drawing.
import { ArrowDownWideNarrow, Network, Redo2, Undo2 } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button, count, historyKey, Tool } from "../controls";
import { focusCentre, takeFocus, useWorkbenchEvent } from "../signals";
import type { Named } from "../types";
import { Cells } from "./Cells";
import type { Grid, Line, Readings } from "./types";

type Asked = "fault" | "test" | "sheet";
const QUESTIONS = {
  fault: ["Name of the fault", "Add"],
  test: ["Name of the test", "Add"],
  sheet: ["File name", "Save"],
};

function linesOf(names: Named[], query: string): Line[] {
  const lines = names.map(([name, title], index) => ({ name, title, index }));
  const wanted = query.trim().toLowerCase();
  return lines.filter(({ name, title }) => `${name} ${title}`.toLowerCase().includes(wanted));
}

function Prompt(props: {
  asked: Asked;
  start: string;
  send: (text: string) => void;
  close: () => void;
}) {
  const [text, setText] = useState(props.start);
  const [label, verb] = QUESTIONS[props.asked];
  return (
    <form
      className="ac-prompt"
      onSubmit={(event) => {
        event.preventDefault();
        props.send(text);
      }}
      onKeyDown={(event) => {
        if (event.key !== "Escape") return;
        event.stopPropagation();
        props.close();
      }}
    >
      {label}
      <input
        ref={takeFocus}
        required
        aria-label={label}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Button type="submit" className="ac-primary">
        {verb}
      </Button>
      <Button onClick={props.close}>Cancel</Button>
    </form>
  );
}

function Board({ grid, leave }: { grid: Grid; leave: () => void }) {
  const bridge = useBridge();
  const readings = useTrait<Readings | null>("readings");
  const own = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState("");
  const [isRanked, setRanked] = useState(false);
  const [asked, setAsked] = useState<Asked | null>(null);
  const [at, setCursor] = useState({ row: 0, column: 0 });
  const cells = useMemo(
    () => new Map(grid.links.map(([row, column, text]) => [`${row} ${column}`, text])),
    [grid],
  );

  // A word that is only among the faults leaves all the tests, and the other way round.
  let [faults, tests] = [linesOf(grid.faults, query), linesOf(grid.tests, query)];
  if (!faults.length && tests.length) faults = linesOf(grid.faults, "");
  else if (!tests.length && faults.length) tests = linesOf(grid.tests, "");
  if (isRanked) {
    const ranks = new Map(readings?.bars.map(([name], rank) => [name, rank]));
    faults.sort((a, b) => (ranks.get(a.name) ?? ranks.size) - (ranks.get(b.name) ?? ranks.size));
  }
  const cursor = {
    row: Math.min(at.row, faults.length - 1),
    column: Math.min(at.column, tests.length - 1),
  };

  const reveal = useEffectEvent((times?: number) => {
    const place = (lines: Line[]) => lines.findIndex(({ name }) => name === readings?.revealed[1]);
    if (times && Math.max(place(faults), place(tests)) >= 0)
      setCursor({ row: place(faults), column: place(tests) });
  });
  const revealed = readings?.revealed[0];
  useEffect(() => reveal(revealed), [revealed]);

  const close = () => {
    setAsked(null);
    focusCentre(own.current);
  };
  const send = async (text: string) => {
    const path = /\.(xlsx|csv|tsv)$/i.test(text.trim()) ? text : `${text.trim()}.xlsx`;
    const reply = await (asked === "sheet"
      ? bridge.call("save_as", { path })
      : bridge.call("add", { role: asked, name: text }));
    if (!reply.ok) return;
    close();
    if (asked === "sheet") return;
    setQuery("");
    setRanked(false);
    setCursor(
      asked === "fault"
        ? { row: grid.faults.length, column: 0 }
        : { row: 0, column: grid.tests.length },
    );
  };
  const travel = (command: string) => {
    focusCentre(own.current); // a button that turns itself off would drop the focus
    bridge.call(command);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: keys come from the controls inside
    <div
      ref={own}
      className="ac-matrix"
      onKeyDown={(event) => {
        if ((event.target as Element).matches("input")) return;
        const history = historyKey(event);
        if (history) {
          event.preventDefault();
          travel(history);
        } else if (event.key === "m") leave();
      }}
    >
      <div className="ac-toolbar">
        <Tool icon={Network} label="Show the network" keys="M" onClick={leave}>
          <span>Network</span>
        </Tool>
        <hr />
        <Tool
          icon={Undo2}
          label="Undo"
          disabled={!readings?.canUndo}
          onClick={() => travel("undo")}
        />
        <Tool
          icon={Redo2}
          label="Redo"
          disabled={!readings?.canRedo}
          onClick={() => travel("redo")}
        />
        <Tool
          icon={ArrowDownWideNarrow}
          label="Likeliest faults first"
          aria-pressed={isRanked}
          onClick={() => setRanked(!isRanked)}
        />
        <div className="ac-search">
          <input
            aria-label="Filter"
            placeholder="Filter"
            title={`Filter ${count(grid.faults.length, "fault")}, ${count(grid.tests.length, "test")}`}
            value={query}
            onChange={(event) => setQuery(event.target.value)}
          />
        </div>
        <Button className="ac-editing" onClick={() => setAsked("fault")}>
          Add a fault
        </Button>
        <Button className="ac-editing" onClick={() => setAsked("test")}>
          Add a test
        </Button>
        <Button className="ac-editing" onClick={() => setAsked("sheet")}>
          Save as a sheet…
        </Button>
      </div>
      {asked && (
        <Prompt
          key={asked}
          asked={asked}
          start={asked === "sheet" ? `${grid.name} matrix.xlsx` : ""}
          send={send}
          close={close}
        />
      )}
      <Cells
        {...{ faults, tests, cursor, setCursor }}
        cellAt={(fault, test) => cells.get(`${fault.index} ${test.index}`) ?? ""}
      />
      {!(faults.length && tests.length) && (
        <div className="ac-empty">
          <b>
            {query ? "Nothing has that name" : `No ${grid.faults.length ? "tests" : "faults"} yet`}
          </b>
          {!query && "Add one, or give a node that role in the inspector."}
        </div>
      )}
    </div>
  );
}

export function Matrix() {
  const bridge = useBridge();
  const grid = useTrait<Grid | null>("grid");
  const own = useRef<HTMLDivElement>(null);
  const cover = (on: boolean) => bridge.call("cover", { on }).then(() => focusCentre(own.current));
  useWorkbenchEvent(own, "anticip-matrix", () => cover(true));
  return <div ref={own}>{grid && <Board grid={grid} leave={() => cover(false)} />}</div>;
}
