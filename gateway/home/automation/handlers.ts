import { randomUUID } from "node:crypto";
import type { automationMethods, JobView, TaskRun, TaskState } from "../../contract/automation.ts";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import type { HandlersOf } from "../../contract/method.ts";
import { isAgentId } from "../../sessions/keys.ts";
import { sessionIdsOf } from "../store/row.ts";
import type { RunHistory } from "./history.ts";
import { earlierRunKey } from "./job-session.ts";
import type { CronJob, JobFile } from "./jobs.ts";
import type { Runner } from "./runner.ts";
import { comingTimes } from "./schedule.ts";
import type { Scheduler } from "./scheduler.ts";
import { heartbeats, jobTask, type Task, type TaskParts } from "./tasks.ts";
import type { Webhook } from "./webhook.ts";
import { WEBHOOK_ID } from "./webhook-routes.ts";

export interface AutomationParts extends TaskParts {
  jobs: JobFile;
  history: RunHistory;
  runner: Runner;
  scheduler: Scheduler;
  webhook: Webhook;
}

export function automationHandlers(parts: AutomationParts): HandlersOf<typeof automationMethods> {
  const { core, approvals, jobs, history, runner, scheduler, webhook } = parts;

  function findTask(id: string): Task {
    return heartbeats(parts).find((task) => task.id === id) ?? jobTask(parts, jobs.get(id));
  }

  function knownId(id: string): string {
    return id === WEBHOOK_ID ? id : findTask(id).id;
  }

  async function describeState(task: Task, lastRun?: TaskRun, problems: string[] = []): Promise<TaskState> {
    const nextRunAt = await scheduler.nextRunOf(task).catch((error) => void problems.push(messageOf(error)));
    return { id: task.id, needsApproval: task.enabled && !approvals.has(task.id), nextRunAt, lastRun };
  }

  function describeJob({ name, message, schedule, target, agentId, enabled }: CronJob, state: TaskState): JobView {
    const timeZone =
      (schedule.kind === "cron" && schedule.timeZone) || Intl.DateTimeFormat().resolvedOptions().timeZone;
    const schedulesOff = !core.config.forBrowsing().cron.enabled;
    return { name, message, schedule, target, agentId, enabled, schedulesOff, timeZone, ...state };
  }

  async function changedView(id: string): Promise<JobView> {
    return describeJob(jobs.get(id), await describeState(findTask(id)));
  }

  async function locate(run: TaskRun): Promise<TaskRun> {
    const { key, sessionId } = run;
    if (!key || !sessionId) return run;
    const session = await core.sessions.find(key);
    if (session && sessionIdsOf(session.row).includes(sessionId)) return run;
    return { ...run, key: (await core.sessions.find(earlierRunKey(key, sessionId)))?.key };
  }

  return {
    async "automation.status"() {
      const problems: string[] = [];
      const tasks = scheduler.tasks((problem) => problems.push(problem));
      const stored = problems.length === 0 ? jobs.all() : [];
      const beats = heartbeats(parts);
      const ids = [...tasks.map(({ id }) => id), WEBHOOK_ID];
      const runs = await history.latest(ids, 1).catch((error) => void problems.push(messageOf(error)));
      const states = await Promise.all(tasks.map((task, at) => describeState(task, runs?.[at]?.[0], problems)));
      const state = (id: string): TaskState => states[ids.indexOf(id)] as TaskState;
      return {
        resident: core.resident,
        jobs: stored.map((job) => describeJob(job, state(job.id))),
        heartbeats: beats.map(({ id, agentId, everyMs }) => ({ agentId, everyMs, ...state(id) })),
        webhook: { ...(await webhook.reconcile()), lastRun: runs?.at(-1)?.[0] },
        problems,
      };
    },
    "automation.allow": async ({ id }) => approvals.add(knownId(id)),
    // Only a turn of the schedule can have been taken already, so this always gives a run.
    "automation.run": async ({ id }) => (await runner.runTask(findTask(id))) as TaskRun,
    async "automation.runs"({ id, limit }) {
      const [runs = []] = await history.latest([knownId(id)], limit);
      return Promise.all(runs.map(locate));
    },
    async "cron.save"({ id: named, ...fields }) {
      const draft = { ...fields, agentId: fields.agentId?.toLowerCase() };
      if (draft.agentId && !isAgentId(draft.agentId)) {
        throw new GatewayError("invalid", `"${draft.agentId}" cannot name an agent. Use letters, digits, "-" and "_".`);
      }
      const old = named === undefined ? undefined : jobs.get(named);
      const rescheduled = JSON.stringify(old?.schedule) !== JSON.stringify(draft.schedule);
      if (rescheduled) await comingTimes(draft.schedule, core.now());
      const id = old?.id ?? randomUUID().slice(0, 8);
      const timing = { since: core.now(), enabled: !old || old.enabled || old.schedule.kind === "at" };
      if (old) await jobs.patch(id, { ...draft, ...(rescheduled && timing) });
      else await jobs.change((all) => [...all, { id, ...draft, ...timing }]);
      await approvals.add(id);
      return changedView(id);
    },
    async "cron.enable"({ id, enabled }) {
      const { schedule } = jobs.get(id);
      if (enabled) await comingTimes(schedule, core.now());
      await jobs.patch(id, { enabled });
      if (enabled) await approvals.add(id);
      return changedView(id);
    },
    async "cron.remove"({ id }) {
      jobs.get(id);
      await jobs.change((all) => all.filter((job) => job.id !== id));
      await history.forget(id);
    },
    "cron.preview": ({ schedule }) => comingTimes(schedule, core.now()),
  };
}
