import { applyClearings } from "./clearings.ts";
import type { Entry } from "./entry.ts";
import type { Message } from "./message.ts";
import { givesMessage, isBoundary, knownLeafId, type Tree, type TreeNode } from "./tree.ts";

/** The entries that make up a context, each list oldest first. */
export interface ContextSpan {
  leafId: string | null;
  /** The last compaction or reset on the branch. */
  boundary?: TreeNode;
  /** Before the boundary, and carried over it. */
  kept: TreeNode[];
  later: TreeNode[];
  /** How many of the kept entries are sent before the summary. */
  summaryAt: number;
}

export type ContextMessage = Message & {
  /** Made before the summary that now precedes it, so its usage and its signed thinking are stale. */
  kept: boolean;
};

/**
 * Walks back from an entry, by default the leaf, only as far as the model would see. It ends sooner at an entry
 * after the boundary that `isEnough`.
 */
export function contextSpan(
  tree: Tree,
  at: string | null = tree.leafId,
  isEnough?: (node: TreeNode) => boolean,
): ContextSpan {
  const span: ContextSpan = { leafId: knownLeafId(tree, at), kept: [], later: [], summaryAt: 0 };
  const earlier: TreeNode[] = [];
  for (const node of tree.ancestry(at)) {
    if (span.boundary) {
      earlier.push(node);
      if (node.id !== span.boundary.firstKeptId) continue;
      const { lastKeptId } = span.boundary;
      span.kept = earlier
        .slice(
          Math.max(
            0,
            earlier.findIndex(({ id }) => id === lastKeptId),
          ),
        )
        .reverse();
      break;
    }
    if (!isBoundary(node)) {
      span.later.push(node);
      if (isEnough?.(node)) break;
      continue;
    }
    span.boundary = node;
    if (node.keptIds) {
      const [before = [], after = []] = [node.keptIds.before, node.keptIds.after].map((ids) =>
        ids.flatMap((id) => tree.find(id) ?? []),
      );
      Object.assign(span, { kept: [...before, ...after], summaryAt: before.length });
    }
    if (!node.firstKeptId || node.firstKeptId === node.id) break;
  }
  span.later.reverse();
  return span;
}

/** The entries that give or edit a context's messages, in the order in which those are sent. */
export function listContextNodes({ boundary, kept, later, summaryAt }: ContextSpan): TreeNode[] {
  // An earlier summary stays only where it is kept by name.
  const counts = (node: TreeNode): boolean =>
    givesMessage(node) ||
    node.type === "context_edit" ||
    (node.type === "compaction" && (node === boundary || !!boundary?.keptIds));
  return [...kept.slice(0, summaryAt), ...(boundary ? [boundary] : []), ...kept.slice(summaryAt), ...later].filter(
    counts,
  );
}

/** Given the entries of `listContextNodes(span)`, or some of them and all its edits. */
export function buildContextMessages({ kept, later }: ContextSpan, entries: readonly Entry[]): ContextMessage[] {
  const keptIds = new Set(kept.map(({ id }) => id));
  const edits = new Map(entries.filter((entry) => entry.type === "edit").map((edit) => [edit.targetId, edit.blocks]));
  return applyClearings(entries, [...kept, ...later]).flatMap(({ id, message }) => {
    const blocks = edits.get(id);
    return message && blocks !== null ? { ...message, blocks: blocks ?? message.blocks, kept: keptIds.has(id) } : [];
  });
}
