import { useRef } from "react";
import { Field } from "../controls";
import { useNewest } from "../newest";

export const short = (value: number, digits = 6) => Number(value.toPrecision(digits));

type Props = {
  label: string;
  value: number;
  set: (value: string | number, gesture?: number) => Promise<unknown>;
  /** The top of a linear slider from 0. Without it the slider is logarithmic, around the value. */
  most?: number;
  /** Where a logarithmic slider is centred while the value is 0. */
  usual?: number;
  title?: string;
};

/** A number with a slider. One drag is one undo, and the slider's range holds still during it. */
export function Dial({ label, value, set, most, usual = 1, title }: Props) {
  const state = useRef({ gesture: 0, decade: Number.NaN, most, isHeld: false }).current;
  const [held, slide] = useNewest((value: number) => set(value, state.gesture));
  const shown = held ?? value;
  if (!state.isHeld) {
    const log = Math.log10(shown > 0 ? shown : usual);
    if (!(Math.abs(log - state.decade) < 1.49)) state.decade = Math.round(log);
    state.most = most;
  }
  const position = state.most ? shown / state.most : (Math.log10(shown) - state.decade + 1.5) / 3;
  const valueAt = (at: number) =>
    short(state.most ? at * state.most : 10 ** (state.decade - 1.5 + 3 * at), 3);
  const begin = () => {
    state.gesture = Math.random();
  };
  return (
    <div className="ac-dial">
      <span title={title ?? label}>{label}</span>
      <input
        type="range"
        className="ac-editing"
        aria-label={`Slider for ${label}`}
        aria-valuetext={String(shown)}
        min={0}
        max={1}
        step={0.005}
        value={Math.max(position || 0, 0)}
        onFocus={begin}
        onPointerDown={() => {
          begin();
          state.isHeld = true;
        }}
        onPointerUp={() => {
          state.isHeld = false;
        }}
        onChange={(event) => slide(valueAt(Number(event.target.value)))}
      />
      <Field
        aria-label={label}
        inputMode="decimal"
        title={String(shown)}
        value={
          shown && shown < 0.01
            ? short(shown, 3).toExponential()
            : String(short(shown, shown < 100 ? 4 : 6))
        }
        commit={set}
        onFocus={(event) => event.target.select()}
      />
    </div>
  );
}
