import { randomUUID } from "node:crypto";
import type { CompactionDraft } from "../contract/compaction.ts";
import { GatewayError } from "../contract/errors.ts";
import type { ReportProgress } from "../home/activities.ts";
import { maskSecrets } from "../secrets.ts";
import { elide } from "../text.ts";
import { ourDetails } from "./details.ts";
import { isMessage, type LedgerItem, withPin } from "./ledger/item.ts";
import { markQuotedRules } from "./ledger/passages.ts";
import { joinSummary, LEDGER_HEADING, narrativeOf, renderLedger } from "./ledger/text.ts";
import { lossReport, lostFacts, shownFact } from "./loss.ts";
import { flagInventedQuotes, NOT_TYPED, quotedRulesIn } from "./narrative/audit.ts";
import { DIGEST_HEADING, digestOf } from "./narrative/digest.ts";
import { isSafeguard, type Narration, type Narrator, narrate } from "./narrative/narrate.ts";
import { safeguardSuffix } from "./narrative/suffix.ts";
import { type Job, ledgerFor } from "./prepare.ts";

const SUFFIX_SHARE = 0.35;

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
  const ledger = await ledgerFor(
    job,
    markQuotedRules(facts.items, narration?.answers.map(quotedRulesIn).join("\n") ?? ""),
  );
  // Where the user's own words are most of the history, little room is left before nothing is saved.
  const room = Math.min(plan.narrativeTokens, Math.floor((plan.replacedTokens - ledger.tokens) * 0.6));
  const narrative = narration
    ? await finishNarration(job, narration, room)
    : await fitText(
        job,
        room,
        (chars) => digestOf(job.previousNarrative, plan.summarised, chars, job.request.focus),
        DIGEST_HEADING,
      );
  const draft = {
    id: randomUUID(),
    job,
    ledger: ledger.items,
    retired: facts.retired,
    model: narration?.model ?? null,
    cost: narration?.cost ?? 0,
    durationMs: Math.round(performance.now() - started),
  };
  return withSummary(draft, joinSummary(narrative.replaceAll(LEDGER_HEADING, "Ledger"), ledger.text));
}

async function finishNarration(job: Job, { text, model }: Narration, room: number): Promise<string> {
  const { plan, settings } = job;
  const [tokens = 0] = await job.count([text]);
  if (tokens >= plan.replacedTokens) {
    throw new GatewayError(
      "model",
      `The summary by ${model}, at ${tokens} tokens, is no smaller than the ${plan.replacedTokens} that it would replace.`,
    );
  }
  const sent = plan.summarised.filter(({ omitted }) => !omitted);
  const suffix = isSafeguard(job)
    ? await fitText(
        job,
        Math.max(room * SUFFIX_SHARE, room - tokens),
        (chars) => safeguardSuffix(sent, plan.kept, settings.recentTurnsPreserve, chars),
        "",
      )
    : "";
  const [suffixTokens = 0] = await job.count([suffix]);
  const { narrative } = flagInventedQuotes(maskSecrets(text), typedWords(job));
  const allowance = Math.max(room - suffixTokens, Math.min(tokens, plan.narrativeTokens / 4));
  const fits = tokens <= allowance;
  return joinSummary(
    fits ? narrative : await fitText(job, allowance, (chars) => trimLines(narrative, chars), ""),
    suffix,
  );
}

/** Cuts between lines, so that no quotation loses the flag at the end of its line. */
function trimLines(text: string, chars: number): string {
  const trimmed = elide(text, chars);
  return text.includes(NOT_TYPED) ? trimmed.replace(/.*(\n\[… \d+ characters left out …\]\n).*/, "$1") : trimmed;
}

/** Writes a text to a size in characters, then smaller, until it fits a size in tokens. */
async function fitText(job: Job, maxTokens: number, write: (chars: number) => string, least: string): Promise<string> {
  for (let chars = Math.floor(maxTokens * 4.5); chars > 40; ) {
    const text = write(chars);
    const [tokens = 0] = await job.count([text]);
    if (tokens <= maxTokens) return text;
    chars = Math.floor(Math.min(chars, text.length) * (maxTokens / tokens) * 0.97);
  }
  return least;
}

/** All that the user is known to have typed. Quotations in an earlier summary of ours were checked when it was made. */
function typedWords({ facts, plan, previousNarrative }: Job): string {
  const checked = ourDetails(plan.context.compaction) ? (previousNarrative ?? "").split("\n") : [];
  const typed = facts.items.filter((item) => isMessage(item) && !item.author).map(({ text }) => text);
  return [...typed, ...checked.filter((line) => !line.includes(NOT_TYPED))].join("\n");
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
  const leaving = new Set([
    ...retire,
    ...draft.ledger.filter(({ text }) => !summary.includes(text)).map(({ id }) => id),
  ]);
  const present = new Map(draft.ledger.filter(({ id }) => !leaving.has(id)).map((item) => [item.id, item]));
  const ledger = draft.job.facts.items.flatMap((item) =>
    keep.includes(item.id) ? withPin(item, true) : (present.get(item.id) ?? []),
  );
  const retired = [...new Set([...draft.retired, ...leaving])].filter((id) => !keep.includes(id));
  const incomplete = ledger.filter(isMessage).length < draft.job.facts.items.filter(isMessage).length;
  const rewritten =
    keep.length + retire.length > 0
      ? joinSummary(narrativeOf(summary, draft.ledger), renderLedger(ledger, incomplete))
      : summary;
  return withSummary({ ...draft, ledger, retired }, rewritten);
}

export function tokensAfter({ job: { plan }, summaryTokens }: Draft): number {
  return plan.fixedTokens + summaryTokens + plan.keptTokens;
}

/** Throws unless committing this draft is safe and saves something. */
export function requireWorthwhile({ job: { plan, knownWindow }, summary, summaryTokens, ledger }: Draft): void {
  if (!summary.trim()) throw new GatewayError("invalid", "An empty summary cannot replace the history.");
  if (summaryTokens >= plan.replacedTokens) {
    throw new GatewayError(
      "nothing-to-do",
      `Compacting would save nothing: the summary and ledger take ${summaryTokens} tokens, and what they would replace ${plan.replacedTokens}.`,
    );
  }
  if (knownWindow && plan.fixedTokens + summaryTokens >= knownWindow) {
    const cure = ledger.some(({ pinned }) => pinned) ? "Unpin some messages." : "Use a model with a larger window.";
    throw new GatewayError(
      "too-large",
      `The system prompt and the summary alone would fill the window of ${knownWindow} tokens. ${cure}`,
    );
  }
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
