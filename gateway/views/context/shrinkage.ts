import { modelOfReply } from "../../conversation/message.ts";
import { formatNumber } from "../../shared/format-number.ts";
import { findReportedSize } from "./meter.ts";
import type { Context } from "./rebuild.ts";

/** Programs clear old tool results only where that saves about twice this. */
const LEAST_TOKENS = 10_000;

/** A sentence on a request that was much smaller than the one before it, where the transcript gives no reason. */
export function describeShrinkage({ messages, span }: Context): string | undefined {
  // A clearing may be recorded only after the reply to the first request that had it.
  const isRecorded = span.later.some(
    ({ type, facts }) => type === "context_edit" || facts?.clears?.some(({ kind }) => kind !== "model"),
  );
  if (isRecorded) return undefined;
  let previous: { prompt: number; model?: string } | undefined;
  let [output, lost] = [0, 0];
  for (const message of messages) {
    const report = findReportedSize(message);
    if (!report) continue;
    const model = modelOfReply(message);
    const fall = previous && previous.model === model ? previous.prompt - report.prompt : 0;
    // A provider may drop earlier thinking, which is part of the output.
    if (fall - output >= LEAST_TOKENS) lost += fall;
    output = fall > 0 ? report.output : output + report.output;
    previous = { prompt: report.prompt, model };
  }
  if (lost === 0) return undefined;
  return `The requests shrank by ${formatNumber(lost)} tokens, and the transcript does not say what was left out. Some old tool results that are listed here may no longer be sent.`;
}
