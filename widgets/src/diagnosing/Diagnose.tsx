// The panel that says what to test or repair next; see diagnosing.py.
import { Tab } from "../frames";
import { Slow } from "../Slow";

export function Diagnose() {
  return (
    <Tab title="Diagnose">
      <Slow<number>>{(findings) => <small>{findings} findings</small>}</Slow>
    </Tab>
  );
}
