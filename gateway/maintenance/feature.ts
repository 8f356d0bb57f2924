import type { Core, Feature } from "../core.ts";

export type Maintenance = Feature;

export function createMaintenance(_core: Core): Maintenance {
  return {};
}
