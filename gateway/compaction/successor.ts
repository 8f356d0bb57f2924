import { PIN } from "../conversation/marks.ts";
import { speechOf } from "../conversation/message.ts";
import type { TreeNode } from "../conversation/tree.ts";
import type { TranscriptSeed } from "../home/store/writer.ts";
import { normaliseText } from "../ledger/wording.ts";
import { asString } from "../shared/json.ts";
import type { Transcript } from "../sources/reader/transcript.ts";
import { messageOfEntry } from "../sources/session-format/message.ts";
import { chainEntries, customEntry, type NewEntry, type StoredEntry } from "../sources/session-format/stored-entry.ts";

const STATE_TYPES = ["model_change", "thinking_level_change", "session_info"];
const REPEAT = { minChars: 24, withinMs: 60_000 };

/** The transcript that follows a compaction: what it keeps, the pins on that, then the `fresh` entries. */
export async function successorSeed(
  transcript: Transcript,
  { leafId, firstKeptEntryId }: { leafId: string | null; firstKeptEntryId: string },
  fresh: NewEntry[],
  now: number,
): Promise<TranscriptSeed> {
  const kept = withoutRetries(await compactedEntries(transcript, leafId, firstKeptEntryId));
  const { pins } = await transcript.whole();
  const keptPins = kept
    .filter(({ id }) => pins.has(id))
    .map(({ id }) => customEntry(PIN, { targetId: id, pinned: pins.get(id) }));
  return {
    entries: relinked([...kept, ...chainEntries([...keptPins, ...fresh], null, now)]),
    cwd: (await transcript.header())?.cwd,
    parentSession: transcript.source.location,
  };
}

/** What a compacted context needs from the branch that ends at `leafId`: the settings in force, then the kept tail. */
export async function compactedEntries(
  transcript: Transcript,
  leafId: string | null,
  firstKeptId: string | undefined,
): Promise<StoredEntry[]> {
  const line = [...(await transcript.whole()).ancestry(leafId)];
  const keptCount = line.findIndex(({ id }) => id === firstKeptId) + 1;
  const state = STATE_TYPES.flatMap(
    (type): TreeNode | [] => line.slice(keptCount).find((node) => node.type === type) ?? [],
  );
  const tail = line.slice(0, keptCount).filter(({ type }) => type !== "compaction");
  const entries = await transcript.entries([...state.sort((a, b) => a.index - b.index), ...tail.reverse()]);
  const ids = new Set(entries.map(({ id }) => id));
  return entries.filter((entry) => entry.type !== "label" || ids.has(asString(entry.targetId) ?? ""));
}

/** Drops a long user turn that only repeats one sent moments before, with no reply between, as a channel's retry does. */
function withoutRetries(entries: readonly StoredEntry[]): StoredEntry[] {
  const unanswered = new Map<string, number>();
  return entries.filter((entry) => {
    const message = messageOfEntry(entry);
    if (message?.role === "assistant") unanswered.clear();
    const speech = message && speechOf(message);
    const text = normaliseText(speech?.text ?? "");
    if (!speech || text.length < REPEAT.minChars || !message.time || speech.attachments.length > 0) return true;
    const key = `${speech.sender}\n${text}`;
    const repeats = message.time - (unanswered.get(key) ?? Number.NEGATIVE_INFINITY) <= REPEAT.withinMs;
    unanswered.set(key, message.time);
    return !repeats;
  });
}

/** The entries as one straight line, with their own ids and times. */
export function relinked(entries: readonly StoredEntry[]): StoredEntry[] {
  return entries.map(
    ({ appendMode: _side, ...entry }, at) => ({ ...entry, parentId: entries[at - 1]?.id ?? null }) as StoredEntry,
  );
}
