import { asRecord } from "../../json.ts";
import { PIN } from "../../transcript/entry.ts";
import { messageOfEntry } from "../../transcript/message.ts";
import type { TreeNode } from "../../transcript/tree.ts";
import { ourDetails } from "../details.ts";
import { FactCollector } from "./collector.ts";
import { isMessage, type LedgerItem, readItems, withPin } from "./item.ts";
import { isSaid, type Unseen, type UnseenRequest, unseenEntries } from "./unseen.ts";

/** The agent's and the tools' identifiers are sought only this far back, which is beyond any one window. */
const NEAR_BYTES = 16 * 2 ** 20;

export interface GatherRequest extends UnseenRequest {
  /** The messages that stay in the context, and so need no ledger. */
  keptIds: ReadonlySet<string>;
  /** The requests that are still being worked on. */
  openIds: ReadonlySet<string>;
  signal?: AbortSignal;
}

export interface Gathered {
  items: LedgerItem[];
  retired: string[];
}

/** Every fact that a ledger could hold: those of the previous ledger, and those of the original entries since. */
export async function gatherFacts(request: GatherRequest): Promise<Gathered> {
  const { transcript, keptIds, openIds } = request;
  const unseen = await unseenEntries(request);
  const { pins, retirements, marks } = await transcript.query((tree) => tree);
  const collected = await collect(request, unseen, (id) => pins.get(id) === true || openIds.has(id));

  // A pin on something that had already left the context brings its own copy.
  const pinEntries = await transcript.entries(marks.filter(({ detail }) => detail === PIN));
  const copies = readItems(pinEntries.map(({ data }) => asRecord(data).fact));
  const restored = copies.filter(({ id }) => pins.get(id) && !keptIds.has(id));

  const everRetired = [...(unseen.previous?.retired ?? []), ...retirements.keys()];
  const retired = new Set(everRetired.filter((id) => retirements.get(id) !== false));
  const items = restored.reduce(putBack, collected).map((item) => ({
    ...withPin(item, pins.get(item.id) ?? item.pinned === true),
    open: openIds.has(item.id) || undefined,
  }));
  return { items: items.filter((item) => belongs(item) && !retired.has(item.id)), retired: [...retired] };
}

async function collect(
  { keptIds, signal }: GatherRequest,
  { stretches, previous }: Unseen,
  isWanted: (entryId: string) => boolean,
): Promise<LedgerItem[]> {
  const collector = new FactCollector(isWanted);
  for (const item of previous?.ledger ?? []) collector.carry(item);
  let bytesLeft = stretches.flatMap(({ nodes }) => nodes).reduce((sum, { length }) => sum + length, 0);
  for (const { transcript, nodes } of stretches) {
    let at = 0;
    for await (const entry of transcript.stream(nodes)) {
      signal?.throwIfAborted();
      const node = nodes[at++] as TreeNode;
      bytesLeft -= node.length;
      const message = isSaid(node) && !keptIds.has(node.id) && !ourDetails(entry) ? messageOfEntry(entry) : undefined;
      if (message) collector.add(message, bytesLeft > NEAR_BYTES);
    }
  }
  return collector.items();
}

/** In place of its excerpt, or else where it was said: a withdrawal must not come before its rule. */
function putBack(items: LedgerItem[], copy: LedgerItem): LedgerItem[] {
  const own = items.findIndex(({ id }) => id === copy.id);
  if (own >= 0) return items.with(own, copy);
  const lastEarlier = items.findLastIndex(({ time }) => time !== undefined && time <= (copy.time ?? 0));
  return items.toSpliced(lastEarlier + 1, 0, copy);
}

/** A message that no person typed stays only while it is pinned or open. */
function belongs(item: LedgerItem): boolean {
  return !isMessage(item) || !item.author || Boolean(item.pinned || item.open);
}
