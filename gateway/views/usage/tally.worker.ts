import pLimit from "p-limit";
import { serveCalls } from "../../host/worker.ts";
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

type TallyJob = FileJob | LinesJob;

function tallyLines({ firstLine, lines, earlier }: LinesJob): Tally {
  const tallier = new Tallier(SESSION_FORMAT, SESSION_BILLING, firstLine, earlier);
  for (const { text, position } of lines) if (!tallier.skip(text)) tallier.take(text, position);
  return tallier.finish();
}

const oneAtATime = pLimit(1);
const api = {
  tally: (job: TallyJob): Promise<Tally> => oneAtATime(() => ("lines" in job ? tallyLines(job) : tallyFile(job))),
};
export type TallyApi = typeof api;

serveCalls(api);
