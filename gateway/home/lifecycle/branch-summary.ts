import { ChangedFiles } from "../../conversation/changed-files.ts";
import type { Entry } from "../../conversation/entry.ts";
import { isFailedReply, isTyped, proseOf, speechOf } from "../../conversation/message.ts";
import { formatCount } from "../../shared/format-number.ts";
import { previewOf } from "../../text.ts";

const MAX_REQUESTS = 5;
const MAX_FILES = 20;
const LINE_CHARS = 200;

/**
 * A short account of a branch that is being left, made without a model. Undefined if there is nothing to tell.
 * Whoever edits a message wants its old words gone, so then only the files that were changed are told.
 */
export async function summariseBranch(entries: AsyncIterable<Entry>, edited: boolean): Promise<string | undefined> {
  const requests: string[] = [];
  const changes = new ChangedFiles();
  const files = new Set<string>();
  let count = 0;
  let lastReply = "";
  for await (const entry of entries) {
    const message = entry.message;
    if (!message || ["custom", "branchSummary", "compactionSummary"].includes(message.role)) continue;
    count++;
    const speech = speechOf(message);
    if (isTyped(speech)) requests.push(previewOf(speech.text, LINE_CHARS));
    if (message.role === "assistant" && !isFailedReply(message)) lastReply = proseOf(message) || lastReply;
    for (const { path } of changes.completedBy(message)) files.add(previewOf(path, LINE_CHARS));
  }
  const changed = section("Files changed there, which stay changed", [...files], MAX_FILES);
  if (edited)
    return changed ? `The user edited a message, leaving the branch that followed it.\n\n${changed}` : undefined;
  if (count === 0) return undefined;
  return [
    `The user left a branch of ${formatCount(count, "message")} to continue from here. What was asked there no longer applies.`,
    section("Asked there", requests, MAX_REQUESTS),
    changed,
    lastReply && `Last reply there: ${previewOf(lastReply, LINE_CHARS)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function section(title: string, items: string[], limit: number): string {
  if (items.length === 0) return "";
  const scope = items.length > limit ? ` (the last ${limit} of ${items.length})` : "";
  return [`${title}${scope}:`, ...items.slice(-limit).map((item) => `- ${item}`)].join("\n");
}
