// How the selected node changes with time; see timing.py.
import { Upload } from "lucide-react";
import { type DragEvent, useRef, useState } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button, Choice, classes, Section, units } from "../controls";
import { spelt } from "../timeline/axis";
import type { Subject } from "../types";
import { upload } from "../upload";
import { Curve, type Lifetime } from "./Curve";
import { type Matrix, Moves } from "./Moves";

type Shown = { unit: string; lifetime?: Lifetime; moves?: Matrix };
type Life = { quantiles?: string[]; time?: number; problem?: string; isStale: boolean };
type Question = { text: string; choices: [keyword: string, value: string | number][] };
type Request = { ticket: string; kind: string; reading: object };

// A node with parents is offered all of them too, and is told where a lifetime goes.
const KINDS: [kind: string, text: string][] = [
  ["", "No dynamics"],
  ["Lifetime", "Lifetime"],
  ["MarkovChain", "Markov chain"],
  ["Intensities", "Rates"],
];
const FITS: [kind: string, family: string][] = [
  ["weibull", "Weibull"],
  ["exponential", "Exponential"],
  ["lognormal", "Lognormal"],
  ["kaplan_meier", "KaplanMeier"],
];

function RemainingLife({ unit }: { unit: string }) {
  const life = useTrait<Life | null>("life");
  if (!life) return null;
  const [low = "…", median = "…", high = "…"] = life.quantiles ?? [];
  return (
    <div
      role="status"
      aria-label="Remaining life"
      className={classes("ac-life", life.isStale && "ac-old")}
    >
      {life.problem ? (
        <small>{life.problem}</small>
      ) : (
        <>
          <span>
            Median life left <b>{median}</b> {median !== "never" && units(unit)}
          </span>
          <small>
            90% in {low} to {high}, if healthy at {life.time === undefined ? "…" : spelt(life.time)}
          </small>
        </>
      )}
    </div>
  );
}

function useFitting(name: string, family?: string) {
  const bridge = useBridge();
  const [request, setRequest] = useState<Request | null>(null);
  const [question, setQuestion] = useState<Question | null>(null);
  const [status, setStatus] = useState("");
  const fit = async (wanted: Request) => {
    setRequest(wanted);
    setStatus("Fitting…");
    const reply = await bridge.call<Question | null>("fit", { name, ...wanted });
    setQuestion(reply.ok ? reply.result : null);
    setStatus("");
  };
  const take = async (file?: File) => {
    if (!file) return;
    try {
      const ticket = await upload(bridge, file, (part) =>
        setStatus(`Sending, ${Math.round(100 * part)}%`),
      );
      const kind = FITS.find((each) => each[1] === family)?.[0] ?? "weibull";
      setStatus("");
      if (ticket) await fit({ ticket, kind, reading: {} });
    } catch {
      setStatus(`The browser cannot read ${file.name}. Choose it again.`);
    }
  };
  return { request, question, status, fit, take };
}

type FittingProps = { fitting: ReturnType<typeof useFitting>; life: Lifetime; unit: string };

function Fitting({ fitting, life, unit }: FittingProps) {
  const picker = useRef<HTMLInputElement>(null);
  const { request, status, fit, take } = fitting;
  return (
    <>
      <Button className="ac-drop ac-editing" onClick={() => picker.current?.click()}>
        <Upload size={12} /> {status || "Drop or choose a table of lives to fit"}
      </Button>
      <input
        ref={picker}
        hidden
        type="file"
        aria-label="Table of lives"
        onChange={({ target }) =>
          take(target.files?.[0]).then(() => Object.assign(target, { value: "" }))
        }
      />
      {request && (
        <div className="ac-buttons">
          {FITS.map(([kind, family]) => (
            <Button
              key={kind}
              title="Fit this curve to the table"
              aria-pressed={Boolean(life.fit) && family === life.family}
              onClick={() => fit({ ...request, kind })}
            >
              {family.replace("nM", "n-M")}
            </Button>
          ))}
        </div>
      )}
      {life.fit && (
        <small>
          {life.fit.text} The ages are taken as {units(unit)}, the model’s unit.
        </small>
      )}
    </>
  );
}

export function Timing({ node }: { node: Subject }) {
  const bridge = useBridge();
  const { name } = node;
  const { unit = "", lifetime, moves } = useTrait<Shown | null>("timing") ?? {};
  const fitting = useFitting(name, lifetime?.family);
  const { request, question } = fitting;
  const isRoot = node.parents.length === 0;
  const claim = (event: DragEvent) => {
    if (!isRoot || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") fitting.take(event.dataTransfer.files[0]);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a button inside chooses a file too
    <div className="ac-timing" onDragEnter={claim} onDragOver={claim} onDrop={claim}>
      <Section
        title="Over time"
        aside={
          <Choice
            label="Dynamics"
            value={node.dynamics}
            options={KINDS}
            choose={(kind) => bridge.call("attach", { name, kind })}
          />
        }
      >
        {lifetime && <Curve name={name} life={lifetime} unit={unit} />}
        {moves && <Moves node={node} moves={moves} unit={unit} />}
        <RemainingLife unit={unit} />
        {request && question && (
          <div className="ac-buttons ac-unfinished" role="status">
            <span>{question.text}</span>
            {question.choices.map(([keyword, choice]) => (
              <Button
                key={keyword + choice}
                onClick={() =>
                  fitting.fit({ ...request, reading: { ...request.reading, [keyword]: choice } })
                }
              >
                {keyword} = {choice}
              </Button>
            ))}
          </div>
        )}
        {lifetime && <Fitting fitting={fitting} life={lifetime} unit={unit} />}
      </Section>
    </div>
  );
}
