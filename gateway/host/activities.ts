import { randomUUID } from "node:crypto";
import type { Activity } from "../contract/home.ts";
import type { Events } from "./events.ts";

export type ReportProgress = (progress: Pick<Activity, "phase" | "done" | "total">) => void;

/** The work in progress. */
export class Activities {
  readonly #running = new Map<string, Activity>();
  readonly #events: Events;
  readonly #now: () => number;

  constructor(events: Events, now: () => number) {
    this.#events = events;
    this.#now = now;
  }

  list(): Activity[] {
    return [...this.#running.values()];
  }

  /** Lists `work` for exactly as long as it runs. */
  async track<Result>(
    about: Pick<Activity, "kind" | "key" | "phase">,
    work: (report: ReportProgress) => Promise<Result>,
  ): Promise<Result> {
    const activity = { ...about, id: randomUUID(), startedAt: this.#now() };
    this.#publish(activity.id, activity);
    try {
      return await work((progress) => {
        if (this.#running.has(activity.id)) this.#publish(activity.id, { ...activity, ...progress });
      });
    } finally {
      this.#publish(activity.id, undefined);
    }
  }

  #publish(id: string, activity: Activity | undefined): void {
    if (activity) this.#running.set(id, activity);
    else this.#running.delete(id);
    this.#events.emit({ type: "activity", activities: this.list() });
  }
}
