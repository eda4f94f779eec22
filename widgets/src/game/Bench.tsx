// The tests and the parts, each with its price.
import { Check, Search, TriangleAlert, Wrench } from "lucide-react";
import { useState } from "react";
import { Button, units } from "../controls";
import { type Board, type Kind, money, type Part, type Test } from "./types";

export type Act = (kind: Kind, name: string) => void;
type Pointing = { linked: boolean; point: (on: boolean) => void; act: Act };

const FILTER_ABOVE = 24;
const STATUS = {
  cleared: [Check, "Nothing wrong"],
  faulty: [TriangleAlert, "Faulty"],
  repaired: [Wrench, "Repaired, to no avail"],
} as const;

const pointing = (point: (on: boolean) => void) => ({
  onMouseEnter: () => point(true),
  onMouseLeave: () => point(false),
  onFocus: () => point(true),
  onBlur: () => point(false),
});

function TestCard({ test, linked, point, act }: Pointing & { test: Test }) {
  const read = test.reading !== null;
  return (
    <button
      type="button"
      className="ac-game-piece ac-game-probe"
      data-name={test.name}
      data-linked={linked}
      aria-disabled={read}
      aria-label={read ? `${test.label}: ${test.reading}` : `Test ${test.label}`}
      onClick={() => read || act("test", test.name)}
      {...pointing(point)}
    >
      <b>{test.label}</b>
      {read ? (
        <span className="ac-game-reading" data-alarming={test.alarming}>
          {test.reading}
        </span>
      ) : (
        <span className="ac-game-tag">{money(test.cost)}</span>
      )}
    </button>
  );
}

function PartCard({ part, unit, linked, point, act }: Pointing & { part: Part; unit: string }) {
  const [Icon, status] = part.status ? STATUS[part.status] : [];
  const offer = (kind: "inspect" | "repair", Sign: typeof Search, verb: string) => (
    <Button aria-label={`${verb} ${part.label}`} onClick={() => act(kind, part.name)}>
      <Sign size={13} aria-hidden /> {verb}{" "}
      <span className="ac-game-price">{money(part[kind])}</span>
    </Button>
  );
  return (
    <div
      className="ac-game-piece ac-game-part"
      data-name={part.name}
      data-status={part.status}
      data-linked={linked}
      style={{ backgroundSize: `${100 * (part.odds?.[0] ?? 0)}% 4px` }}
      {...pointing(point)}
    >
      <header>
        <b>{part.label}</b>
        <small>
          {part.age !== null && `${money(part.age)} ${part.age === 1 ? unit : units(unit)} old`}
        </small>
        {part.odds && <span className="ac-game-odds">{part.odds[1]}</span>}
      </header>
      <div>
        {Icon ? (
          <span className="ac-game-verdict">
            <Icon size={13} aria-hidden /> {status}
          </span>
        ) : (
          offer("inspect", Search, "Inspect")
        )}
        {(!part.status || part.status === "faulty") && offer("repair", Wrench, "Repair")}
      </div>
    </div>
  );
}

export function Bench({ board: { tests, parts, unit }, act }: { board: Board; act: Act }) {
  const [test, setTest] = useState<Test | null>(null);
  const [part, setPart] = useState(-1);
  const [filter, setFilter] = useState("");
  const wanted = ({ label }: Test | Part) => label.toLowerCase().includes(filter.toLowerCase());
  return (
    <div className="ac-game-bench">
      {tests.length + parts.length > FILTER_ABOVE && (
        <input
          aria-label="Find a test or a part"
          placeholder="Find a test or a part"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      {tests.length > 0 && (
        <h4>
          Tests{" "}
          <small>
            Point at one to see which parts can affect it. Click to run it, at its price.
          </small>
        </h4>
      )}
      <div className="ac-game-pieces ac-game-probes">
        {tests.filter(wanted).map((each) => (
          <TestCard
            key={each.name}
            test={each}
            linked={each.sees.includes(part)}
            point={(on) => setTest(on ? each : null)}
            act={act}
          />
        ))}
      </div>
      <h4>
        Parts <small>Exactly one is faulty. A test can mislead; an inspection cannot.</small>
      </h4>
      <div className="ac-game-pieces">
        {parts.map(
          (each, index) =>
            wanted(each) && (
              <PartCard
                key={each.name}
                part={each}
                unit={unit}
                linked={!!test?.sees.includes(index)}
                point={(on) => setPart(on ? index : -1)}
                act={act}
              />
            ),
        )}
      </div>
    </div>
  );
}
