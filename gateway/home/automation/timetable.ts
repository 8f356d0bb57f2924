import { nextTime } from "./schedule.ts";
import type { Task } from "./tasks.ts";

/**
 * When each running task is next due. Times that passed while Tidemark was closed are not made up for, and those
 * that passed while the machine slept come to one run. A one-off is due until it has run.
 */
export class Timetable {
  readonly #due = new Map<string, { rule: string; at: number | undefined }>();

  async nextRunOf({ id, schedule, anchor }: Task, now: number): Promise<number | undefined> {
    if (schedule.kind === "at") return schedule.at;
    const rule = JSON.stringify([schedule, anchor]);
    const known = this.#due.get(id);
    if (known?.rule === rule) return known.at;
    const at = await nextTime(schedule, now, anchor);
    this.#due.set(id, { rule, at });
    return at;
  }

  /** The time that has come for a task, if one has. It is given once. */
  async take(task: Task, now: number): Promise<number | undefined> {
    const at = await this.nextRunOf(task, now);
    if (at === undefined || at > now) return undefined;
    this.#due.delete(task.id);
    await this.nextRunOf(task, now);
    return at;
  }

  /** A task that was paused must not be overdue when it is resumed. */
  keepOnly(tasks: Task[]): void {
    const ids = new Set(tasks.map(({ id }) => id));
    for (const id of this.#due.keys()) if (!ids.has(id)) this.#due.delete(id);
  }
}
