import { randomUUID } from "node:crypto";
import type { CompactionDraft } from "../../contract/compaction.ts";
import type { ReportProgress } from "../../host/activities.ts";
import type { Choice } from "../../ledger/choices.ts";
import type { LedgerItem } from "../../ledger/item.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { LossCheck, listFacts, toMaskedFact } from "../../ledger/losses.ts";
import { renderLedger } from "../../ledger/render.ts";
import { markQuotedRules } from "../../ledger/rule-list.ts";
import { toKeptItem } from "../../ledger/stored.ts";
import { joinSummary, readEdits, splitSummary } from "../../ledger/summary.ts";
import { describeModelInput, reportLosses } from "../history/losses.ts";
import { type Job, sizeNarrative, writeLedger } from "../plan/prepare.ts";
import { findQuotedRules, flagInventedQuotes, type IsTyped, typedAmong } from "./audit.ts";
import { finishNarrative, listTypedWords } from "./finish.ts";
import { type Narrator, narrate } from "./narrate.ts";

/** Of what the ledger leaves of the history's size, the most that the narrative may take, so that room is freed. */
const NARRATIVE_SHARE = 0.6;

/** A summary that is ready to commit. */
export interface Draft {
  id: string;
  job: Job;
  summary: string;
  /** Its `items` are those that the summary holds now. */
  ledger: Ledger;
  /** What the user kept, retired or corrected in it. */
  choices: Choice[];
  summaryTokens: number;
  model: string | null;
  cost: number;
  durationMs: number;
  /** Made once from all the facts, so that a revision need not go through them again. */
  lookups: { loss: LossCheck; isTyped: IsTyped };
}

/** Writes the narrative, and puts the ledger around it whatever it says. */
export async function writeDraft(
  narrator: Narrator,
  job: Job,
  signal: AbortSignal,
  report: ReportProgress,
): Promise<Draft> {
  const started = performance.now();
  const { plan, notes, choices, request } = job;
  const narration = request.resume ? undefined : await narrate(narrator, job, signal, report);
  report({ phase: "Building the ledger" });
  if (narration) markQuotedRules(notes, narration.answers.flatMap(findQuotedRules));
  const ledger = narration ? await writeLedger(job) : job.ledger;
  const model = narration?.model ?? request.resume?.model ?? null;
  const lookups = {
    loss: new LossCheck(listFacts(notes, ledger.rules, choices)),
    isTyped: typedAmong(model ? listTypedWords(job) : []),
  };
  const draft = {
    id: randomUUID(),
    job,
    lookups,
    ledger,
    choices: [],
    model,
    cost: narration?.cost ?? 0,
    durationMs: 0,
  };
  if (request.resume) return withSummary(draft, request.resume.summary);
  const room = Math.min(sizeNarrative(job), Math.floor((plan.replacedTokens - ledger.size) * NARRATIVE_SHARE));
  const narrative = await finishNarrative({ ...job, ledger }, narration, room, lookups.isTyped);
  const summary = joinSummary({ ledger: ledger.text, narrative, state: ledger.state });
  return withSummary({ ...draft, durationMs: Math.round(performance.now() - started) }, summary);
}

async function withSummary(draft: Omit<Draft, "summary" | "summaryTokens">, summary: string): Promise<Draft> {
  const [tokens = 0] = await draft.job.count([summary]);
  return { ...draft, summary, summaryTokens: tokens + Math.round(draft.job.plan.context.calibration[1]) };
}

/** A draft after the user's changes, typed into its text or chosen from its lists. They hold for later ledgers too. */
export function reviseDraft(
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
  return withSummary({ ...draft, ledger: { ...draft.ledger, items }, choices }, rewritten);
}

/** Where it was said: a withdrawal must not come before its rule. */
function putInOrder(items: LedgerItem[], added: LedgerItem): LedgerItem[] {
  const later = items.findIndex(
    ({ kind, time = 0 }) => (kind === "rule" || kind === "pin") && time > (added.time ?? 0),
  );
  return items.toSpliced(later < 0 ? items.length : later, 0, added);
}

export function tokensAfter({ job: { plan }, summaryTokens }: Draft): number {
  return plan.fixedTokens + summaryTokens + plan.keptTokens;
}

export function viewOfDraft(draft: Draft): CompactionDraft {
  const { job, summary, ledger, lookups } = draft;
  const modelInput = describeModelInput(summary, job.plan.kept, ledger.items);
  const { invented } = flagInventedQuotes(draft.model ? modelInput.narrative : "", lookups.isTyped);
  return {
    draftId: draft.id,
    summary,
    leafId: job.plan.context.leafId,
    firstKeptEntryId: job.plan.kept[0]?.entryId ?? null,
    tokensBefore: job.plan.tokensBefore,
    tokensAfter: tokensAfter(draft),
    model: draft.model,
    ledger: ledger.items.map(toMaskedFact),
    loss: reportLosses(lookups.loss, modelInput, job, invented),
  };
}
