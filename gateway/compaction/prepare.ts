import type { CompactionConfig } from "../config/schema.ts";
import { proseOf } from "../conversation/message.ts";
import type { Core } from "../core.ts";
import type { ReportProgress } from "../home/activities.ts";
import { Pace } from "../pace.ts";
import type { Session } from "../sessions/sources.ts";
import { windowOf } from "../sessions/window.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { ourDetails } from "./details.ts";
import { type Gathered, type GatherRequest, gatherFacts } from "./ledger/gather.ts";
import type { LedgerItem } from "./ledger/item.ts";
import type { Pasts } from "./ledger/past.ts";
import { buildLedger, type CountTexts, type Ledger, MOST_CHARS_PER_TOKEN } from "./ledger/select.ts";
import { narrativeOf } from "./ledger/text.ts";
import { type Plan, planCompaction } from "./plan.ts";
import type { CompactionRequest } from "./request.ts";

/** For a session whose model nobody knows. */
const ASSUMED_WINDOW = 200_000;
/** Our count is an estimate, and the ledger should be within its budget by the provider's too. */
const LEDGER_FILL = 0.9;

/** A planned compaction with all that is needed to write it. Making one changes nothing and calls no model. */
export interface Job {
  request: CompactionRequest;
  session: Session;
  transcript: Transcript;
  settings: CompactionConfig;
  knownWindow?: number;
  plan: Plan;
  facts: Gathered;
  /** The ledger before any summariser has pointed out rules. */
  ledger: Ledger;
  previousNarrative?: string;
  /** The models to summarise with; none means the local digest. */
  refs: string[];
  /** In the session's tokens. */
  count: CountTexts;
}

/** A job before its facts are gathered. */
export type Outline = Omit<Job, "facts" | "ledger">;

export interface Preparation {
  core: Core;
  pasts: Pasts;
  signal: AbortSignal;
  report: ReportProgress;
}

export async function prepareJob(preparation: Preparation, request: CompactionRequest): Promise<Job> {
  const outline = await outlineJob(preparation.core, request);
  const facts = await gatherFacts(gatherRequestOf(preparation, outline));
  return { ...outline, facts, ledger: await ledgerFor(outline, facts.items, new Pace(preparation.signal)) };
}

/** The most that a job's ledger will take. A long past fills it whatever is chosen, so nothing is chosen yet. */
export async function ledgerTokensOf(preparation: Preparation, outline: Outline): Promise<number> {
  const budget = ledgerBudgetOf(outline);
  const enoughChars = budget * MOST_CHARS_PER_TOKEN;
  const { items, abridged } = await gatherFacts({ ...gatherRequestOf(preparation, outline), enoughChars });
  const { tokens } = await ledgerFor(outline, items, new Pace(preparation.signal));
  return abridged ? Math.max(budget, tokens) : tokens;
}

export async function outlineJob(core: Core, request: CompactionRequest): Promise<Outline> {
  const { sessions, meter, models, config } = core;
  const settings = config.get().agents.defaults.compaction;
  const { session, transcript } = await sessions.open({ key: request.key });
  const context = await meter.measure(transcript);
  const knownWindow = request.window ?? (await windowOf(core, session, context.model)).window;
  const plan = planCompaction(context, settings, knownWindow ?? ASSUMED_WINDOW, request);
  const { compaction, calibration } = context;
  const chosen = settings.model ? [settings.model] : models.chainFor(session.agentId, session.row);
  const count: CountTexts = (texts) => meter.estimateTexts(texts, calibration);
  return {
    request,
    session,
    transcript,
    settings,
    knownWindow,
    plan,
    previousNarrative: plan.previous && narrativeOf(proseOf(plan.previous), ourDetails(compaction)?.ledger ?? []),
    refs: request.useModel ? chosen : [],
    count,
  };
}

function gatherRequestOf({ core, ...preparation }: Preparation, { session, transcript, plan }: Outline): GatherRequest {
  const { context, kept, openIds } = plan;
  const keptIds = new Set(kept.map(({ entryId }) => entryId));
  const place = { sessions: core.sessions, session, transcript, leafId: context.leafId };
  return { ...preparation, ...place, keptIds, openIds, deep: true };
}

function ledgerBudgetOf({ plan }: Outline): number {
  return Math.floor(plan.ledgerTokens * LEDGER_FILL);
}

/** The ledger of these facts within the job's budget. */
export function ledgerFor(job: Outline, items: readonly LedgerItem[], pace: Pace): Promise<Ledger> {
  const wanted = items.filter(
    ({ kind, pinned }) => kind !== "identifier" || pinned || job.settings.identifierPolicy === "strict",
  );
  return buildLedger(wanted, ledgerBudgetOf(job), job.count, pace);
}
