import { z } from "zod";
import { identifier, method, noParams, returns } from "./method.ts";
import type { Remedy } from "./remedies.ts";

const MINUTE = 60_000;
const YEAR = 366 * 24 * 60 * MINUTE;

export const jobSchedule = z.discriminatedUnion("kind", [
  /** Five fields, in the gateway's time zone unless one is named. */
  z.strictObject({ kind: z.literal("cron"), pattern: z.string().trim().max(200), timeZone: identifier.optional() }),
  z.strictObject({
    kind: z.literal("every"),
    everyMs: z.int().min(MINUTE, "A job runs once a minute at most.").max(YEAR, "A job runs once a year at least."),
  }),
  z.strictObject({ kind: z.literal("at"), at: z.int().min(0).max(8e15) }),
]);
export type Schedule = z.output<typeof jobSchedule>;

export const jobDraft = z.strictObject({
  name: z.string().trim().min(1, "A job needs a name.").max(120),
  message: z.string().trim().min(1, "A job needs a message.").max(100_000),
  schedule: jobSchedule,
  /** "isolated": each run starts with an empty context. "main": it runs in the agent's main session. */
  target: z.enum(["isolated", "main"]).default("isolated"),
  agentId: identifier.optional(),
});
export type JobDraft = z.output<typeof jobDraft>;

export interface TaskRun {
  id: number;
  startedAt: number;
  durationMs?: number;
  trigger: "schedule" | "manual" | "request";
  /** "silent": the agent had nothing to report. "interrupted": Tidemark ended without recording the outcome. */
  status: "running" | "ok" | "silent" | "skipped" | "stopped" | "failed" | "interrupted";
  /** The start of the reply, or why there was none. */
  detail?: string;
  /** What would cure a failure. */
  remedies?: Remedy[];
  key?: string;
  sessionId?: string;
}

/** What jobs, heartbeats and the webhook have in common. */
export interface TaskState {
  id: string;
  /** It came with a home that this user's Tidemark did not create, and stays off until `automation.allow`. */
  needsApproval: boolean;
  nextRunAt?: number;
  lastRun?: TaskRun;
}

export interface JobView extends JobDraft, TaskState {
  enabled: boolean;
  /** `cron.enabled` is false, so it runs only by hand. */
  schedulesOff: boolean;
  /** The zone in which a cron pattern is read: its own, or else the gateway's. */
  timeZone: string;
}

export type HeartbeatView = TaskState & { agentId: string; everyMs: number };
export type WebhookView = TaskState & { enabled: boolean; url?: string; problem?: string };

export interface AutomationStatus {
  /** Whether this gateway stays open and so runs the schedules. */
  resident: boolean;
  jobs: JobView[];
  heartbeats: HeartbeatView[];
  webhook: WebhookView;
  problems: string[];
}

const taskParams = z.strictObject({ id: identifier });

export const automationMethods = {
  "automation.status": method(() => noParams, returns<AutomationStatus>()),
  "automation.allow": method(() => taskParams, returns<void>()),
  /** Runs a job or a heartbeat now, paused or not, and answers when it has ended. */
  "automation.run": method(() => taskParams, returns<TaskRun>()),
  /** Newest first. A run's `key` is where its conversation is now, and is absent once that has been pruned. */
  "automation.runs": method(
    () => taskParams.extend({ limit: z.int().min(1).max(2000).default(20) }),
    returns<TaskRun[]>(),
  ),
  /** Adds a job, or with an `id` replaces what that job does. */
  "cron.save": method(() => jobDraft.extend({ id: identifier.optional() }), returns<JobView>()),
  "cron.enable": method(() => taskParams.extend({ enabled: z.boolean() }), returns<JobView>()),
  /** Its history goes with it. Its sessions stay. */
  "cron.remove": method(() => taskParams, returns<void>()),
  /** The next few times of a schedule. Rejects one that is malformed or never comes. */
  "cron.preview": method(() => z.strictObject({ schedule: jobSchedule }), returns<number[]>()),
};

export type AutomationEvent = { type: "automation.changed" };
