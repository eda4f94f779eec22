// The panel of past cases; see cases.py.
import { Tab } from "../frames";
import { Slow } from "../Slow";

export function Cases() {
  return (
    <Tab title="Cases">
      <Slow<number>>{(findings) => <small>{findings} findings</small>}</Slow>
    </Tab>
  );
}
