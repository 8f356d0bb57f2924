import { GatewayError } from "../../contract/errors.ts";
import type { TranscriptAddress } from "../../contract/method.ts";
import { contextSpan } from "../../conversation/context.ts";
import type { Compaction } from "../../conversation/entry.ts";
import { givesMessage, type Tree, type TreeNode } from "../../conversation/tree.ts";
import type { SessionDirectory } from "../../sessions/directory.ts";
import type { Session } from "../../sessions/sources.ts";
import { listSessionTranscripts } from "../../sessions/timeline.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { findCheckpoint, ourDetails } from "../stored.ts";

/** A point in a session's history. */
export interface BranchTip {
  transcript: Transcript;
  leafId: string | null;
}

export interface PastCompaction {
  session: Session;
  entry: Compaction;
  /** Right after it. */
  after: BranchTip;
}

/** A compaction by its id, or the last one of the active branch. */
export async function findCompaction(
  sessions: SessionDirectory,
  address: TranscriptAddress,
  entryId?: string,
): Promise<PastCompaction> {
  const { session, transcript } = await sessions.open(address);
  const node = await transcript.query((tree) => (entryId ? tree.get(entryId) : contextSpan(tree).boundary));
  if (node?.type !== "compaction") {
    throw entryId
      ? new GatewayError("invalid", `Entry ${entryId} is not a compaction.`)
      : new GatewayError("nothing-to-do", `Session ${session.key} has no compaction to undo.`);
  }
  return { session, entry: (await transcript.get(node.id)) as Compaction, after: { transcript, leafId: node.id } };
}

/**
 * Where the conversation stood just before a compaction. A successor holds the compaction without what it summarised,
 * so of all the transcripts that hold that point, this is the newest with the fullest context there.
 * It is not `whole` if the transcript that the compaction was made in is gone.
 */
export async function findTipBefore(
  sessions: SessionDirectory,
  { session, entry, after }: PastCompaction,
): Promise<BranchTip & { whole: boolean }> {
  const parentId = await after.transcript.query((tree) => tree.parentOf(tree.get(entry.id))?.id ?? null);
  const own = { transcript: after.transcript, leafId: parentId };
  const recorded = ourDetails(entry)?.predecessor ?? findCheckpoint(session, entry.id)?.preCompaction;
  const header = await after.transcript.header();
  // Older versions of OpenClaw kept a copy of the transcript with each checkpoint.
  const mayBeElsewhere = header?.parentSession || (recorded && recorded.sessionId !== header?.id);
  if (!mayBeElsewhere) return { ...own, whole: true };
  const timeline = await listSessionTranscripts(sessions, session);
  let best = { ...own, size: -1 };
  for (const { transcript, sessionId } of timeline) {
    const tree = await transcript.whole();
    const before = nodeBefore(tree, entry.id, recorded?.sessionId === sessionId ? recorded.leafId : undefined);
    if (!before) continue;
    const size = contextLength(tree, before);
    const winsTie = size === best.size && best.transcript !== after.transcript;
    if (size > best.size || winsTie) best = { transcript, leafId: before.id, size };
  }
  const whole =
    !header?.parentSession ||
    !recorded?.sessionId ||
    timeline.some(({ sessionId }) => sessionId === recorded.sessionId);
  return { transcript: best.transcript, leafId: best.leafId, whole };
}

/** The parent of a tree's copy of a compaction; in a predecessor, which has none, the leaf that was recorded. */
function nodeBefore(tree: Tree, compactionId: string, recordedLeafId: string | undefined): TreeNode | undefined {
  const copy = tree.find(compactionId);
  if (copy) return tree.parentOf(copy);
  return recordedLeafId ? tree.find(recordedLeafId) : undefined;
}

function contextLength(tree: Tree, at: TreeNode): number {
  const { kept, later, boundary } = contextSpan(tree, at.id);
  return [...kept, ...later].filter(givesMessage).length + (boundary ? 1 : 0);
}
