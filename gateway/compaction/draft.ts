import { randomUUID } from "node:crypto";
import type { CompactionDraft } from "../contract/compaction.ts";
import type { ReportProgress } from "../home/activities.ts";
import { Pace } from "../pace.ts";
import { type LedgerItem, withoutRepeats, withPin } from "./ledger/item.ts";
import { markQuotedRules } from "./ledger/quoted-rules.ts";
import { joinSummary, narrativeOf, renderLedger } from "./ledger/text.ts";
import { TextFinder } from "./ledger/text-finder.ts";
import { normalised } from "./ledger/wording.ts";
import { LossCheck } from "./loss.ts";
import { flagInventedQuotes, type IsTyped, quotedRulesIn, typedAmong } from "./narrative/audit.ts";
import { finishNarrative, typedWords } from "./narrative/finish.ts";
import { type Narrator, narrate } from "./narrative/narrate.ts";
import { type Job, ledgerFor } from "./prepare.ts";

/** Of what the ledger leaves of the history's size, the most that the narrative may take, so that room is freed. */
const NARRATIVE_SHARE = 0.6;

/** A summary that is ready to commit. */
export interface Draft {
  id: string;
  job: Job;
  summary: string;
  ledger: LedgerItem[];
  retired: string[];
  summaryTokens: number;
  model: string | null;
  cost: number;
  durationMs: number;
  /** Made once from all the facts, so that a revision need not go through them again. */
  lookups: { loss: LossCheck; isTyped: IsTyped; places: Map<string, number>; distinct: LedgerItem[] };
}

/** Writes the narrative, then adds the ledger whatever the narrative says. */
export async function writeDraft(
  narrator: Narrator,
  job: Job,
  signal: AbortSignal,
  report: ReportProgress,
): Promise<Draft> {
  const started = performance.now();
  const { plan, facts } = job;
  const narration = await narrate(narrator, job, signal, report);
  report({ phase: "Building the ledger" });
  const quotes = narration?.answers.flatMap(quotedRulesIn);
  const pace = new Pace(signal);
  const ledger = quotes ? await ledgerFor(job, await markQuotedRules(facts.items, quotes, pace), pace) : job.ledger;
  const lookups = {
    distinct: withoutRepeats(facts.items),
    loss: await LossCheck.of(facts.items, plan.kept, pace),
    isTyped: await typedAmong(narration ? typedWords(job) : [], pace),
    places: new Map<string, number>(),
  };
  await pace.each(facts.items, ({ id }, at) => lookups.places.set(id, at));
  const room = Math.min(plan.narrativeTokens, Math.floor((plan.replacedTokens - ledger.tokens) * NARRATIVE_SHARE));
  const narrative = await finishNarrative(job, narration, room, lookups.isTyped);
  const draft = {
    id: randomUUID(),
    job,
    lookups,
    ledger: ledger.items,
    retired: facts.retired,
    model: narration?.model ?? null,
    cost: narration?.cost ?? 0,
    durationMs: Math.round(performance.now() - started),
  };
  return withSummary(draft, joinSummary(narrative, ledger.text));
}

async function withSummary(draft: Omit<Draft, "summary" | "summaryTokens">, summary: string): Promise<Draft> {
  const [tokens = 0] = await draft.job.count([summary]);
  return { ...draft, summary, summaryTokens: tokens + Math.round(draft.job.plan.context.calibration[1]) };
}

/** A draft after the user's changes. Deleting an item's text by hand retires it, or it would come back next time. */
export function reviseDraft(
  draft: Draft,
  summary: string,
  keep: readonly string[] = [],
  retire: readonly string[] = [],
): Promise<Draft> {
  // An editor changes line ends without being asked, which deletes nothing.
  const wordings = draft.ledger.map(({ text }) => normalised(text));
  const present = new TextFinder(wordings).foundIn(normalised(summary));
  const deleted = draft.ledger.filter((_item, at) => !present.has(wordings[at] ?? ""));
  const leaving = new Set([...retire, ...deleted.map(({ id }) => id)]);
  const staying = new Map(draft.ledger.filter(({ id }) => !leaving.has(id)).map((item) => [item.id, item]));
  const { places, distinct } = draft.lookups;
  const placeOf = (id: string): number => places.get(id) ?? -1;
  for (const id of keep) {
    const item = draft.job.facts.items[placeOf(id)];
    if (item) staying.set(id, withPin(item, true));
  }
  const ledger = [...staying.values()].sort((a, b) => placeOf(a.id) - placeOf(b.id));
  const retired = [...new Set([...draft.retired, ...leaving])].filter((id) => !keep.includes(id));
  const rewritten =
    keep.length + retire.length > 0
      ? joinSummary(narrativeOf(summary, draft.ledger), renderLedger(ledger, distinct))
      : summary;
  return withSummary({ ...draft, ledger, retired }, rewritten);
}

export function tokensAfter({ job: { plan }, summaryTokens }: Draft): number {
  return plan.fixedTokens + summaryTokens + plan.keptTokens;
}

export function viewOfDraft(draft: Draft): CompactionDraft {
  const { job, summary, ledger, lookups } = draft;
  const { invented } = flagInventedQuotes(draft.model ? narrativeOf(summary, ledger) : "", lookups.isTyped);
  return {
    draftId: draft.id,
    summary,
    firstKeptEntryId: job.plan.kept[0]?.entryId ?? null,
    tokensBefore: job.plan.tokensBefore,
    tokensAfter: tokensAfter(draft),
    model: draft.model,
    ledger: ledger.map((item) => lookups.loss.show(item)),
    loss: lookups.loss.report(job.transcript.source.transcriptId, draft, invented),
  };
}
