import type { GatewayOptions } from "../core.ts";
import type { Events } from "../home/events.ts";
import type { FileSources } from "../sessions/file-sources.ts";
import type { SessionSources } from "../sessions/sources.ts";

export type OpenClawOptions = object;
export type OpenClawSources = SessionSources;

export function openClawSources(parts: {
  home: string;
  files: FileSources;
  events: Events;
  options: GatewayOptions & OpenClawOptions;
}): OpenClawSources {
  return parts.files;
}
