import { useBridge } from "../bridge";

/** A function that changes nodes with the keywords of Python's `Model.update`. */
export function useUpdate(names: string[]) {
  const bridge = useBridge();
  return (keywords: object) => bridge.call("update", { names, keywords });
}

/** The list with one item moved a place towards the front. */
export function raised<T>(items: T[], index: number): T[] {
  return items.toSpliced(index - 1, 2, ...items.slice(index - 1, index + 1).reverse());
}
