import type { Core, Feature } from "../core.ts";
import type { Compactor } from "./request.ts";

export type Compaction = Feature & Compactor;

export function createCompaction(_core: Core): Compaction {
  return {} as Compaction;
}
