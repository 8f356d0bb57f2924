import { parentPort } from "node:worker_threads";
import { messageOf } from "../../contract/errors.ts";
import { SESSION_BILLING } from "../../sources/billing.ts";
import { SESSION_FORMAT } from "../../sources/session-format/format.ts";
import type { Tally } from "./calls.ts";
import { Tallier } from "./tally.ts";
import { type FileJob, tallyFile } from "./tally-file.ts";

/** The next lines of a transcript that is no file, and so cannot be opened from here. */
interface LinesJob {
  firstLine: string | undefined;
  lines: { text: string; position: number }[];
  earlier?: Tally;
}

export type TallyJob = FileJob | LinesJob;
export type TallyOutcome = { tally: Tally } | { problem: string };

function tallyLines({ firstLine, lines, earlier }: LinesJob): Tally {
  const tallier = new Tallier(SESSION_FORMAT, SESSION_BILLING, firstLine, earlier);
  for (const { text, position } of lines) if (!tallier.skip(text)) tallier.take(text, position);
  return tallier.finish();
}

async function work(job: TallyJob): Promise<TallyOutcome> {
  try {
    return { tally: "lines" in job ? tallyLines(job) : await tallyFile(job) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

let queue = Promise.resolve();
parentPort?.on("message", (job: TallyJob) => {
  queue = queue.then(async () => parentPort?.postMessage(await work(job)));
});
