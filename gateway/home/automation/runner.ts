import pLimit from "p-limit";
import type { TaskRun } from "../../contract/automation.ts";
import { fromWireError, GatewayError, listRemedies, toWireError } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import { excerptOf } from "../../text.ts";
import type { RunHistory } from "./history.ts";
import type { Task, TaskResult } from "./tasks.ts";

const MAX_AT_ONCE = 8;
const DETAIL_CHARS = 2000;

const STATUS_OF_TURN = {
  replied: "ok",
  command: "ok",
  withheld: "silent",
  silent: "silent",
  stopped: "stopped",
  failed: "failed",
} as const;

type RunnerCore = Pick<Core, "now" | "closing" | "log" | "sessions">;

/** Runs tasks and records how each run went. */
export class Runner {
  readonly #core: RunnerCore;
  readonly #history: RunHistory;
  readonly #limit = pLimit(MAX_AT_ONCE);
  readonly #active = new Set<string>();
  readonly #pending = new Set<Promise<unknown>>();

  constructor(core: RunnerCore, history: RunHistory) {
    this.#core = core;
    this.#history = history;
  }

  /** A task never overlaps itself. With a `dueAt` it is a turn of the schedule, which is taken only once. */
  async runTask(task: Task, dueAt?: number): Promise<TaskRun | undefined> {
    const trigger = dueAt === undefined ? "manual" : "schedule";
    if (this.#active.has(task.id)) {
      if (trigger === "manual") throw new GatewayError("busy", "It is running already. Wait for that run to end.");
      const skip = async (): Promise<TaskResult> => ({ status: "skipped", reason: "The last run had not ended." });
      return this.record(task.id, trigger, skip, dueAt);
    }
    this.#active.add(task.id);
    try {
      return await this.record(task.id, trigger, () => this.#limit(task.perform), dueAt);
    } finally {
      this.#active.delete(task.id);
    }
  }

  /** What `perform` throws is recorded, then thrown on. */
  record(
    id: string,
    trigger: TaskRun["trigger"],
    perform: Task["perform"],
    dueAt?: number,
  ): Promise<TaskRun | undefined> {
    const recorded = this.#record(id, trigger, perform, dueAt).finally(() => this.#pending.delete(recorded));
    this.#pending.add(recorded);
    return recorded;
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#pending);
  }

  async #record(
    id: string,
    trigger: TaskRun["trigger"],
    perform: Task["perform"],
    dueAt?: number,
  ): Promise<TaskRun | undefined> {
    const begun = await this.#history.begin(id, trigger, dueAt);
    if (!begun) return undefined;
    const end = async (outcome: Partial<TaskRun>): Promise<TaskRun> => {
      const detail = excerptOf(outcome.detail ?? "", DETAIL_CHARS).text || undefined;
      const run = { ...begun, ...outcome, detail, durationMs: this.#core.now() - begun.startedAt };
      await this.#history.end(run);
      this.#core.log.info("automation run", { task: id, trigger, status: run.status });
      return run;
    };
    let outcome: Partial<TaskRun>;
    try {
      this.#core.closing.throwIfAborted();
      outcome = await this.#describe(await perform());
    } catch (error) {
      const failure = toWireError(error);
      const status = failure.code === "cancelled" ? "stopped" : "failed";
      await end({ status, detail: failure.message, remedies: listRemedies(failure) });
      throw error;
    }
    return end(outcome);
  }

  async #describe(result: TaskResult): Promise<Partial<TaskRun>> {
    if (result.status === "skipped") return { status: "skipped", detail: result.reason };
    const { key, status, error, reply, unsent } = result;
    // Refused before it began. Whoever asked may be able to put that right, as by giving their trust.
    if (error && unsent !== undefined) throw fromWireError(error);
    const sessionId = (await this.#core.sessions.find(key))?.row.sessionId;
    const detail = status === "withheld" ? "The send policy withheld the reply." : (error?.message ?? reply);
    return { status: STATUS_OF_TURN[status], detail, remedies: error && listRemedies(error), key, sessionId };
  }
}
