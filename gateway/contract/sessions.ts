import { z } from "zod";
import type { TokenSource } from "./context.ts";
import type { Unavailable } from "./home.ts";
import { identifier, method, returns, sessionParams } from "./method.ts";
import type { Cost } from "./usage.ts";

const SESSION_GROUPS = ["pinned", "recent", "automated", "archived"] as const;
export type SessionGroup = (typeof SESSION_GROUPS)[number];

export const SESSION_ORDERS = ["recency", "fullness", "cost"] as const;
export type SessionOrder = (typeof SESSION_ORDERS)[number];

export type SessionKind =
  | "main"
  | "direct"
  | "group"
  | "thread"
  | "fork"
  | "cron"
  | "hook"
  | "heartbeat"
  | "subagent"
  | "acp"
  | "probe"
  | "recovered"
  | "global";

export interface SessionSummary {
  key: string;
  /** The id of its source. */
  source: string;
  agentId: string;
  sessionId: string;
  title: string;
  label?: string;
  kind: SessionKind;
  group: SessionGroup;
  channel?: string;
  pinned: boolean;
  archived: boolean;
  updatedAt: number;
  /** As "provider/id". */
  model?: string;
  /** The context in use: the gauge's figure, or the store's until that is counted. Absent means unknown, never zero. */
  tokens?: number;
  tokensSource?: TokenSource;
  window?: number;
  /** Where the window is a guess, or unknown: a sentence that says so. */
  windowNote?: string;
  /** Since the last reset, without those that were undone. */
  compactionCount: number;
  parentKey?: string;
  /** Only in a list that is sorted by it. Absent if it has made no call. */
  cost?: Cost;
  /** The folder that it worked in. */
  project?: string;
  /** How many sub-agents `sessions.list` gives for its key as `parentKey`. */
  childCount?: number;
  /** For a session of another program: what cannot be done with it, in place of what the home says. */
  unavailable?: Unavailable;
  /** The shell command that goes on with it in its own program. */
  resumeCommand?: string;
  /** Its program has deleted it, and this is the copy that pinning it kept. */
  isCopy?: boolean;
}

export interface SessionPage {
  sessions: SessionSummary[];
  /** Sessions that match the filter, by group. */
  counts: Record<SessionGroup, number>;
  /** Where the session named by `locate` stands in its group. Absent if the filter leaves it out. */
  located?: { group: SessionGroup; position: number };
}

/** A row in the shape that OpenClaw's `sessions --json` prints, with our pin and archive state. */
export interface SessionRecord {
  key: string;
  source: string;
  agentId: string;
  kind: "direct" | "group" | "cron" | "spawn-child" | "global" | "unknown";
  updatedAt: number;
  ageMs: number;
  sessionId: string;
  sessionFile?: string;
  model: string | null;
  modelProvider: string | null;
  totalTokens: number | null;
  totalTokensFresh: boolean;
  /** Only with `recount`. */
  tokensSource?: TokenSource;
  contextTokens: number | null;
  acpRuntime: boolean;
  agentRuntime: { id: string; source: string };
  label?: string;
  compactionCount: number;
  pinned: boolean;
  pinnedAt?: number;
  archived: boolean;
  archivedAt?: number;
  sessionStartedAt?: number;
  lastInteractionAt?: number;
  /** Other fields of the row, where it has them: status, token counters, levels, overrides and lineage. */
  [stored: string]: unknown;
}

export interface SessionRecords {
  stores: { agentId: string; path: string }[];
  totalCount: number;
  sessions: SessionRecord[];
}

/** One of the transcripts that a key has had. */
export interface TimelineTranscript {
  transcriptId: string;
  sessionId: string;
  current: boolean;
  startedAt?: number;
  bytes: number;
  /** How it came to follow the one before it. */
  began: "start" | "reset" | "successor" | "fork" | "rewind" | "trim";
  /** For a reset, why: "new", "reset", "daily" or "idle", where that is known. */
  reason?: string;
}

export const sessionMethods = {
  /** Pinned first, then newest. With no group: all but the archived. */
  "sessions.list": method(
    () =>
      z.strictObject({
        group: z.enum(SESSION_GROUPS).optional(),
        filter: z.string().max(500).default(""),
        offset: z.int().min(0).default(0),
        limit: z.int().min(0).default(100),
        locate: identifier.optional(),
        /** Any other than recency puts the largest first, pinned or not. */
        sort: z.enum(SESSION_ORDERS).optional(),
        /** By default, all that are switched on. */
        source: identifier.optional(),
        project: z.string().max(4096).optional(),
        /** Other programs' sub-agents are listed only so, or when pinned or matched by a filter. */
        parentKey: identifier.optional(),
      }),
    returns<SessionPage>(),
  ),
  /** Pinned first, then newest, archived ones included. With no agent: all agents. */
  "sessions.records": method(
    () =>
      z.strictObject({
        agentId: identifier.optional(),
        /** A source's id, or "all". By default, the home's sessions alone. */
        source: identifier.optional(),
        activeMinutes: z.number().positive().optional(),
        limit: z.int().min(0).optional(),
        /** Gives the size, window and compactions that the list shows, in place of the stored ones. */
        recount: z.boolean().optional(),
        sort: z.enum(SESSION_ORDERS).optional(),
      }),
    returns<SessionRecords>(),
  ),
  "sessions.get": method(() => sessionParams, returns<SessionSummary>()),
  "sessions.patch": method(
    () =>
      sessionParams.extend({
        pinned: z.boolean().optional(),
        archived: z.boolean().optional(),
        label: z.string().trim().max(512).nullable().optional(),
      }),
    returns<SessionSummary>(),
  ),
  /** Oldest first. */
  "sessions.timeline": method(() => sessionParams, returns<TimelineTranscript[]>()),
  /** Copies a transcript on the gateway's host into the home. With no key, one is made from the file's name. */
  "sessions.import": method(
    () => z.strictObject({ file: z.string().min(1).max(4096), key: identifier.optional() }),
    returns<{ session: SessionSummary; entryCount: number; problems: string[] }>(),
  ),
};

export type SessionEvent =
  /** With no keys, any row may have changed. */
  { type: "sessions.changed"; keys?: string[] };
