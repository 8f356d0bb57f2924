import type { Agent } from "../agent/feature.ts";
import type { Core, Feature } from "../core.ts";
import type { Lifecycle } from "../lifecycle/feature.ts";

export type Automation = Feature;

export function createAutomation(_core: Core, _parts: { agent: Agent; lifecycle: Lifecycle }): Automation {
  return {};
}
