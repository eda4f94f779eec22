// The sheet that reports what the tests detect and isolate; see testability.py.
import { Cover } from "../frames";
import { Slow } from "../Slow";

export function Testability() {
  return (
    <Cover title="Testability">
      <Slow<number>>{(findings) => <small>{findings} findings</small>}</Slow>
    </Cover>
  );
}
