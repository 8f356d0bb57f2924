import { type ContextSpan, contextSpan } from "../../context/rebuild.ts";
import type { SessionDirectory } from "../../sessions/directory.ts";
import type { Session } from "../../sessions/sources.ts";
import { timelineOf } from "../../sessions/timeline.ts";
import type { Transcript } from "../../transcript/transcript.ts";
import { givesMessage, isBoundary, type TreeNode } from "../../transcript/tree.ts";
import { type OurDetails, ourDetails } from "../details.ts";

export interface UnseenRequest {
  sessions: SessionDirectory;
  session: Session;
  transcript: Transcript;
  /** The end of the context. */
  leafId: string | null;
  /** Reads on behind other programs' compactions, to win back what they dropped. */
  deep: boolean;
}

export interface Stretch {
  transcript: Transcript;
  nodes: TreeNode[];
}

/** Awaited before a transcript is read as a whole. */
type BeforeScan = (transcript: Transcript) => Promise<void>;

/** The entries that no ledger has seen yet, and the ledger that covers what lies before them. */
export interface Unseen {
  /** Oldest first, as are the nodes of each. */
  stretches: Stretch[];
  previous?: OurDetails;
}

interface Walk {
  /** Oldest first. */
  nodes: TreeNode[];
  previous?: OurDetails;
  /** It passed another program's compaction and reached the file's start, so there may be more in a parent. */
  goesOn: boolean;
}

export async function unseenEntries(request: UnseenRequest, beforeScan: BeforeScan): Promise<Unseen> {
  const stretches: Stretch[] = [];
  let { transcript, leafId } = request;
  for (;;) {
    const { nodes, previous, goesOn } = await walkBack(transcript, leafId, request.deep, beforeScan);
    const parent = goesOn ? await parentOf(request, transcript) : undefined;
    if (!parent || stretches.some((stretch) => stretch.transcript === parent)) {
      return { stretches: [{ transcript, nodes }, ...stretches], previous };
    }
    // A successor holds copies of the entries that it kept; up to the newest of those, its parent has the full story.
    await beforeScan(parent);
    const parentTree = await parent.whole();
    const lastCopy = nodes.findLastIndex((node) => isSaid(node) && parentTree.find(node.id));
    stretches.unshift({ transcript, nodes: nodes.slice(lastCopy + 1) });
    [transcript, leafId] = [parent, nodes[lastCopy]?.id ?? parentTree.leafId];
  }
}

/** Oldest first. */
export function nodesOf({ kept, boundary, later }: ContextSpan): TreeNode[] {
  return [...kept, ...(boundary ? [boundary] : []), ...later];
}

/** A message or a summary, as opposed to bookkeeping. */
export function isSaid(node: TreeNode): boolean {
  return givesMessage(node) || isBoundary(node);
}

/** From a leaf back to a ledger, a reset or the start of the file. */
async function walkBack(
  transcript: Transcript,
  leafId: string | null,
  deep: boolean,
  beforeScan: BeforeScan,
): Promise<Walk> {
  // Nearly always the last compaction is ours, and a tail read is enough.
  const span = await transcript.query((tree) => contextSpan(tree, leafId));
  const previous = await ledgerAt(transcript, span.boundary);
  if (previous || !deep) return { nodes: nodesOf(span), previous, goesOn: false };

  await beforeScan(transcript);
  const tree = await transcript.whole();
  const passed: TreeNode[] = [];
  for (const node of tree.ancestry(leafId, true)) {
    passed.push(node);
    if (!isBoundary(node)) continue;
    const ours = await ledgerAt(transcript, node);
    if (ours || node.type === "reset") {
      return { nodes: [...contextSpan(tree, node.id).kept, ...passed.reverse()], previous: ours, goesOn: false };
    }
  }
  return { nodes: passed.reverse(), goesOn: passed.some(({ type }) => type === "compaction") };
}

/** What a node stores of ours, if it is a compaction. */
export async function ledgerAt(transcript: Transcript, node: TreeNode | undefined): Promise<OurDetails | undefined> {
  return node?.type === "compaction" ? ourDetails((await transcript.entries([node]))[0]) : undefined;
}

async function parentOf({ sessions, session }: UnseenRequest, transcript: Transcript): Promise<Transcript | undefined> {
  if (!(await transcript.header())?.parentSession) return undefined;
  const stops = await timelineOf(sessions, session);
  const parentId = stops.find((stop) => stop.transcriptId === transcript.source.transcriptId)?.parentSessionId;
  return stops.findLast(({ sessionId }) => sessionId === parentId)?.transcript;
}
