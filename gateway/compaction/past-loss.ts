import { rebuildContext } from "../context/rebuild.ts";
import { GatewayError } from "../contract/errors.ts";
import type { Params, Result } from "../contract/gateway.ts";
import type { Core } from "../core.ts";
import { asString } from "../json.ts";
import { Pace } from "../pace.ts";
import { maskSecrets } from "../secrets.ts";
import { openRequests } from "./cut.ts";
import { ourDetails } from "./details.ts";
import { gatherFacts } from "./ledger/gather.ts";
import { isMessage, type LedgerItem } from "./ledger/item.ts";
import { Pasts } from "./ledger/past.ts";
import { narrativeOf } from "./ledger/text.ts";
import { LossCheck } from "./loss.ts";
import { flagInventedQuotes, NOT_TYPED, typedAmong } from "./narrative/audit.ts";
import { findCompaction, type PastCompaction, placeBefore } from "./origin.ts";

interface PastLoss {
  transcriptId: string;
  facts: LedgerItem[];
  check: LossCheck;
  ledger: LedgerItem[];
  summary: string;
}

/** What a past compaction, ours or another program's, was given and what it dropped. */
async function lossOf({ sessions, closing }: Core, pasts: Pasts, past: PastCompaction): Promise<PastLoss> {
  const { session, entry, after } = past;
  const { transcript, leafId } = await placeBefore(sessions, past);
  const kept = (await rebuildContext(after.transcript, after.leafId)).messages.slice(1);
  const keptIds = new Set(kept.map(({ entryId }) => entryId));
  const openIds = new Set(
    openRequests((await rebuildContext(transcript, leafId)).messages).map(({ entryId }) => entryId),
  );
  const { items: facts } = await gatherFacts({
    sessions,
    session,
    transcript,
    leafId,
    keptIds,
    openIds,
    pasts,
    signal: closing,
    deep: ourDetails(entry) !== undefined,
  });
  return {
    transcriptId: transcript.source.transcriptId,
    facts,
    check: await LossCheck.of(facts, kept, new Pace(closing)),
    ledger: ourDetails(entry)?.ledger ?? [],
    summary: maskSecrets(asString(entry.summary) ?? ""),
  };
}

export async function detailOf(
  core: Core,
  past: PastCompaction,
  pasts = new Pasts(),
): Promise<Result<"compaction.detail">> {
  const { transcriptId, facts, check, ledger, summary } = await lossOf(core, pasts, past);
  const invented = await inventedQuotesIn(core, pasts, past, narrativeOf(summary, ledger), facts);
  const { pins, retirements } = await core.sessions.transcriptOf(past.session).whole();
  const loss = check.report(transcriptId, { ledger, summary }, invented);
  return {
    summary,
    ledger: ledger.map((item) => ({ ...check.show(item), retired: retirements.get(item.id) || undefined })),
    loss: { ...loss, items: loss.items.map((item) => ({ ...item, kept: pins.get(item.id) || undefined })) },
  };
}

async function inventedQuotesIn(
  core: Core,
  pasts: Pasts,
  past: PastCompaction,
  narrative: string,
  facts: LedgerItem[],
): Promise<string[]> {
  // Ours were checked when they were written.
  if (ourDetails(past.entry)) {
    const flagged = narrative.split("\n").filter((line) => line.includes(NOT_TYPED));
    return quotesNotAmong(core, facts, flagged.join("\n"));
  }
  // Another's may quote from any time, so one that looks invented is checked against all history.
  if ((await quotesNotAmong(core, facts, narrative)).length === 0) return [];
  return quotesNotAmong(core, await everythingSaid(core, pasts, past), narrative);
}

async function quotesNotAmong({ closing }: Core, facts: LedgerItem[], narrative: string): Promise<string[]> {
  if (!narrative) return [];
  const said = facts.filter(isMessage).map(({ text }) => text);
  return flagInventedQuotes(narrative, await typedAmong(said, new Pace(closing))).invented;
}

async function everythingSaid({ sessions, closing }: Core, pasts: Pasts, past: PastCompaction): Promise<LedgerItem[]> {
  const none = new Set<string>();
  const place = await placeBefore(sessions, past);
  const request = { sessions, pasts, session: past.session, ...place, keptIds: none, openIds: none, signal: closing };
  return (await gatherFacts({ ...request, deep: true })).items;
}

/** The whole text of the dropped facts that the user chose from a loss report. */
export async function factsToKeep(
  core: Core,
  params: Params<"compaction.keep">,
  pasts = new Pasts(),
): Promise<LedgerItem[]> {
  const loss = await lossOf(core, pasts, await findCompaction(core.sessions, params, params.entryId));
  const survivors = loss.check.survivors(loss);
  const chosen = loss.facts.filter((fact) => params.factIds.includes(fact.id) && !survivors.has(fact));
  if (chosen.length === 0) throw new GatewayError("not-found", "That compaction dropped no such item.");
  return chosen;
}
