import type { CompactionConfig } from "../../config/schema.ts";
import { proseOf } from "../../conversation/message.ts";
import type { Core } from "../../core.ts";
import type { ReportProgress } from "../../host/activities.ts";
import { buildLedger, type Ledger } from "../../ledger/ledger.ts";
import { splitSummary } from "../../ledger/summary.ts";
import type { NotesAndChoices, RuleService } from "../../rules/service.ts";
import type { Session } from "../../sessions/sources.ts";
import { ASSUMED_WINDOW } from "../../sessions/window.ts";
import type { Transcript } from "../../sources/reader/transcript.ts";
import { UNCALIBRATED } from "../../tokens/calibration.ts";
import { type Plan, planCompaction } from "./plan.ts";
import type { CompactionRequest } from "./request.ts";

/** Our count is an estimate, and the ledger should be within its budget by the provider's too. */
const LEDGER_FILL = 0.97;
/** Of the narrative's size, what goes to saying where things stand. */
const STATE_SHARE = 0.4;

export type CountTexts = (texts: readonly string[]) => Promise<number[]>;

/** A planned compaction with all that is needed to write it. Making one changes nothing and calls no model. */
export interface Job extends NotesAndChoices {
  request: CompactionRequest;
  session: Session;
  transcript: Transcript;
  settings: CompactionConfig;
  knownWindow?: number;
  plan: Plan;
  /** The ledger before any summariser has pointed out rules. */
  ledger: Ledger;
  previousNarrative?: string;
  /** The models to summarise with; none means the local digest. */
  refs: string[];
  /** In the session's tokens. */
  count: CountTexts;
  /** The larger of that and the tokenizer's own count, since the session's is only fitted. */
  countWarily(text: string): Promise<number>;
}

export interface Preparation {
  core: Core;
  ruleService: RuleService;
  signal: AbortSignal;
  report: ReportProgress;
}

export async function prepareJob(preparation: Preparation, request: CompactionRequest): Promise<Job> {
  const { core, ruleService, signal, report } = preparation;
  const { sessions, meter, models, config } = core;
  const settings = config.get().agents.defaults.compaction;
  const { session, transcript } = await sessions.open({ key: request.key });
  const at = request.resume?.leafId ?? undefined;
  // The sizes are those that the gauge shows, and the messages are whole where a request shortens them.
  const { tokens, fixedTokens, window, messages: sent } = await core.contexts.view(session, transcript, at);
  const measured = await meter.measure(transcript, at);
  const sizes = new Map(sent.map(({ entryId, tokens }) => [entryId, tokens]));
  const messages = measured.messages.map((whole) => ({ ...whole, tokens: sizes.get(whole.entryId) ?? whole.tokens }));
  const context = { ...measured, messages, tokens, fixedTokens };
  const knownWindow = request.window ?? window;
  const plan = planCompaction(context, settings, knownWindow ?? ASSUMED_WINDOW, request);
  const chosen = settings.model ? [settings.model] : models.chainFor(session.agentId, session.row);
  const count: CountTexts = (texts) => meter.estimateTexts(texts, context.calibration);
  const place = { transcript, leafId: context.leafId };
  const job = {
    ...(await ruleService.read(session, { signal, report, budget: plan.ledgerTokens }, place)),
    request,
    session,
    transcript,
    settings,
    knownWindow,
    plan,
    previousNarrative: plan.previous && splitSummary(proseOf(plan.previous)).narrative,
    refs: request.useModel && !request.resume ? chosen : [],
    count,
    countWarily: async (text: string) =>
      Math.max(...(await Promise.all([context.calibration, UNCALIBRATED].map((fit) => meter.estimateText(text, fit))))),
  };
  return { ...job, ledger: await writeLedger(job) };
}

/** The entries that stay in the context after the summary. */
export function listTail({ plan }: Pick<Job, "plan">): Set<string> {
  return new Set(plan.kept.filter(({ omitted }) => !omitted).map(({ entryId }) => entryId));
}

/** The ledger of a job's notes, within its budget. */
export function writeLedger(job: Omit<Job, "ledger">): Promise<Ledger> {
  const { notes, choices, plan, settings } = job;
  return buildLedger(
    {
      notes,
      choices,
      tail: listTail(job),
      kinds: settings.identifierPolicy === "strict" ? ["request", "file", "identifier"] : ["request", "file"],
      budget: Math.floor(plan.ledgerTokens * LEDGER_FILL),
      stateBudget: Math.floor(plan.narrativeTokens * STATE_SHARE),
    },
    job.countWarily,
  );
}

/** What the narrative may take: its size, less what has gone to saying where things stand. */
export function sizeNarrative({ plan, ledger }: Pick<Job, "plan" | "ledger">): number {
  return Math.max(plan.narrativeTokens - ledger.stateSize, Math.floor(plan.narrativeTokens * (1 - STATE_SHARE)));
}
