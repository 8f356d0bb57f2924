import type { CompactionConfig } from "../config/schema.ts";
import type { Core } from "../core.ts";
import type { Session } from "../sessions/sources.ts";
import { windowOf } from "../sessions/window.ts";
import { proseOf } from "../transcript/message.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { ourDetails } from "./details.ts";
import { type Gathered, gatherFacts } from "./ledger/gather.ts";
import type { LedgerItem } from "./ledger/item.ts";
import { buildLedger, type CountTexts, type Ledger } from "./ledger/select.ts";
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

export async function prepareJob(core: Core, request: CompactionRequest): Promise<Job> {
  const { sessions, meter, models, config } = core;
  const settings = config.get().agents.defaults.compaction;
  const { session, transcript } = await sessions.open({ key: request.key });
  const context = await meter.measure(transcript);
  const knownWindow = request.window ?? (await windowOf(core, session, context.model)).window;
  const plan = planCompaction(context, settings, knownWindow ?? ASSUMED_WINDOW, request);
  const keptIds = new Set(plan.kept.map(({ entryId }) => entryId));
  const { leafId, compaction, calibration } = context;
  const facts = await gatherFacts({
    sessions,
    session,
    transcript,
    leafId,
    keptIds,
    openIds: plan.openIds,
    deep: true,
    signal: request.signal,
  });
  const chosen = settings.model ? [settings.model] : models.chainFor(session.agentId, session.row);
  const count: CountTexts = (texts) => meter.estimateTexts(texts, calibration);
  return {
    request,
    session,
    transcript,
    settings,
    knownWindow,
    plan,
    facts,
    previousNarrative: plan.previous && narrativeOf(proseOf(plan.previous), ourDetails(compaction)?.ledger ?? []),
    refs: request.useModel ? chosen : [],
    ledger: await ledgerFor({ settings, plan, count }, facts.items),
    count,
  };
}

/** The ledger of these facts within the job's budget. */
export function ledgerFor(
  { settings, plan, count }: Pick<Job, "settings" | "plan" | "count">,
  items: readonly LedgerItem[],
): Promise<Ledger> {
  const wanted = items.filter(
    ({ kind, pinned }) => kind !== "identifier" || pinned || settings.identifierPolicy === "strict",
  );
  return buildLedger(wanted, Math.floor(plan.ledgerTokens * LEDGER_FILL), count);
}
