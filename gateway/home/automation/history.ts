import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import type { TaskRun } from "../../contract/automation.ts";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import { makeFolder } from "../../files/durable.ts";

// The unique time is what keeps two processes, or one that restarts, from both taking a turn of the schedule.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT NOT NULL, dueAt INTEGER, run TEXT NOT NULL, UNIQUE (task, dueAt)
  );
  CREATE INDEX IF NOT EXISTS runs_by_task ON runs (task, id);`;

type RunHistoryCore = Pick<Core, "now" | "config" | "events" | "ownership">;

/** Each task's runs, in `tidemark/cron/runs.sqlite`. It is open only while it is used. */
export class RunHistory {
  readonly #core: RunHistoryCore;
  readonly #path: string;
  readonly #running = new Set<number>();

  constructor(core: RunHistoryCore) {
    this.#core = core;
    this.#path = join(core.ownership.folder, "cron", "runs.sqlite");
  }

  /** Undefined if the run due at that time has been taken already. */
  begin(task: string, trigger: TaskRun["trigger"], dueAt?: number): Promise<TaskRun | undefined> {
    const run = { startedAt: this.#core.now(), trigger, status: "running" as const };
    const { keepLines } = this.#core.config.get().cron.runLog;
    return this.#write((database) => {
      const { changes, lastInsertRowid } = database
        .prepare("INSERT OR IGNORE INTO runs (task, dueAt, run) VALUES (?, ?, ?)")
        .run(task, dueAt ?? null, JSON.stringify(run));
      if (!changes) return undefined;
      const oldest = "SELECT id FROM runs WHERE task = :task ORDER BY id DESC LIMIT 1 OFFSET :keepLines";
      database.prepare(`DELETE FROM runs WHERE task = :task AND id <= (${oldest})`).run({ task, keepLines });
      this.#running.add(Number(lastInsertRowid));
      return { ...run, id: Number(lastInsertRowid) };
    });
  }

  async end({ id, ...run }: TaskRun): Promise<void> {
    try {
      await this.#write((database) =>
        database.prepare("UPDATE runs SET run = ? WHERE id = ?").run(JSON.stringify(run), id),
      );
    } finally {
      this.#running.delete(id);
    }
  }

  async forget(task: string): Promise<void> {
    if (!existsSync(this.#path)) return;
    await this.#write((database) => database.prepare("DELETE FROM runs WHERE task = ?").run(task));
  }

  /** The newest runs of each task. */
  async latest(tasks: string[], limit: number): Promise<TaskRun[][]> {
    if (!existsSync(this.#path)) return tasks.map(() => []);
    // Not read-only, as the journal that a crash leaves must be rolled back before anything can be read.
    return this.#use((database) => {
      const select = database.prepare("SELECT id, run FROM runs WHERE task = ? ORDER BY id DESC LIMIT ?");
      return tasks.map((task) =>
        select.all(task, limit).map((row): TaskRun => {
          const run: TaskRun = { ...JSON.parse(String(row.run)), id: row.id };
          return run.status === "running" && !this.#running.has(run.id) ? { ...run, status: "interrupted" } : run;
        }),
      );
    });
  }

  async #write<Result>(work: (database: DatabaseSync) => Result): Promise<Result> {
    await this.#core.ownership.claim();
    await makeFolder(dirname(this.#path));
    const result = await this.#use(work);
    this.#core.events.emit({ type: "automation.changed" });
    return result;
  }

  async #use<Result>(work: (database: DatabaseSync) => Result): Promise<Result> {
    const { DatabaseSync } = await import("node:sqlite");
    let database: DatabaseSync | undefined;
    try {
      database = new DatabaseSync(this.#path, { timeout: 2000 });
      database.exec(`BEGIN; ${SCHEMA}`);
      const result = work(database);
      database.exec("COMMIT");
      return result;
    } catch (error) {
      throw new GatewayError(
        "storage",
        `The run history in ${this.#path} cannot be used (${messageOf(error)}). If that lasts, move the file away; the jobs are kept elsewhere.`,
        { remedies: [{ kind: "show-file", path: this.#path }] },
      );
    } finally {
      database?.close();
    }
  }
}
