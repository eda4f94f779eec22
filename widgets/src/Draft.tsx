import type { ComponentProps } from "react";
import { historyKey } from "./controls";

type Props = ComponentProps<"input"> & { change: (text: string) => void };

/** A line of a form that is not sent yet, so Ctrl+Z belongs to it and not to the model. */
export function Draft({ change, ...rest }: Props) {
  return (
    <input
      autoComplete="off"
      {...rest}
      onChange={(event) => change(event.target.value)}
      onKeyDown={(event) => rest.value && historyKey(event) && event.stopPropagation()}
    />
  );
}
