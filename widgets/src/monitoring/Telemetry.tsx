// Where the telemetry comes from, and how its stamps and runs are read.
import { Square, Upload, X } from "lucide-react";
import { useRef } from "react";
import { useBridge } from "../bridge";
import { Button, Choice, count, Section, Tool } from "../controls";
import { Search } from "../Search";
import type { Source } from "./types";

type Props = { source: Source | null; sending: string; send: (file: File) => void };

/** What must be in view even while a formula is open. */
export function Urgent({ source }: { source: Source | null }) {
  const bridge = useBridge();
  if (!source) return null;
  const [option, choices] = source.question ?? ["", []];
  return (
    <>
      {source.isLive && (
        <div className="ac-live">
          <b>Live</b>
          <small className="ac-gap">{count(source.samples, "sample")}</small>
          {!source.isFollowing && <Button onClick={() => bridge.call("follow")}>Follow</Button>}
          <Tool icon={Square} label="Stop the live source" onClick={() => bridge.call("stop")}>
            Stop
          </Tool>
        </div>
      )}
      {source.problem && (
        <p role="alert">
          {source.problem}
          {choices.map((value) => (
            <Button key={String(value)} onClick={() => bridge.call("read_with", { option, value })}>
              {option}={String(value)}
            </Button>
          ))}
        </p>
      )}
    </>
  );
}

export function Telemetry({ source, sending, send }: Props) {
  const bridge = useBridge();
  const picker = useRef<HTMLInputElement>(null);
  const pick = () => picker.current?.click();
  const column = (option: "time" | "run", label: string, none: string) =>
    source && (
      <Choice
        label={label}
        value={source[option]}
        options={[
          ["", `${option}: ${none}`],
          ...[...new Set([...source.columns, source[option]])]
            .filter(Boolean)
            .map((name): [string, string] => [name, `${option}: ${name}`]),
        ]}
        choose={(value) => bridge.call("read_with", { option, value })}
      />
    );
  return (
    <Section
      title="Telemetry"
      aside={
        source && (
          <div className="ac-buttons">
            <small>{count(source.samples, "sample")}</small>
            <Tool icon={Upload} label="Replay another file" onClick={pick} />
            <Tool icon={X} label="Leave the replay" onClick={() => bridge.call("eject")} />
          </div>
        )
      }
    >
      <input
        ref={picker}
        hidden
        type="file"
        onChange={({ target }) => {
          if (target.files?.[0]) send(target.files[0]);
          target.value = ""; // so that the same file can be chosen again
        }}
      />
      {sending && <small role="status">{sending}</small>}
      {source ? (
        <>
          <span className="ac-source" title={source.title}>
            {source.title}
          </span>
          <div className="ac-columns">
            {column("time", "Column of time stamps", "auto")}
            {column("run", "Column of runs", "none")}
            <Search
              label="Plot a signal"
              names={source.columns.map((name) => [name, name])}
              choose={(name) => bridge.call("pin", { name })}
            />
          </div>
          {source.leavesOut && (
            <small>
              A replay leaves out the timeline's events and the single-fault assumption.
            </small>
          )}
        </>
      ) : (
        <button type="button" className="ac-tool ac-intake" onClick={pick}>
          <Upload size={15} aria-hidden /> Drop a log here, or choose one, to replay it
        </button>
      )}
    </Section>
  );
}
