import type { Fact, FactKind, LossReport } from "../contract/compaction.ts";
import { maskSecrets } from "../secrets.ts";
import { maskedEnds } from "../text.ts";
import { type Message, textOf } from "../transcript/message.ts";
import { factOf, type LedgerItem } from "./ledger/item.ts";
import { normalised } from "./ledger/wording.ts";

const MAX_ITEMS = 500;
const ITEM_CHARS = 4000;
const ORDER: FactKind[] = ["pin", "request", "file", "identifier"];

/** The facts whose exact text is neither in a summary nor in the messages kept after it. */
export function lostFacts(
  facts: readonly LedgerItem[],
  ledger: readonly LedgerItem[],
  summary: string,
  kept: readonly Message[],
): LedgerItem[] {
  const carried = new Set(ledger.map(({ text }) => text));
  const present = normalised([summary, ...kept.map((message) => maskSecrets(textOf(message)))].join("\n"));
  return facts.filter(({ text }) => !carried.has(text) && !present.includes(normalised(text)));
}

export function lossReport(
  transcriptId: string,
  facts: readonly LedgerItem[],
  lost: readonly LedgerItem[],
  inventedQuotes: string[],
): LossReport {
  const ofKind = (items: readonly LedgerItem[], kind: FactKind): LedgerItem[] =>
    items.filter((item) => item.kind === kind);
  const counts = ORDER.map((kind) => [kind, { total: ofKind(facts, kind).length, lost: ofKind(lost, kind).length }]);
  const items = ORDER.flatMap((kind) => ofKind(lost, kind).sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0))).slice(
    0,
    MAX_ITEMS,
  );
  return { transcriptId, items: items.map(shownFact), counts: Object.fromEntries(counts), inventedQuotes };
}

export function shownFact(item: LedgerItem): Fact {
  return { ...factOf(item), text: maskedEnds(item.text, ITEM_CHARS) };
}
