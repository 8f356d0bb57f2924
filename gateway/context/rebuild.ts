import { GatewayError } from "../contract/errors.ts";
import type { Message } from "../conversation/message.ts";
import type { Entry } from "../transcript/entry.ts";
import { messageOfEntry } from "../transcript/message.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { givesMessage, isBoundary, knownLeafId, type Tree, type TreeNode } from "../transcript/tree.ts";
import { sumOf } from "../units.ts";

/** A context is held in memory, where text can take twice this, and the runtime's heap ends at 4 GB. */
const MAX_CONTEXT_BYTES = 1200 * 2 ** 20;

/** The entries that make up a context, each list oldest first. */
export interface ContextSpan {
  leafId: string | null;
  /** The last compaction or reset on the branch. */
  boundary?: TreeNode;
  /** Before the boundary, and carried over it. */
  kept: TreeNode[];
  later: TreeNode[];
}

export type ContextMessage = Message & {
  /** Made before the summary that now precedes it, so its usage and its signed thinking are stale. */
  kept: boolean;
};

export interface Context {
  span: ContextSpan;
  leafId: string | null;
  /** The compaction whose summary is the first message. */
  compaction?: Entry;
  messages: ContextMessage[];
}

/**
 * Walks back from an entry, by default the leaf, only as far as the model would see. It ends sooner at an entry
 * after the boundary that `isEnough`.
 */
export function contextSpan(
  tree: Tree,
  at: string | null = tree.leafId,
  isEnough?: (node: TreeNode) => boolean,
): ContextSpan {
  const span: ContextSpan = { leafId: knownLeafId(tree, at), kept: [], later: [] };
  const earlier: TreeNode[] = [];
  for (const node of tree.ancestry(at)) {
    if (span.boundary) {
      earlier.push(node);
      if (node.id !== span.boundary.firstKeptId) continue;
      span.kept = earlier.reverse();
      break;
    }
    if (!isBoundary(node)) {
      span.later.push(node);
      if (isEnough?.(node)) break;
      continue;
    }
    span.boundary = node;
    if (!node.firstKeptId || node.firstKeptId === node.id) break;
  }
  span.later.reverse();
  return span;
}

/** What the model is given at an entry: the last summary, the kept tail, then all later messages. */
export async function rebuildContext(transcript: Transcript, at?: string | null): Promise<Context> {
  const span = await transcript.query((tree) => contextSpan(tree, at));
  if (sumOf([...span.kept, ...span.later].filter(givesMessage).map(({ length }) => length)) > MAX_CONTEXT_BYTES) {
    throw new GatewayError(
      "too-large",
      "This context takes over 1,200 MB, which is too much to load. It can still be read, searched and exported, and /new starts afresh.",
    );
  }
  const [compaction] = await transcript.entries(span.boundary?.type === "compaction" ? [span.boundary] : []);
  const messages: ContextMessage[] = [];
  const add = (entry: Entry, kept: boolean): void => {
    const message = messageOfEntry(entry);
    if (message) messages.push({ ...message, kept });
  };
  if (compaction) add(compaction, false);
  for await (const entry of transcript.stream(span.kept.filter(givesMessage))) add(entry, true);
  for await (const entry of transcript.stream(span.later.filter(givesMessage))) add(entry, false);
  return { span, leafId: span.leafId, compaction, messages };
}
