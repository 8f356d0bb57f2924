import type { automationMethods } from "../../contract/automation.ts";
import { toWireError } from "../../contract/errors.ts";
import type { Feature } from "../../core.ts";
import type { Agent } from "../agent/feature.ts";
import type { Lifecycle } from "../lifecycle/feature.ts";
import { Approvals } from "./approvals.ts";
import { automationHandlers } from "./handlers.ts";
import { RunHistory } from "./history.ts";
import { JobFile } from "./jobs.ts";
import { Runner } from "./runner.ts";
import { Scheduler } from "./scheduler.ts";
import type { AutomationCore, TaskParts } from "./tasks.ts";
import { Webhook } from "./webhook.ts";
import { webhookRoutes } from "./webhook-routes.ts";

/** Looking at the clock, unlike one long timer, stays right through sleep and through changes of the time. */
const TICK_MS = 1000;

export function createAutomation(
  core: AutomationCore,
  { agent, lifecycle }: { agent: Agent; lifecycle: Lifecycle },
): Feature<keyof typeof automationMethods> {
  const approvals = new Approvals(core);
  const parts: TaskParts = { core, lifecycle, approvals, runTurn: agent.runTurn };
  const jobs = new JobFile(core);
  const history = new RunHistory(core);
  const runner = new Runner(core, history);
  const scheduler = new Scheduler(parts, jobs, runner);
  const send = agent.handlers["chat.send"];
  const webhook = new Webhook(core, approvals, webhookRoutes({ ...parts, runner, send, inbox: agent.inbox }));
  let timer: NodeJS.Timeout | undefined;
  let ticking: Promise<void> | undefined;

  async function tick(): Promise<void> {
    try {
      await webhook.reconcile();
      await scheduler.tick();
    } catch (error) {
      core.log.warn("the schedules could not be run", { error: toWireError(error).message });
    }
    if (!core.closing.aborted) timer = setTimeout(start, TICK_MS).unref();
  }

  function start(): Promise<void> {
    ticking = tick();
    return ticking;
  }

  return {
    handlers: automationHandlers({ ...parts, jobs, history, runner, scheduler, webhook }),
    start,
    async close() {
      await ticking;
      clearTimeout(timer);
      await runner.idle();
      await webhook.reconcile();
    },
  };
}
