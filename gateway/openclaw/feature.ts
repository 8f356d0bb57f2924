import type { Handlers } from "../contract/gateway.ts";
import type { Core, Feature } from "../core.ts";
import type { OpenClawOptions, OpenClawSources } from "./sources.ts";

export type OpenClaw = Feature;

export function createOpenClaw(
  _core: Core,
  _parts: { sources: OpenClawSources; own: Handlers; options: OpenClawOptions },
): OpenClaw {
  return {};
}
