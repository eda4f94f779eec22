// The moves of a chain or of intensities, and the nodes on which rates depend.
import { X } from "lucide-react";
import { useState } from "react";
import { useBridge, useTrait } from "../bridge";
import { Choice, Field, Row, Tool } from "../controls";
import { Search } from "../Search";
import type { Named, Subject } from "../types";
import { Dial } from "./Dial";

export type Matrix = {
  matrix: number[][];
  step: number | null;
  drivers: [name: string, title: string, states: string[], given: string][];
};

export function Moves({ node, moves, unit }: { node: Subject; moves: Matrix; unit: string }) {
  const bridge = useBridge();
  const { name, states } = node;
  const { matrix, step, drivers } = moves;
  const names = useTrait<Named[]>("names");
  const [opened, setOpened] = useState<string[]>([]); // listed although they may be 0
  const all = matrix.flatMap((row, from) =>
    row.flatMap((value, to) =>
      from === to ? [] : { move: [from, to], value, label: `${states[from]} → ${states[to]}` },
    ),
  );
  const isListed = ({ value, label }: (typeof all)[number]) =>
    value > 0 || states.length === 2 || opened.includes(label);
  const open = (label: string) => setOpened((old) => (old.includes(label) ? old : [...old, label]));
  const unlisted = all.filter((each) => !isListed(each)).map(({ label }) => label);
  const drive = (driver: string) => bridge.call("drive", { name, driver });
  return (
    <>
      {step !== null && (
        <Row name="Step">
          <Field
            aria-label="Step"
            value={String(step)}
            commit={(text) => bridge.call("tune", { name, key: "step", text })}
          />
        </Row>
      )}
      {drivers.map(([driver, title, options, given]) => (
        <div key={driver} className="ac-item ac-given">
          <span title={title}>While {title} is</span>
          <Choice
            label={`State of ${title}`}
            value={given}
            options={options}
            choose={(state) => bridge.call("suppose", { driver, state })}
          />
          <Tool
            icon={X}
            className="ac-editing"
            label={`Stop depending on ${title}`}
            onClick={() => drive(driver)}
          />
        </div>
      ))}
      <small>
        {step === null
          ? `Rates per ${unit}. For a mean time of 500, type 1/500.`
          : "The chance of each move at a step. Otherwise it stays."}
      </small>
      <div className="ac-moves">
        {all.filter(isListed).map(({ move, value, label }) => (
          <Dial
            key={label}
            label={label}
            value={value}
            most={step === null ? undefined : 1}
            usual={Math.max(...matrix.flat()) || 0.01}
            set={(text, gesture) => {
              open(label);
              return bridge.call("set_move", { name, move, text, gesture });
            }}
          />
        ))}
      </div>
      {unlisted.length > 0 && (
        <Choice
          label="Add a move"
          value=""
          options={[["", "Add a move…"], ...unlisted]}
          choose={open}
        />
      )}
      {step === null && (
        <Search
          className="ac-editing"
          label="Let the rates depend on"
          names={names.filter(([each]) => each !== name && !drivers.some(([d]) => d === each))}
          choose={drive}
        />
      )}
    </>
  );
}
