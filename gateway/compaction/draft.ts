import { randomUUID } from "node:crypto";
import type { CompactionDraft } from "../contract/compaction.ts";
import type { ReportProgress } from "../home/activities.ts";
import { type LedgerItem, withPin } from "./ledger/item.ts";
import { markQuotedRules } from "./ledger/quoted-rules.ts";
import { withoutRepeats } from "./ledger/select.ts";
import { joinSummary, narrativeOf, renderLedger } from "./ledger/text.ts";
import { normalised } from "./ledger/wording.ts";
import { lossReport, lostFacts, shownFact } from "./loss.ts";
import { flagInventedQuotes, quotedRulesIn } from "./narrative/audit.ts";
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
  const ledger = quotes ? await ledgerFor(job, markQuotedRules(facts.items, quotes)) : job.ledger;
  const room = Math.min(plan.narrativeTokens, Math.floor((plan.replacedTokens - ledger.tokens) * NARRATIVE_SHARE));
  const narrative = await finishNarrative(job, narration, room);
  const draft = {
    id: randomUUID(),
    job,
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
  const edited = normalised(summary);
  const deleted = draft.ledger.filter(({ text }) => !edited.includes(normalised(text)));
  const leaving = new Set([...retire, ...deleted.map(({ id }) => id)]);
  const staying = new Map(draft.ledger.filter(({ id }) => !leaving.has(id)).map((item) => [item.id, item]));
  const { items } = draft.job.facts;
  const ledger = items.flatMap((item) => (keep.includes(item.id) ? withPin(item, true) : (staying.get(item.id) ?? [])));
  const retired = [...new Set([...draft.retired, ...leaving])].filter((id) => !keep.includes(id));
  const rewritten =
    keep.length + retire.length > 0
      ? joinSummary(narrativeOf(summary, draft.ledger), renderLedger(ledger, withoutRepeats(items)))
      : summary;
  return withSummary({ ...draft, ledger, retired }, rewritten);
}

export function tokensAfter({ job: { plan }, summaryTokens }: Draft): number {
  return plan.fixedTokens + summaryTokens + plan.keptTokens;
}

export function viewOfDraft(draft: Draft): CompactionDraft {
  const { job, summary, ledger } = draft;
  const { invented } = flagInventedQuotes(draft.model ? narrativeOf(summary, ledger) : "", typedWords(job));
  const lost = lostFacts(job.facts.items, ledger, summary, job.plan.kept);
  return {
    draftId: draft.id,
    summary,
    firstKeptEntryId: job.plan.kept[0]?.entryId ?? null,
    tokensBefore: job.plan.tokensBefore,
    tokensAfter: tokensAfter(draft),
    model: draft.model,
    ledger: ledger.map(shownFact),
    loss: lossReport(job.transcript.source.transcriptId, job.facts.items, lost, invented),
  };
}
