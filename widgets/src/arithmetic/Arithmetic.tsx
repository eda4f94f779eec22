// The sheet that shows the arithmetic circuit; see arithmetic.py.
import { Cover } from "../frames";
import { Slow } from "../Slow";

export function Arithmetic() {
  return (
    <Cover title="Circuit">
      <Slow<number>>{(findings) => <small>{findings} findings</small>}</Slow>
    </Cover>
  );
}
