import { CARRIED, PIN, RETIRE } from "../conversation/marks.ts";
import { proseOf } from "../conversation/message.ts";
import type { TreeNode } from "../conversation/tree.ts";
import { type Choice, resolveChoices } from "../ledger/choices.ts";
import { messageToItem } from "../ledger/item.ts";
import { readItems, readStoredLedger, type StoredLedger, toKeptItem } from "../ledger/stored.ts";
import { asNumber, textIn } from "../shared/json.ts";
import type { Transcript } from "../sources/reader/transcript.ts";
import { customEntry, type NewEntry } from "../sources/session-format/stored-entry.ts";

/** How a session's transcript records one of the user's choices. It holds on every branch. */
export function markChoice({ id, action, item, time }: Choice): NewEntry {
  return action === "keep" || action === "release"
    ? customEntry(PIN, { targetId: id, pinned: action === "keep", fact: item, time })
    : customEntry(RETIRE, { factId: id, retired: action === "retire", fact: item, time });
}

/** The choices in the part of a transcript that has been read, oldest first. */
export async function readMarks(transcript: Transcript): Promise<Choice[]> {
  const marks = await transcript.query((tree) =>
    tree.marks.filter(({ detail }) => detail === PIN || detail === RETIRE),
  );
  const choices: Choice[] = [];
  for await (const entry of transcript.read(marks)) {
    if (entry.type !== "custom") continue;
    const { targetId, pinned, factId, retired, fact, time } = entry.data;
    const [item] = readItems([fact]);
    const made = { time: asNumber(time) ?? entry.time };
    if (entry.customType === RETIRE)
      choices.push({ ...made, id: textIn(factId), action: retired ? "retire" : "revive", item });
    else
      choices.push({
        ...made,
        id: textIn(targetId),
        action: pinned ? "keep" : "release",
        item: item && toKeptItem(item),
      });
  }
  // Format 1 stored no copy of a message that was still in the context.
  for (const { id, action, item } of resolveChoices(choices).values()) {
    const node = action === "keep" && !item ? await transcript.query((tree) => tree.find(id)) : undefined;
    const message = node && (await transcript.get(id)).message;
    const choice = message && choices.findLast((each) => each.id === id);
    if (choice) choice.item = messageToItem(message, transcript.source.transcriptId);
  }
  return choices;
}

/** The ledger that an entry stores: a compaction of ours, or what a reset carried over. */
export async function readLedgerAt(
  transcript: Transcript,
  node: TreeNode | undefined,
): Promise<StoredLedger | undefined> {
  if (node?.type !== "compaction" && node?.detail !== CARRIED) return undefined;
  const entry = await transcript.get(node.id);
  if (entry.type === "custom") return readStoredLedger(entry.data, "");
  return entry.type === "compaction" && entry.ours ? readStoredLedger(entry.ours, proseOf(entry.message)) : undefined;
}
