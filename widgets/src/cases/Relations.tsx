// The semantic network, as a list to edit.
import { Trash2 } from "lucide-react";
import { useId, useState } from "react";
import { useBridge, useLocked } from "../bridge";
import { Button, Field, Row, Section, Tool } from "../controls";
import { Draft } from "../Draft";
import type { RelationsPage } from "./types";

export function Relations({ page }: { page: RelationsPage }) {
  const bridge = useBridge();
  const isLocked = useLocked();
  return (
    <>
      <NewRelation page={page} />
      <Section title="Relations" aside={page.relations.length > 0 && <small>strength</small>}>
        {page.relations.map(({ key, ends, strength }) => {
          const [source, target] = ends.map(([text, isConcept]) => (
            <b key={text} className={isConcept ? "ac-concept" : undefined}>
              {text}
            </b>
          ));
          const said = ends.map(([text]) => text).join(` ${key[2]} `);
          return (
            <div key={JSON.stringify(key)} className="ac-item ac-relation">
              <span>
                {source} <small>{key[2]}</small> {target}
              </span>
              <Field
                aria-label={`Strength of ${said}`}
                readOnly={isLocked}
                value={strength}
                commit={(text) => bridge.call("set_strength", { key, text })}
              />
              <span className="ac-editing">
                <Tool
                  icon={Trash2}
                  label={`Remove ${said}`}
                  onClick={() => bridge.call("unrelate", { key })}
                />
              </span>
            </div>
          );
        })}
        <small>
          Relations let a case match by findings that are alike but not the same. A node stands for
          its being unhealthy, and any other name is a <b className="ac-concept">concept</b>.
        </small>
      </Section>
    </>
  );
}

function NewRelation({ page }: { page: RelationsPage }) {
  const bridge = useBridge();
  const id = useId();
  const [typed, setTyped] = useState({ source: "", kind: "implies", target: "", strength: "0.9" });
  const row = (key: keyof typeof typed, name: string, list?: string, placeholder?: string) => (
    <Row name={name}>
      <Draft
        aria-label={name}
        list={list && id + list}
        placeholder={placeholder}
        value={typed[key]}
        change={(text) => setTyped({ ...typed, [key]: text })}
      />
    </Row>
  );
  return (
    <form
      className="ac-editing"
      onSubmit={async (event) => {
        event.preventDefault();
        if ((await bridge.call("relate", typed)).ok)
          setTyped((now) => ({ ...now, source: "", target: "" }));
      }}
    >
      <Section title="New relation">
        {row("source", "From", "ends", "node, node=state or concept")}
        {row("kind", "Kind", "kinds")}
        {row("target", "To", "ends", "node, node=state or concept")}
        {row("strength", "Strength")}
        <Button type="submit" className="ac-primary" disabled={!(typed.source && typed.target)}>
          Relate
        </Button>
      </Section>
      {(["ends", "kinds"] as const).map((list) => (
        <datalist key={list} id={id + list}>
          {page[list].map((text) => (
            <option key={text} value={text} />
          ))}
        </datalist>
      ))}
    </form>
  );
}
