import { messageOf, toWireError } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import type { JobFile } from "./jobs.ts";
import type { Runner } from "./runner.ts";
import { heartbeats, jobTask, type Task, type TaskParts } from "./tasks.ts";
import { Timetable } from "./timetable.ts";

/** Decides what is due, and starts it. */
export class Scheduler {
  readonly #parts: TaskParts;
  readonly #core: Pick<Core, "now" | "config" | "log" | "ownership">;
  readonly #jobs: JobFile;
  readonly #runner: Runner;
  readonly #timetable = new Timetable();

  constructor(parts: TaskParts, jobs: JobFile, runner: Runner) {
    this.#parts = parts;
    this.#core = parts.core;
    this.#jobs = jobs;
    this.#runner = runner;
  }

  /** Jobs, then heartbeats. A jobs file that cannot be read goes to `onProblem`, and the heartbeats carry on. */
  tasks(onProblem: (message: string) => void): Task[] {
    let jobs: Task[] = [];
    try {
      jobs = this.#jobs.all().map((job) => jobTask(this.#parts, job));
    } catch (error) {
      onProblem(messageOf(error));
    }
    return [...jobs, ...heartbeats(this.#parts)];
  }

  async nextRunOf(task: Task): Promise<number | undefined> {
    return task.enabled && this.#parts.approvals.has(task.id) && this.#mayRun()
      ? this.#timetable.nextRunOf(task, this.#core.now())
      : undefined;
  }

  #mayRun(): boolean {
    return !this.#core.ownership.obstacle() && !this.#core.config.problem("cron");
  }

  /** Faults in the jobs file and in patterns are not logged each second: `automation.status` reports them. */
  async tick(): Promise<void> {
    const { now, log } = this.#core;
    const enabled = this.tasks(() => undefined).filter((task) => task.enabled);
    const live = enabled.length > 0 && this.#mayRun() ? enabled : [];
    this.#timetable.keepOnly(live);
    for (const task of live) {
      const dueAt = await this.#timetable.take(task, now()).catch(() => undefined);
      if (dueAt === undefined || !this.#parts.approvals.has(task.id)) continue;
      if (task.schedule.kind === "at") await this.#jobs.patch(task.id, { enabled: false });
      this.#runner
        .runTask(task, dueAt)
        .catch((error) => log.warn("a scheduled run failed", { task: task.id, error: toWireError(error).code }));
    }
  }
}
