import { z } from "zod";
import { identifier, method, noParams, returns, transcriptParams } from "./method.ts";

/** The source of the open home's own sessions. */
export const HOME_SOURCE = "openclaw";

/** A program whose sessions are shown. */
export interface SourceView {
  id: string;
  name: string;
  /** The folder in which it keeps them. */
  path: string;
  /** Whether that folder exists. */
  found: boolean;
  enabled: boolean;
  /** The open home cannot be switched off. */
  canSwitchOff: boolean;
  sessionCount: number;
  /** While sessions are still being read for the list. `sessions.changed` follows each batch. */
  reading?: { done: number; total: number };
  /** The folders that its sessions worked in, the last used first. Sub-agents and archived sessions are not counted. */
  projects: { path: string; sessionCount: number }[];
  problem?: string;
}

export const sourceMethods = {
  /** The open home first. A home that was opened alone has no others. */
  "sources.list": method(() => noParams, returns<SourceView[]>()),
  /** A source that is off is not read at all. It holds for every home. */
  "sources.set": method(() => z.strictObject({ id: identifier, enabled: z.boolean() }), returns<SourceView[]>()),
  /** Copies a session of any source into Tidemark's own home. */
  "sources.continue": method(
    () => transcriptParams.extend({ newKey: identifier.optional() }),
    returns<{ home: string; key: string }>(),
  ),
};
