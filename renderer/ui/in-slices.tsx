import { type ReactNode, useDeferredValue } from "react";

/** Draws something large for the first time in slices, between which the page answers the user. */
export function InSlices({ children }: { children: ReactNode }): ReactNode {
  return useDeferredValue(true, false) && children;
}
