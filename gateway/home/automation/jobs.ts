import { join } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import { readConfigFile, writeConfigFile } from "../../config/config-file.ts";
import { jobDraft } from "../../contract/automation.ts";
import { GatewayError } from "../../contract/errors.ts";
import { describeIssues } from "../../contract/method.ts";
import type { Core } from "../../core.ts";
import { readFileStamp } from "../../files/stamp.ts";

const MAX_JOBS = 500;

const storedJob = jobDraft.loose().extend({
  id: z.string().regex(/^[a-z\d][a-z\d-]{0,63}$/),
  enabled: z.boolean(),
  /** When its schedule was set. */
  since: z.number(),
});
const jobsFile = z.looseObject({ jobs: z.array(storedJob).max(MAX_JOBS).default([]) });
export type CronJob = z.output<typeof storedJob>;

/** `tidemark/cron/jobs.json`. A file that cannot be read is reported, and never overwritten. */
export class JobFile {
  readonly #core: Pick<Core, "events" | "ownership">;
  readonly #path: string;
  readonly #queue = pLimit(1);
  #loaded?: { stamp: string; content: z.output<typeof jobsFile> };

  constructor(core: Pick<Core, "events" | "ownership">) {
    this.#core = core;
    this.#path = join(core.ownership.folder, "cron", "jobs.json");
  }

  all(): CronJob[] {
    return this.#read().jobs;
  }

  get(id: string): CronJob {
    const job = this.all().find((candidate) => candidate.id === id);
    if (!job)
      throw new GatewayError("not-found", `There is no job ${id}.`, { remedies: [{ kind: "list", of: "cron" }] });
    return job;
  }

  change(change: (jobs: CronJob[]) => CronJob[]): Promise<void> {
    return this.#queue(async () => {
      await this.#core.ownership.claim();
      const content = this.#read();
      const jobs = change(content.jobs);
      if (jobs.length > MAX_JOBS)
        throw new GatewayError("too-large", `A data folder holds ${MAX_JOBS} jobs at most. Delete one first.`);
      await writeConfigFile(this.#path, { ...content, jobs });
      this.#core.events.emit({ type: "automation.changed" });
    });
  }

  patch(id: string, fields: Partial<CronJob>): Promise<void> {
    return this.change((jobs) => jobs.map((job) => (job.id === id ? { ...job, ...fields } : job)));
  }

  #read(): z.output<typeof jobsFile> {
    const stamp = readFileStamp(this.#path);
    if (this.#loaded?.stamp !== stamp) {
      const parsed = jobsFile.safeParse(readConfigFile(this.#path));
      if (!parsed.success)
        throw new GatewayError(
          "config",
          `${this.#path}: ${describeIssues(parsed.error)} Correct the file, or move it away.`,
          { remedies: [{ kind: "show-file", path: this.#path }] },
        );
      this.#loaded = { stamp, content: parsed.data };
    }
    return this.#loaded.content;
  }
}
