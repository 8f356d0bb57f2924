import type { Compaction } from "../compaction/feature.ts";
import type { Core, Feature } from "../core.ts";

export type Lifecycle = Feature;

export function createLifecycle(_core: Core, _parts: { compaction: Compaction }): Lifecycle {
  return {};
}
