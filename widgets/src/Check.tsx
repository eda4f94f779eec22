// What would keep the model from doing its job; see checking.py.
import { CircleCheck, Check as Tick } from "lucide-react";
import { useState } from "react";
import { useBridge } from "./bridge";
import { Button, Section, Tool } from "./controls";
import { Tab } from "./frames";
import { Slow } from "./Slow";

const KINDS = {
  placeholder: ["Placeholder numbers", "Click a node to give it real ones, or accept these."],
  unreachable: ["Unreachable states", ""],
  signal: ["Signals", ""],
  unbound: ["Unbound tests", "No monitor feeds these, so a replay never observes them."],
  undetected: [
    "Undetected faults",
    "No test sees these. Add one, or give an effect the role test.",
  ],
  unused: ["Unbound monitors", "These feed no node, so their verdicts are only reported."],
  skipped: ["Not checked", ""],
} as const;
const AT_FIRST = 5;

type Row = { node: string | null; title: string; text: string };
type Kind = { kind: keyof typeof KINDS; total: number; rows: Row[] };

function Problems({ kind, total, rows }: Kind) {
  const bridge = useBridge();
  const [most, setMost] = useState(AT_FIRST);
  const [heading, about] = KINDS[kind];
  const shown = rows.slice(0, most);
  const go = (name: string | null) =>
    name ? bridge.call("edit", { name }) : bridge.call("bring_up", { title: "Monitors" });
  return (
    <Section title={heading} aside={<small>{total.toLocaleString("en")}</small>}>
      {about && <small>{about}</small>}
      {shown.map(({ node, title, text }) => (
        <div key={`${node} ${title} ${text}`}>
          <div className="ac-item">
            {(node || kind === "unused") && (
              <Button className="ac-link" title={node ?? title} onClick={() => go(node)}>
                {title}
              </Button>
            )}
            {kind === "placeholder" && (
              <Tool
                icon={Tick}
                label={`Accept the numbers of ${title}`}
                onClick={() => bridge.call("accept", { name: node })}
              />
            )}
          </div>
          {text && <small>{text}</small>}
        </div>
      ))}
      {total > shown.length && (
        <small>
          {rows.length > most ? (
            <Button className="ac-link" onClick={() => setMost(rows.length)}>
              {(total - most).toLocaleString("en")} more
            </Button>
          ) : (
            "ac.check(model).to_pandas() lists the rest."
          )}
        </small>
      )}
    </Section>
  );
}

export function Check() {
  return (
    <Tab title="Check" className="ac-checks">
      <Slow<Kind[]>>
        {(kinds) =>
          kinds.length ? (
            kinds.map((each) => <Problems key={each.kind} {...each} />)
          ) : (
            <div className="ac-suggestion" role="status" data-solved>
              <p>
                <CircleCheck size={14} aria-hidden /> No problems.
              </p>
              <small>
                There are no placeholder numbers, unreachable states, unbound tests or undetected
                faults.
              </small>
            </div>
          )
        }
      </Slow>
    </Tab>
  );
}
