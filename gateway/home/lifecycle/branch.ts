import { findCompaction } from "../../compaction/history/origin.ts";
import { undoCompaction } from "../../compaction/history/undo.ts";
import { GatewayError } from "../../contract/errors.ts";
import { knownLeafId, type Tree, type TreeNode } from "../../conversation/tree.ts";
import type { OpenedTranscript } from "../../sessions/directory.ts";
import type { Session } from "../../sessions/sources.ts";
import type { NewEntry } from "../../sources/session-format/stored-entry.ts";
import { findCompactionAfterCopy } from "../../views/context/rotations.ts";
import { estimatedUsage } from "../store/row.ts";
import { summariseBranch } from "./branch-summary.ts";
import type { LifecycleCore } from "./feature.ts";
import { checkFreshness, isDue } from "./freshness.ts";

/** "before" leaves the entry itself behind, as editing a message does. */
export type BranchPoint = { at: string } | { before: string };

export interface Branched {
  session: Session;
  previousLeafId: string | null;
}

interface Move {
  fromId: string | null;
  targetId: string | null;
  /** Oldest first. */
  left: TreeNode[];
}

/** Moves the leaf. Nothing is removed: the branch that is left stays in the tree. */
export async function branchSession(core: LifecycleCore, key: string, point: BranchPoint): Promise<Branched> {
  const { transcript: before } = await core.sessions.open({ key });
  const move = await before.query((tree) => planMove(tree, point));
  const { fromId, left } = move;
  if (fromId === move.targetId)
    throw new GatewayError("nothing-to-do", "The conversation already continues from there.");
  const summary = await summariseBranch(before.read(left), "before" in point);
  const entryId = "at" in point ? point.at : point.before;
  const { session, transcript: whole } = await leaveCopiedTail(core, key, entryId);
  // A record that only the successor holds stands for the place right before its compaction.
  const targetId = await whole.query((tree) => (tree.find(entryId) ? planMove(tree, point).targetId : tree.leafId));
  const entries: NewEntry[] = [{ type: "leaf", targetId }];
  if (summary) entries.push({ type: "branch_summary", fromId, summary });
  const transcript = await core.writer.withLock(
    key,
    async (locked) => {
      await locked.append(entries);
      return locked.transcript;
    },
    { sessionId: session.row.sessionId },
  );
  const { tokens } = await core.contexts.view(session, transcript);
  const now = core.now();
  // Whoever picks a place to go on from does not want their next message to start afresh.
  const renewed = isDue((await checkFreshness(core, session)).next, now) ? { sessionStartedAt: now } : {};
  const fields = { ...estimatedUsage(tokens || undefined), ...renewed, lastInteractionAt: now, updatedAt: now };
  return {
    session: await core.writer.update(key, () => fields),
    previousLeafId: whole.source.location === before.source.location ? fromId : null,
  };
}

/** Going on from a successor's copy of the kept tail would lose both the summary and what it replaced. */
async function leaveCopiedTail(core: LifecycleCore, key: string, entryId: string): Promise<OpenedTranscript> {
  const opened = await core.sessions.open({ key });
  const compaction = await findCompactionAfterCopy(opened.transcript, entryId);
  if (!compaction) return opened;
  await undoCompaction(core, await findCompaction(core.sessions, { key }, compaction.id));
  const earlier = await core.sessions.open({ key });
  return earlier.session.row.sessionId === opened.session.row.sessionId ? earlier : leaveCopiedTail(core, key, entryId);
}

function planMove(tree: Tree, point: BranchPoint): Move {
  const chosen = "at" in point ? tree.get(point.at) : tree.parentOf(tree.get(point.before));
  const targetId = knownLeafId(tree, chosen?.id ?? null);
  const fromId = knownLeafId(tree, tree.leafId);
  const target = tree.ancestry(targetId);
  const left: TreeNode[] = [];
  // Both lines run towards the top of the file, so stepping the later one finds where they meet.
  let other = target.next().value;
  for (const node of tree.ancestry(fromId)) {
    while (other && other.index > node.index) other = target.next().value;
    if (other === node) break;
    left.push(node);
  }
  return { fromId, targetId, left: left.reverse() };
}
