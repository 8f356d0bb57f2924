import type { CompactionTrigger } from "../../contract/compaction.ts";
import { toWireError } from "../../contract/errors.ts";
import type { Result } from "../../contract/gateway.ts";
import { contextSpan } from "../../conversation/context.ts";
import { ATTEMPT } from "../../conversation/marks.ts";
import type { Core } from "../../core.ts";
import type { Session } from "../../sessions/sources.ts";
import { asRecord, textIn } from "../../shared/json.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { customEntry } from "../../sources/session-format/stored-entry.ts";
import { previewOf } from "../../text.ts";
import type { Job } from "../plan/prepare.ts";

const OUTCOMES: Record<string, string> = { cancelled: "cancelled", "nothing-to-do": "skipped" };
/** After these, nothing was tried yet or nothing can be written. */
const UNLISTED = ["needs-trust", "busy", "storage"];

const MAX_ATTEMPTS = 20;

interface Attempt {
  session: Session;
  trigger: CompactionTrigger;
  /** Absent if it ended before there was a plan. */
  job?: Job;
  error: unknown;
  durationMs: number;
}

/** Puts a compaction that committed nothing into the history. It never throws: the caller has its own failure to tell. */
export async function recordAttempt(
  { writer }: Core,
  { session, trigger, job, error, durationMs }: Attempt,
): Promise<void> {
  const { code, message } = toWireError(error);
  const outcome = OUTCOMES[code] ?? "failed";
  const model = job?.refs[0];
  // Whoever pressed the button has just been told, and no model was involved.
  const isIdleClick = trigger === "manual" && (!job || (outcome === "skipped" && !model));
  if (isIdleClick || UNLISTED.includes(code)) return;
  const entry = customEntry(ATTEMPT, { outcome, trigger, reason: previewOf(message, 500), model, durationMs });
  await writer.append(session.key, [entry], { sessionId: session.row.sessionId }).catch(() => undefined);
}

export async function findFailure(transcript: Transcript): Promise<Result<"compaction.failure">> {
  const attempts = await transcript.query((tree) => contextSpan(tree).later.filter(({ detail }) => detail === ATTEMPT));
  for (const { id, data } of (await transcript.entries(attempts.slice(-MAX_ATTEMPTS))).reverse()) {
    const { outcome, trigger, reason } = asRecord(data);
    if (outcome === "failed" && trigger !== "manual") return { entryId: id, reason: previewOf(textIn(reason), 500) };
  }
  return null;
}
