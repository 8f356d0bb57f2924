import { randomUUID } from "node:crypto";
import type { LossReport } from "../contract/compaction.ts";
import { GatewayError } from "../contract/errors.ts";
import type { Choice } from "../ledger/choices.ts";
import type { LedgerItem } from "../ledger/item.ts";
import { buildLedger, type Ledger } from "../ledger/ledger.ts";
import { LossCheck, listFacts } from "../ledger/losses.ts";
import { markQuotedRules } from "../ledger/rule-list.ts";
import { joinSummary, replaceLedgerHeadings, splitSummary } from "../ledger/summary.ts";
import type { TokenCounts } from "../models/token-counts.ts";
import type { NotesAndChoices } from "../rules/service.ts";
import { maskSecrets } from "../secrets.ts";
import { elideAt } from "../text.ts";
import { UNCALIBRATED } from "../tokens/calibration.ts";
import type { ContextMeter } from "../views/context/meter.ts";
import { describeModelInput, reportLosses } from "./history/losses.ts";
import { listSent, type Plan } from "./plan.ts";
import {
  findQuotedRules,
  flagInventedQuotes,
  type IsTyped,
  NOT_TYPED,
  tidyNarrative,
  typedAmong,
} from "./summarise/audit.ts";
import { DIGEST_HEADING, writeDigest } from "./summarise/digest.ts";
import type { Narrative } from "./summarise/stages.ts";
import { safeguardSuffix } from "./summarise/suffix.ts";
import { isSafeguard } from "./summarise/summariser.ts";

/** Our count is an estimate, and the ledger should be within its budget by the provider's too. */
const LEDGER_FILL = 0.97;
/** Of the narrative's size, what goes to saying where things stand. */
const STATE_SHARE = 0.4;
/** Of what the ledger leaves of the history's size, the most that the narrative may take, so that room is freed. */
const NARRATIVE_SHARE = 0.6;
const SUFFIX_SHARE = 0.35;
/** However large the ledger, what a summariser wrote may have this much of the narrative's size. */
const LEAST_SHARE = 0.25;
/** More than most text has, so that a first try is not too short. */
const CHARS_PER_TOKEN = 4.5;
const MIN_CHARS = 40;

/** All that is known before a model is called. */
export interface DraftMaterial {
  plan: Plan;
  history: NotesAndChoices;
  /** In a draft, its `items` are those that the summary holds now. */
  ledger: Ledger;
}

/** A summary that is ready to commit. */
export interface Draft extends DraftMaterial {
  id: string;
  summary: string;
  summaryTokens: number;
  /** What the user kept, retired or corrected in it. */
  choices: Choice[];
  model: string | null;
  cost: number;
  usage?: TokenCounts;
  durationMs: number;
  /** Made once from all the facts, so that a revision need not go through them again. */
  lookups: { loss: LossCheck; isTyped: IsTyped };
}

type CountTokens = (text: string) => Promise<number>;

/** The ledger of a history, within the plan's budget. */
export function writeLedger(meter: ContextMeter, plan: Plan, { notes, choices }: NotesAndChoices): Promise<Ledger> {
  // The session's calibration is only fitted, so the tokenizer's own count holds where it is the larger.
  const calibrations = [plan.context.calibration, UNCALIBRATED];
  return buildLedger(
    {
      notes,
      choices,
      tail: listTail(plan),
      kinds: plan.settings.identifierPolicy === "strict" ? ["request", "file", "identifier"] : ["request", "file"],
      budget: Math.floor(plan.ledgerTokens * LEDGER_FILL),
      stateBudget: Math.floor(plan.narrativeTokens * STATE_SHARE),
    },
    async (text) => Math.max(...(await Promise.all(calibrations.map((each) => meter.estimateText(text, each))))),
  );
}

/** The entries that stay in the context after the summary. */
export function listTail({ kept }: Plan): Set<string> {
  return new Set(listSent(kept).map(({ entryId }) => entryId));
}

/** What the narrative may take: its size, less what has gone to saying where things stand. */
export function sizeNarrative({ plan, ledger }: DraftMaterial): number {
  return Math.max(plan.narrativeTokens - ledger.stateSize, Math.floor(plan.narrativeTokens * (1 - STATE_SHARE)));
}

/** Puts the ledger around a narrative, whatever that says. With no narrative, the local digest takes its place. */
export async function writeDraft(
  meter: ContextMeter,
  material: DraftMaterial,
  narrative: Narrative | undefined,
): Promise<Draft> {
  const { plan, history } = material;
  const { resume } = plan.request;
  if (narrative) markQuotedRules(history.notes, narrative.answers.flatMap(findQuotedRules));
  const ledger = narrative ? await writeLedger(meter, plan, history) : material.ledger;
  const model = narrative?.model ?? resume?.model ?? null;
  const lookups = {
    loss: new LossCheck(listFacts(history.notes, ledger.rules, history.choices)),
    isTyped: typedAmong(model ? listTypedWords(material) : []),
  };
  const draft = {
    id: randomUUID(),
    plan,
    history,
    ledger,
    lookups,
    choices: [],
    model,
    cost: narrative?.cost ?? 0,
    usage: narrative?.usage,
    durationMs: 0,
  };
  if (resume) return withSummary(meter, draft, resume.summary);

  const count: CountTokens = (text) => meter.estimateText(text, plan.context.calibration);
  const room = Math.min(sizeNarrative(material), Math.floor((plan.replacedTokens - ledger.size) * NARRATIVE_SHARE));
  const text = narrative ? await fitNarrative(draft, narrative, room, count) : await fitDigest(draft, room, count);
  return withSummary(
    meter,
    draft,
    joinSummary({ ledger: ledger.text, narrative: replaceLedgerHeadings(text), state: ledger.state }),
  );
}

