import { useBridge } from "./bridge";

/** For a panel that has the command `assume_single_fault`. */
export function SingleFault({ isAssumed }: { isAssumed: boolean }) {
  const bridge = useBridge();
  return (
    <label
      className="ac-check"
      title="Exactly one root cause or fault is present, at the time of the last observation"
    >
      <input
        type="checkbox"
        checked={isAssumed}
        onChange={() => bridge.call("assume_single_fault", { assumed: !isAssumed })}
      />
      Assume a single fault
    </label>
  );
}
