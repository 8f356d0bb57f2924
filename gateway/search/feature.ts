import type { Core, Feature } from "../core.ts";

export type Search = Feature;

export function createSearch(_core: Core): Search {
  return {};
}
