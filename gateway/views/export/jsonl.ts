import { PIN, RETIRE } from "../../conversation/marks.ts";
import type { TreeNode } from "../../conversation/tree.ts";
import { parseRecord } from "../../shared/json.ts";
import { encodeNodes, linesToCopy } from "../../sources/reader/copy.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { newEntryId, type StoredEntry, TRANSCRIPT_VERSION } from "../../sources/session-format/stored-entry.ts";
import { maskedJson } from "./masked-json.ts";
import type { Redactor } from "./redact.ts";

/** A transcript file in today's version: the whole tree, or one branch of it. */
export async function* streamJsonl(
  transcript: Transcript,
  sessionId: string,
  redactor: Redactor,
  branch?: TreeNode[],
): AsyncGenerator<string> {
  const { id = sessionId, time, cwd } = (await transcript.header()) ?? {};
  const timestamp = new Date(time ?? Date.now()).toJSON();
  yield `${maskedJson({ type: "session", version: TRANSCRIPT_VERSION, id, timestamp, cwd }, redactor)}\n`;
  if (!(await transcript.source.state())) return;
  for await (const line of branch ? branchEntries(transcript, branch) : linesToCopy(transcript)) {
    const record = typeof line === "string" ? parseRecord(line) : line;
    yield `${record ? maskedJson(record, redactor) : redactor.mask(String(line))}\n`;
  }
}

async function* branchEntries(transcript: Transcript, branch: TreeNode[]): AsyncGenerator<StoredEntry> {
  if (!transcript.isInOurFormat) return yield* encodeNodes(transcript, branch);
  let at = 0;
  // The stored links may lead through `leaf` rows and side entries, which a single branch does without.
  for await (const { appendMode: _side, ...entry } of transcript.stream(branch)) {
    yield { ...entry, parentId: branch[at++]?.parentId ?? null };
  }
  // Pins hold on every branch, wherever they were written.
  const pins = (await transcript.whole()).marks.filter(({ detail }) => detail === PIN || detail === RETIRE);
  const elsewhere = new Set(pins);
  for (const node of branch) elsewhere.delete(node);
  if (elsewhere.size === 0) return;
  let parentId = branch.at(-1)?.id ?? null;
  for await (const { appendMode: _side, ...pin } of transcript.stream(pins)) {
    const id = newEntryId();
    yield { ...pin, id, parentId };
    parentId = id;
  }
}
