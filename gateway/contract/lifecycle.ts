import { z } from "zod";
import { identifier, method, returns, sessionParams, transcriptParams } from "./method.ts";
import type { SessionSummary } from "./sessions.ts";

/** Why one of our resets began a transcript. "continue" began it as a copy of an earlier one. */
export type ResetReason = "new" | "reset" | "daily" | "idle" | "continue";

export interface ResetPolicy {
  /** An hour of the gateway's local time. */
  atHour?: number;
  idleMinutes?: number;
}

export interface NextReset {
  /** The first message from this time on starts a new transcript. It may have passed. */
  at: number;
  reason: "daily" | "idle";
}

export interface SessionLineage {
  policy: ResetPolicy;
  next?: NextReset;
  /** The session that this one was forked from or started by, if it still exists. */
  parent?: SessionSummary;
  /** The newest of those that came from this one. */
  forks: SessionSummary[];
  forkCount: number;
}

export const lifecycleMethods = {
  /** Starts an empty session. With no key, it gets one of its own. */
  "sessions.create": method(
    () => z.strictObject({ key: identifier.optional(), agentId: identifier.optional() }),
    returns<SessionSummary>(),
  ),
  /** Gives the key an empty transcript, once its running turn has ended. The old one stays on its timeline. */
  "sessions.reset": method(() => sessionParams, returns<SessionSummary>()),
  /** Makes a copy of an earlier transcript the current one. The one that it replaces stays on the timeline. */
  "sessions.continue": method(() => sessionParams.extend({ transcriptId: identifier }), returns<SessionSummary>()),
  /** The nearest transcript before this one in which something was said. */
  "sessions.previous": method(
    () => sessionParams.extend({ transcriptId: identifier }),
    returns<{ transcriptId?: string }>(),
  ),
  /** Moves the conversation to any entry of its tree, with a summary of the branch that it leaves. */
  "sessions.branch": method(
    () => sessionParams.extend({ entryId: identifier }),
    returns<{ previousLeafId: string | null }>(),
  ),
  /** Copies a branch, by default the active one, to a new session. */
  "sessions.fork": method(() => transcriptParams.extend({ entryId: identifier.optional() }), returns<SessionSummary>()),
  "sessions.lineage": method(() => sessionParams, returns<SessionLineage>()),
};

export type LifecycleEvent = never;
