import type { EntryState, EntryView, TranscriptPage } from "../../contract/transcript.ts";
import type { Entry } from "../../conversation/entry.ts";
import type { Tree, TreeNode } from "../../conversation/tree.ts";
import { sumOf } from "../../shared/units.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { renderEntryBody } from "./view.ts";

const PAGE_BLOCK_CHARS = 12_000;
/** A page up to this size is read once and held. Of a larger one, only a few entries are held at a time. */
const HELD_BYTES = 2 ** 22;

export interface PageQuery {
  leafId?: string;
  before?: string;
  after?: string;
  around?: string;
  limit: number;
}

type Placement = Pick<EntryView, "pinned" | "gapBefore">;

interface Placed extends Placement {
  node: TreeNode;
}

type PagePlan = Omit<TranscriptPage, "entries" | "problems" | "transcriptId"> & { placed: Placed[] };

export async function readPage(
  transcript: Transcript,
  query: PageQuery,
  findStates: (ids: string[], atHand: ReadonlyMap<string, Entry>) => Promise<ReadonlyMap<string, EntryState>>,
  maxChars = PAGE_BLOCK_CHARS,
): Promise<TranscriptPage> {
  const { placed, ...plan } = await transcript.query((tree) => planPage(tree, query));
  const nodes = placed.map(({ node }) => node);
  const isHeld = sumOf(nodes.map(({ length }) => length)) <= HELD_BYTES;
  const held = await transcript.list(isHeld ? nodes : []);
  const states = await findStates(
    nodes.map(({ id }) => id),
    new Map(held.map((entry) => [entry.id, entry])),
  );
  const entries: EntryView[] = [];
  for await (const entry of isHeld ? held : transcript.read(nodes)) {
    const { node, ...placement } = placed[entries.length] as Placed;
    const { id, time } = entry;
    entries.push({
      ...renderEntryBody(entry, maxChars),
      ...placement,
      state: "outside",
      ...states.get(id),
      id,
      type: node.type,
      time,
    });
  }
  return { transcriptId: transcript.source.transcriptId, ...plan, entries, problems: await transcript.problems() };
}

function planPage(tree: Tree, query: PageQuery): PagePlan {
  const anchorId = query.before ?? query.after ?? query.around;
  const anchor = anchorId === undefined ? undefined : tree.get(anchorId);
  const asked = query.leafId ?? tree.leafId;
  const found = walk(tree, asked, anchor, query);
  if (found || !anchor) return found as PagePlan;
  return walk(tree, tipBelow(tree, anchor), anchor, query) as PagePlan;
}

/** Undefined if the anchor is not on this branch. */
function walk(tree: Tree, leafId: string | null, anchor: TreeNode | undefined, query: PageQuery): PagePlan | undefined {
  const { limit } = query;
  // How many entries the page takes from the anchor on, going back.
  let fromAnchor = limit;
  if (query.before) fromAnchor = limit + 1;
  else if (query.after) fromAnchor = 0;
  else if (query.around) fromAnchor = Math.ceil(limit / 2);
  const line: TreeNode[] = [];
  let end = anchor ? Number.POSITIVE_INFINITY : limit;
  for (const node of tree.ancestry(leafId, true)) {
    if (node === anchor) end = line.length + fromAnchor;
    if (line.push(node) > end) break;
  }
  if (end === Number.POSITIVE_INFINITY) return undefined;
  const start = Math.max(0, end - limit);
  const placed = line.slice(start, end).map((node) => ({
    node,
    pinned: tree.pins.get(node.id) || undefined,
    gapBefore: tree.hasMissingParent(node) || undefined,
  }));
  return {
    leafId,
    active: leafId === tree.leafId,
    placed: placed.reverse(),
    hasEarlier: line.length > end,
    hasLater: start > 0,
  };
}

/** The end of the newest branch through an entry. */
function tipBelow(tree: Tree, entry: TreeNode): string {
  const below = new Set([entry.id]);
  let tip = entry.id;
  for (const node of tree.nodes) {
    if (node.index <= entry.index || !node.parentId || !below.has(node.parentId)) continue;
    below.add(node.id);
    tip = node.id;
  }
  return tip;
}
