// The panel that explains the beliefs; see why.py.
import { Tab } from "../frames";
import { Slow } from "../Slow";

export function Why() {
  return (
    <Tab title="Why">
      <Slow<number>>{(findings) => <small>{findings} findings</small>}</Slow>
    </Tab>
  );
}