export async function withSummary(
  meter: ContextMeter,
  draft: Omit<Draft, "summary" | "summaryTokens">,
  summary: string,
): Promise<Draft> {
  const { calibration } = draft.plan.context;
  return {
    ...draft,
    summary,
    summaryTokens: (await meter.estimateText(summary, calibration)) + Math.round(calibration[1]),
  };
}

async function fitDigest({ plan, history, ledger }: DraftMaterial, room: number, count: CountTokens): Promise<string> {
  const input = {
    ...history,
    ledger,
    messages: listSent(plan.summarised),
    previousSummary: plan.previous?.summary,
    focus: plan.request.focus,
  };
  return (await fitText(room, count, (chars) => writeDigest(input, chars))) || DIGEST_HEADING;
}

async function fitNarrative(
  { plan, ledger, lookups }: Pick<Draft, "plan" | "ledger" | "lookups">,
  { text, model }: Narrative,
  room: number,
  count: CountTokens,
): Promise<string> {
  const tokens = await count(text);
  if (tokens >= plan.replacedTokens) {
    throw new GatewayError(
      "model",
      `The summary by ${model}, at ${tokens} tokens, is no smaller than the ${plan.replacedTokens} that it would replace.`,
    );
  }
  const suffix = isSafeguard(plan.settings)
    ? await fitSuffix(plan, Math.max(room * SUFFIX_SHARE, room - tokens), count)
    : "";
  const allowance = Math.max(room - (await count(suffix)), plan.narrativeTokens * LEAST_SHARE);
  const masked = tidyNarrative(maskSecrets(text), ledger.rules);
  const fitted =
    (await count(masked)) <= allowance
      ? masked
      : await fitText(allowance, count, (chars) => elideAt("\n", masked, chars));
  // After the trimming, which could part a quotation from its flag.
  return [flagInventedQuotes(fitted, lookups.isTyped).narrative.trim(), suffix].filter(Boolean).join("\n\n");
}

function fitSuffix({ summarised, kept, settings }: Plan, maxTokens: number, count: CountTokens): Promise<string> {
  return fitText(maxTokens, count, (chars) =>
    safeguardSuffix(listSent(summarised), kept, settings.recentTurnsPreserve, chars),
  );
}

/** Writes a text to a size in characters, then smaller, until it fits a size in tokens. Empty if it never does. */
export async function fitText(
  maxTokens: number,
  count: CountTokens,
  write: (chars: number) => string,
): Promise<string> {
  for (let chars = Math.floor(maxTokens * CHARS_PER_TOKEN); chars > MIN_CHARS; ) {
    const text = write(chars);
    const tokens = await count(text);
    if (tokens <= maxTokens) return text;
    chars = Math.floor(Math.min(chars, text.length) * (maxTokens / tokens) * 0.97);
  }
  return "";
}

/** All that the user is known to have typed. Quotations in an earlier summary of ours were checked when it was made. */
function listTypedWords({ plan: { previous }, history: { notes } }: DraftMaterial): string[] {
  const checked = previous?.isOurs ? splitSummary(previous.summary).narrative.split("\n") : [];
  const typed = [...notes.messages.values()].flatMap(
    ({ text, statements }) => text || statements.map((one) => one.text),
  );
  return [...typed, ...checked.filter((line) => !line.includes(NOT_TYPED))];
}

export function countTokensAfter({ plan, summaryTokens }: Draft): number {
  return plan.fixedTokens + summaryTokens + plan.keptTokens;
}

/** What the model would no longer have after this draft. */
export function reportDraftLosses({ plan, history, summary, ledger, model, lookups }: Draft): LossReport {
  const modelInput = describeModelInput(summary, plan.kept, ledger.items);
  const { invented } = flagInventedQuotes(model ? modelInput.narrative : "", lookups.isTyped);
  return reportLosses(
    lookups.loss,
    modelInput,
    { transcriptId: plan.session.transcriptId, notes: history.notes },
    invented,
  );
}

/** Throws unless committing this is safe and saves something. */
export function requireWorthwhile({ plan, summary, summaryTokens, ledger }: Draft): void {
  if (!summary.trim()) throw new GatewayError("invalid", "An empty summary cannot replace the history.");
  requireRoom(plan, summaryTokens, ledger.items);
  const { replacedTokens } = plan;
  if (summaryTokens >= replacedTokens) {
    throw new GatewayError(
      "nothing-to-do",
      `Compacting would save nothing: the summary and ledger take ${summaryTokens} tokens, and what they would replace ${replacedTokens}.`,
    );
  }
}

/** Throws if the ledger alone rules a compaction out, so that nothing is spent on a narrative for it. */
export function requireLedgerWorthwhile({ plan, ledger }: DraftMaterial): void {
  const { items, size: tokens } = ledger;
  requireRoom(plan, tokens, items);
  if (tokens >= plan.replacedTokens) {
    throw new GatewayError(
      "nothing-to-do",
      "Compacting would save nothing: this is nearly all your own words and what you keep, which still fit in the ledger word for word. To drop some, retire them in a preview.",
    );
  }
}

function requireRoom({ fixedTokens, window }: Plan, tokens: number, ledger: readonly LedgerItem[]): void {
  if (!window || fixedTokens + tokens < window) return;
  const hasKept = ledger.some(({ kept }) => kept);
  const cure = hasKept
    ? "Stop keeping some messages in the Rules tab, or use a model with a larger window."
    : "Use a model with a larger window.";
  throw new GatewayError(
    "too-large",
    `The system prompt and the ${hasKept ? "kept messages" : "summary"} would fill the window of ${window} tokens. ${cure}`,
  );
}
