import { GatewayError } from "../contract/errors.ts";
import type { Core } from "../core.ts";
import type { Session } from "../sessions/sources.ts";
import { estimatedUsage } from "../store/row.ts";
import type { NewEntry } from "../transcript/entry.ts";
import { knownLeafId, type Tree, type TreeNode } from "../transcript/tree.ts";
import { summariseBranch } from "./branch-summary.ts";
import { freshnessOf, isDue } from "./freshness.ts";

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
export async function branchSession(core: Core, key: string, point: BranchPoint): Promise<Branched> {
  const session = await core.sessions.get(key);
  const before = core.sessions.transcriptOf(session);
  const { fromId, targetId, left } = await before.query((tree) => planMove(tree, point));
  if (fromId === targetId) throw new GatewayError("nothing-to-do", "The conversation already continues from there.");
  const summary = await summariseBranch(before.stream(left), "before" in point);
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
  const { tokens } = await core.meter.measure(transcript);
  const now = core.now();
  // Whoever picks a place to go on from does not want their next message to start afresh.
  const renewed = isDue((await freshnessOf(core, session)).next, now) ? { sessionStartedAt: now } : {};
  const fields = { ...estimatedUsage(tokens || undefined), ...renewed, lastInteractionAt: now, updatedAt: now };
  return { session: await core.writer.update(key, () => fields), previousLeafId: fromId };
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
