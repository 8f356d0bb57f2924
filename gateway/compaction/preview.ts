import type { CompactionDraft, CompactionPlan } from "../contract/compaction.ts";
import type { Choice } from "../ledger/choices.ts";
import type { LedgerItem } from "../ledger/item.ts";
import { toMaskedFact } from "../ledger/losses.ts";
import { renderLedger } from "../ledger/render.ts";
import { toKeptItem } from "../ledger/stored.ts";
import { joinSummary, readEdits, splitSummary } from "../ledger/summary.ts";
import type { ContextMeter } from "../views/context/meter.ts";
import { previewOfMessage } from "../views/transcript/view.ts";
import {
  countTokensAfter,
  type Draft,
  type DraftMaterial,
  reportDraftLosses,
  sizeNarrative,
  withSummary,
} from "./draft.ts";

const MAX_CUTS = 300;

export function describePlan(material: DraftMaterial): CompactionPlan {
  const { plan, ledger } = material;
  const { models, settings, request } = plan;
  const step = Math.ceil(plan.cuts.length / MAX_CUTS);
  const cuts = plan.cuts.filter(
    ({ first }, at) => at % step === 0 || first === plan.kept[0] || at === plan.cuts.length - 1,
  );
  return {
    firstKeptEntryId: plan.kept[0]?.entryId ?? null,
    summarisedCount: plan.summarised.length,
    keptCount: plan.kept.length,
    tokensBefore: plan.tokensBefore,
    summarisedTokens: plan.replacedTokens,
    keptTokens: plan.keptTokens,
    summaryTokens: plan.narrativeTokens,
    maxSummaryTokens: plan.maxNarrativeTokens,
    tokensAfter: plan.fixedTokens + sizeNarrative(material) + ledger.size + plan.keptTokens,
    model: settings.provider && request.useModel ? `plugin/${settings.provider}` : (models[0] ?? null),
    cuts: cuts.map(({ first, keptTokens }) => ({
      entryId: first?.entryId ?? null,
      keptTokens,
      preview: first ? previewOfMessage(first) : "",
    })),
  };
}

export function describeDraft(draft: Draft): CompactionDraft {
  const { plan, summary, ledger, model } = draft;
  return {
    draftId: draft.id,
    summary,
    leafId: plan.context.leafId,
    firstKeptEntryId: plan.kept[0]?.entryId ?? null,
    tokensBefore: plan.tokensBefore,
    tokensAfter: countTokensAfter(draft),
    model,
    ledger: ledger.items.map(toMaskedFact),
    loss: reportDraftLosses(draft),
  };
}

/** A draft after the user's changes, typed into its text or chosen from its lists. They hold for later ledgers too. */
export function reviseDraft(
  meter: ContextMeter,
  draft: Draft,
  summary: string,
  time: number,
  { keep = [], retire = [] }: { keep?: readonly string[]; retire?: readonly string[] } = {},
): Promise<Draft> {
  const edits = readEdits(draft.ledger.items, draft.summary, summary, time);
  const kept = draft.lookups.loss.facts
    .filter(({ id, kind }) => keep.includes(id) && kind !== "attachment" && kind !== "secret")
    .map((item) => ({ ...toKeptItem(item), kept: true }));
  const isRetired = ({ id, entryId = "", kind }: LedgerItem): boolean =>
    retire.includes(id) || (kind === "rule" && retire.includes(entryId));
  const staying = edits.items.filter((item) => !isRetired(item) && !keep.includes(item.id));
  const choices = [
    ...draft.choices,
    ...edits.choices,
    ...edits.items.filter(isRetired).map((item): Choice => ({ id: item.id, action: "retire", item, time })),
    ...kept.map((item): Choice => ({ id: item.id, action: "keep", item, time })),
  ];
  const items = kept.reduce(putInOrder, staying);
  const rewritten =
    keep.length + retire.length > 0
      ? joinSummary({ ...splitSummary(summary), ledger: renderLedger(items, draft.ledger.incomplete) })
      : summary;
  return withSummary(meter, { ...draft, ledger: { ...draft.ledger, items }, choices }, rewritten);
}

/** Where it was said: a withdrawal must not come before its rule. */
function putInOrder(items: LedgerItem[], added: LedgerItem): LedgerItem[] {
  const later = items.findIndex(
    ({ kind, time = 0 }) => (kind === "rule" || kind === "pin") && time > (added.time ?? 0),
  );
  return items.toSpliced(later < 0 ? items.length : later, 0, added);
}
