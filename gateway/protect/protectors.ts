import type { Core } from "../core.ts";
import type { Protector } from "./protector.ts";

/** A line for each program, in the order in which they are shown. */
export function listProtectors(_core: Core): Protector[] {
  return [];
}
