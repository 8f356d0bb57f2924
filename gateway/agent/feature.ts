import type { Compaction } from "../compaction/feature.ts";
import type { Core, Feature } from "../core.ts";
import type { Lifecycle } from "../lifecycle/feature.ts";
import type { Search } from "../search/feature.ts";

export type Agent = Feature;

export function createAgent(
  _core: Core,
  _parts: { compaction: Compaction; lifecycle: Lifecycle; search: Search },
): Agent {
  return {};
}
