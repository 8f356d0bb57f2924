import { agentSettings, defaultAgentId } from "../../config/agents.ts";
import type { Schedule } from "../../contract/automation.ts";
import type { TurnOutcome } from "../../contract/chat.ts";
import { SILENT_TOKEN } from "../../conversation/message.ts";
import type { Core } from "../../core.ts";
import type { Agent } from "../agent/feature.ts";
import type { Lifecycle } from "../lifecycle/feature.ts";
import type { Approvals } from "./approvals.ts";
import { startFreshRun } from "./job-session.ts";
import type { CronJob } from "./jobs.ts";

const SHORTEST_HEARTBEAT_MS = 60_000;
const HEARTBEAT_PROMPT = `Do what HEARTBEAT.md in the workspace lists, if there is such a file. Take up nothing else from earlier in the conversation. If nothing needs the user's attention, reply ${SILENT_TOKEN}.`;

export type AutomationCore = Pick<
  Core,
  | "home"
  | "folders"
  | "now"
  | "resident"
  | "closing"
  | "config"
  | "log"
  | "events"
  | "sessions"
  | "trust"
  | "ownership"
  | "writer"
  | "queues"
>;

export interface TaskParts {
  core: AutomationCore;
  lifecycle: Lifecycle;
  approvals: Approvals;
  runTurn: Agent["runTurn"];
}

export type TaskResult = TurnOutcome | { status: "skipped"; reason: string };

/** A job or a heartbeat, as the scheduler sees it. */
export interface Task {
  id: string;
  enabled: boolean;
  schedule: Schedule;
  anchor: number;
  perform(): Promise<TaskResult>;
}

export interface Heartbeat extends Task {
  agentId: string;
  everyMs: number;
}

export function resolveMainKey(
  { core, lifecycle }: TaskParts,
  agentId = core.sessions.defaultAgentId(),
): Promise<string> {
  return lifecycle.keyFor({ key: `agent:${agentId}:${core.config.get().session.mainKey}` });
}

export function jobTask(parts: TaskParts, job: CronJob): Task {
  const { core, lifecycle, runTurn } = parts;
  const { id, name, schedule, agentId = core.sessions.defaultAgentId() } = job;
  async function perform(): Promise<TaskResult> {
    const event = { text: `[cron:${id} ${name}] ${job.message}`, source: "cron" as const };
    if (job.target === "main") return runTurn({ ...event, key: await resolveMainKey(parts, agentId) });
    const key = await lifecycle.keyFor({ key: `agent:${agentId}:cron:${id}` });
    return runTurn({ ...event, key, beforeTurn: () => startFreshRun(core, key, name) });
  }
  return { id, schedule, anchor: job.since, enabled: job.enabled && core.config.forBrowsing().cron.enabled, perform };
}

export function heartbeats(parts: TaskParts): Heartbeat[] {
  const { core, runTurn } = parts;
  const config = core.config.forBrowsing();
  const agentIds = new Set([defaultAgentId(config), ...config.agents.list.map(({ id }) => id.toLowerCase())]);
  return [...agentIds].flatMap((agentId) => {
    const { heartbeatEvery, heartbeatPrompt = HEARTBEAT_PROMPT } = agentSettings(config, core.home, agentId);
    if (!heartbeatEvery) return [];
    async function perform(): Promise<TaskResult> {
      const key = await resolveMainKey(parts, agentId);
      if (core.queues.isBusy(key)) return { status: "skipped", reason: "The main session was busy." };
      return runTurn({ key, text: `[heartbeat] ${heartbeatPrompt}`, source: "heartbeat" });
    }
    const everyMs = Math.max(Math.round(heartbeatEvery), SHORTEST_HEARTBEAT_MS);
    const schedule = { kind: "every" as const, everyMs };
    return [{ id: `heartbeat:${agentId}`, agentId, everyMs, schedule, anchor: 0, enabled: true, perform }];
  });
}
