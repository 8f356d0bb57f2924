import { contextSpan } from "../../context/rebuild.ts";
import { asRecord } from "../../json.ts";
import { Pace } from "../../pace.ts";
import { PIN } from "../../transcript/entry.ts";
import { isMessage, type LedgerItem, readItems, withPin } from "./item.ts";
import { type PastRequest, type Pasts, wantedIdsOf } from "./past.ts";
import { readInto } from "./read.ts";
import type { UnseenRequest } from "./unseen.ts";

export interface GatherRequest extends UnseenRequest, Pick<PastRequest, "keptIds" | "openIds" | "signal" | "report"> {
  pasts: Pasts;
  /** For a caller that only wants a size: of a past with more text than this, only the pins are given. */
  enoughChars?: number;
}

export interface Gathered {
  items: LedgerItem[];
  retired: string[];
  /** The past had more than `enoughChars`. */
  abridged: boolean;
}

/** Every fact that a ledger could hold: those of the previous ledger, and those of the original entries since. */
export async function gatherFacts(request: GatherRequest): Promise<Gathered> {
  const { transcript, leafId, keptIds, openIds, enoughChars = Number.POSITIVE_INFINITY } = request;
  const span = await transcript.query((tree) => contextSpan(tree, leafId));
  const pace = new Pace(request.signal);
  const past = await request.pasts.of({ ...request, span, pace });
  const { pins, retirements, marks } = await transcript.query((tree) => tree);
  const abridged = past.chars > enoughChars;
  const collector = (abridged ? past.pinned : past.all).copy();
  await readInto(collector, past.recent, { keptIds, wantedIds: await wantedIdsOf(request), pace });

  // A pin on something that had already left the context brings its own copy.
  const pinEntries = await transcript.entries(marks.filter(({ detail }) => detail === PIN));
  const copies = readItems(pinEntries.map(({ data }) => asRecord(data).fact));
  const restored = copies.filter(({ id }) => pins.get(id) && !keptIds.has(id));

  const everRetired = [...past.retired, ...retirements.keys()];
  const retired = new Set(everRetired.filter((id) => retirements.get(id) !== false));
  const items = await pace.map(restored.reduce(putBack, collector.items()), (item) => ({
    ...withPin(item, pins.get(item.id) ?? item.pinned === true),
    open: openIds.has(item.id) || undefined,
  }));
  return { items: items.filter((item) => belongs(item) && !retired.has(item.id)), retired: [...retired], abridged };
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
