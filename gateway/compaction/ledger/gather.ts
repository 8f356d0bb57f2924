import { contextSpan } from "../../context/rebuild.ts";
import { asRecord } from "../../json.ts";
import type { SessionDirectory } from "../../sessions/directory.ts";
import type { Session } from "../../sessions/sources.ts";
import { timelineOf } from "../../sessions/timeline.ts";
import { PIN } from "../../transcript/entry.ts";
import { messageOfEntry } from "../../transcript/message.ts";
import type { Transcript } from "../../transcript/transcript.ts";
import { givesMessage, isBoundary, type TreeNode } from "../../transcript/tree.ts";
import { type OurDetails, ourDetails } from "../details.ts";
import { FactCollector } from "./collector.ts";
import { isMessage, type LedgerItem, readItems, withPin } from "./item.ts";

export interface GatherRequest {
  sessions: SessionDirectory;
  session: Session;
  transcript: Transcript;
  /** The end of the context. */
  leafId: string | null;
  /** The messages that stay in the context, and so need no ledger. */
  keptIds: ReadonlySet<string>;
  /** The requests that are still being worked on. */
  openIds: ReadonlySet<string>;
  /** Reads on behind other programs' compactions, to win back what they dropped. */
  deep: boolean;
  signal?: AbortSignal;
}

export interface Gathered {
  items: LedgerItem[];
  retired: string[];
}

interface Stretch {
  transcript: Transcript;
  /** Newest first. */
  nodes: TreeNode[];
}

/** Every fact that a ledger could hold: those of the previous ledger, and those of the original entries since. */
export async function gatherFacts(request: GatherRequest): Promise<Gathered> {
  const { transcript, keptIds, openIds, signal } = request;
  const { stretches, previous } = await uncoveredStretches(request);
  const { pins, retirements, pinNodes } = await transcript.query((tree) => ({
    pins: tree.pins,
    retirements: tree.retirements,
    pinNodes: tree.marks.filter(({ detail }) => detail === PIN),
  }));
  const collector = new FactCollector((id) => pins.get(id) === true || openIds.has(id));
  for (const item of previous?.ledger ?? []) collector.carry(item);
  for (const stretch of stretches.toReversed()) {
    const nodes = stretch.nodes.filter((node) => (givesMessage(node) || isBoundary(node)) && !keptIds.has(node.id));
    for await (const entry of stretch.transcript.stream(nodes.reverse())) {
      signal?.throwIfAborted();
      const message = ourDetails(entry) ? undefined : messageOfEntry(entry);
      if (message) collector.add(message);
    }
  }
  const items = new Map(collector.items().map((item) => [item.id, item]));
  // A pin on something that had already left the context brings its own copy.
  const restored = readItems((await transcript.entries(pinNodes)).map(({ data }) => asRecord(data).fact));
  const lost = restored.filter(({ id }) => pins.get(id) && !keptIds.has(id));
  const ordered = [...lost.filter(({ id }) => !items.has(id)), ...items.values()];
  const whole = new Map(lost.map((item) => [item.id, item]));
  const retired = new Set(
    [...(previous?.retired ?? []), ...retirements.keys()].filter((id) => retirements.get(id) !== false),
  );
  const marked = [...new Map(ordered.map((item) => [item.id, whole.get(item.id) ?? item])).values()].map((item) => ({
    ...withPin(item, pins.get(item.id) ?? item.pinned === true),
    open: openIds.has(item.id) || undefined,
  }));
  const belongs = (item: LedgerItem): boolean => !isMessage(item) || !item.author || Boolean(item.pinned || item.open);
  return { items: marked.filter((item) => belongs(item) && !retired.has(item.id)), retired: [...retired] };
}

/** The entries that no ledger has seen yet, newest first, and the ledger that covers what lies before them. */
async function uncoveredStretches(request: GatherRequest): Promise<{ stretches: Stretch[]; previous?: OurDetails }> {
  const stretches: Stretch[] = [];
  let { transcript, leafId } = request;
  for (;;) {
    const { nodes, previous, ended } = await walkBack(transcript, leafId, request.deep);
    const compacted = nodes.some(({ type }) => type === "compaction");
    const parent = !ended && compacted ? await parentOf(request, transcript) : undefined;
    if (!parent || stretches.some((stretch) => stretch.transcript === parent)) {
      return { stretches: [...stretches, { transcript, nodes }], previous };
    }
    // A successor holds copies of the entries that it kept; from the newest of those on, its parent has the full story.
    const parentTree = await parent.whole();
    const shared = nodes.findIndex((node) => (givesMessage(node) || isBoundary(node)) && parentTree.find(node.id));
    stretches.push({ transcript, nodes: shared < 0 ? nodes : nodes.slice(0, shared) });
    [transcript, leafId] = [parent, nodes[shared]?.id ?? parentTree.leafId];
  }
}

async function walkBack(
  transcript: Transcript,
  leafId: string | null,
  deep: boolean,
): Promise<{ nodes: TreeNode[]; previous?: OurDetails; ended: boolean }> {
  // Nearly always the last compaction is ours, and a tail read is enough.
  const span = await transcript.query((tree) => contextSpan(tree, leafId));
  const previous = ourDetails((await transcript.entries(span.boundary ? [span.boundary] : []))[0]);
  if (previous || !deep) {
    return {
      nodes: [...span.kept, ...(span.boundary ? [span.boundary] : []), ...span.later].reverse(),
      previous,
      ended: true,
    };
  }
  const tree = await transcript.whole();
  const nodes: TreeNode[] = [];
  for (const node of tree.ancestry(leafId, true)) {
    nodes.push(node);
    const ours = node.type === "compaction" ? ourDetails((await transcript.entries([node]))[0]) : undefined;
    if (ours || node.type === "reset") {
      return { nodes: [...nodes, ...contextSpan(tree, node.id).kept.reverse()], previous: ours, ended: true };
    }
  }
  return { nodes, ended: false };
}

async function parentOf({ sessions, session }: GatherRequest, transcript: Transcript): Promise<Transcript | undefined> {
  if (!(await transcript.header())?.parentSession) return undefined;
  const stops = await timelineOf(sessions, session);
  const parentId = stops.find((stop) => stop.transcriptId === transcript.source.transcriptId)?.parentSessionId;
  return stops.findLast(({ sessionId }) => sessionId === parentId)?.transcript;
}
