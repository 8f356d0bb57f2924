import type { Compaction } from "../../conversation/entry.ts";
import { givesMessage, isBoundary, type Tree, type TreeNode } from "../../conversation/tree.ts";
import type { SessionDirectory } from "../../sessions/directory.ts";
import type { Session } from "../../sessions/sources.ts";
import { listSessionTranscripts } from "../../sessions/timeline.ts";
import { asRecord, asString } from "../../shared/json.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";

/** The part of a conversation that one transcript holds: the branch that ends at `leafId`. */
export interface TranscriptBranch {
  transcript: Transcript;
  leafId: string | null;
}

/**
 * The compaction that a successor starts with. What comes before it there is only a copy of the tail that it kept,
 * without the messages that it summarised.
 */
async function findOpeningCompaction(transcript: Transcript): Promise<TreeNode | undefined> {
  if (!(await transcript.header())?.parentSession) return undefined;
  const tree = await transcript.whole();
  const first = tree.nodes.find(isBoundary);
  if (first?.type !== "compaction") return undefined;
  const keptFrom = tree.find(first.firstKeptId ?? first.id) ?? first;
  return tree.nodes.slice(0, keptFrom.index).some(givesMessage) ? undefined : first;
}

/** The stretches that lead to a transcript's active branch through compactions that began a new file, newest first. */
export async function findEarlierStretches(
  sessions: SessionDirectory,
  session: Session,
  transcript: Transcript,
): Promise<TranscriptBranch[]> {
  let opening = await findOpeningCompaction(transcript);
  if (!opening) return [];
  const timeline = await listSessionTranscripts(sessions, session);
  const stretches: TranscriptBranch[] = [];
  let part = timeline.find(({ transcriptId }) => transcriptId === transcript.source.transcriptId);
  let leafId = (await transcript.whole()).leafId;
  while (
    part &&
    opening &&
    isOnLine(await part.transcript.whole(), leafId, opening) &&
    stretches.length < timeline.length
  ) {
    const { predecessor } = asRecord(((await part.transcript.get(opening.id)) as Partial<Compaction>).ours);
    const { parentSessionId } = part;
    part = timeline.find(({ sessionId }) => sessionId === parentSessionId);
    if (!part) break;
    const tree = await part.transcript.whole();
    // A parent that holds the compaction itself was copied, and not compacted.
    const end: TreeNode | undefined = tree.find(opening.id) ?? tree.find(asString(asRecord(predecessor).leafId) ?? "");
    leafId = end?.id ?? tree.leafId;
    stretches.push({ transcript: part.transcript, leafId });
    opening = await findOpeningCompaction(part.transcript);
  }
  return stretches;
}

/** The transcript that holds all that the model had at an entry. For one in a copied tail, that is an earlier one. */
export async function findTranscriptAt(
  sessions: SessionDirectory,
  session: Session,
  transcript: Transcript,
  entryId: string | undefined,
): Promise<Transcript> {
  if (entryId === undefined || !(await findCompactionAfterCopy(transcript, entryId))) return transcript;
  for (const earlier of await findEarlierStretches(sessions, session, transcript)) {
    const holdsIt = (await earlier.transcript.whole()).find(entryId);
    if (holdsIt && !(await findCompactionAfterCopy(earlier.transcript, entryId))) return earlier.transcript;
  }
  return transcript;
}

/** If an entry is in the copied tail that a successor starts with, the compaction that kept it. */
export async function findCompactionAfterCopy(transcript: Transcript, entryId: string): Promise<TreeNode | undefined> {
  const opening = await findOpeningCompaction(transcript);
  const entry = opening && (await transcript.whole()).find(entryId);
  return entry && entry.index < opening.index ? opening : undefined;
}

function isOnLine(tree: Tree, leafId: string | null, wanted: TreeNode): boolean {
  for (const node of tree.ancestry(leafId)) if (node.id === wanted.id) return true;
  return false;
}
