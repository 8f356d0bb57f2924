import { rebuildContext } from "../context/rebuild.ts";
import { GatewayError } from "../contract/errors.ts";
import type { Params, Result } from "../contract/gateway.ts";
import type { Core } from "../core.ts";
import { asString } from "../json.ts";
import { maskSecrets } from "../secrets.ts";
import { openRequests } from "./cut.ts";
import { ourDetails } from "./details.ts";
import { gatherFacts } from "./ledger/gather.ts";
import { isMessage, type LedgerItem } from "./ledger/item.ts";
import { narrativeOf } from "./ledger/text.ts";
import { lossReport, lostFacts, shownFact } from "./loss.ts";
import { flagInventedQuotes, NOT_TYPED } from "./narrative/audit.ts";
import { findCompaction, type PastCompaction, placeBefore } from "./origin.ts";

interface PastLoss {
  transcriptId: string;
  facts: LedgerItem[];
  lost: LedgerItem[];
}

/** What a past compaction, ours or another program's, was given and what it dropped. */
async function lossOf({ sessions }: Core, past: PastCompaction): Promise<PastLoss> {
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
    deep: ourDetails(entry) !== undefined,
  });
  const lost = lostFacts(facts, ourDetails(entry)?.ledger ?? [], maskSecrets(asString(entry.summary) ?? ""), kept);
  return { transcriptId: transcript.source.transcriptId, facts, lost };
}

export async function detailOf(core: Core, past: PastCompaction): Promise<Result<"compaction.detail">> {
  const { transcriptId, facts, lost } = await lossOf(core, past);
  const ledger = ourDetails(past.entry)?.ledger ?? [];
  const summary = maskSecrets(asString(past.entry.summary) ?? "");
  const invented = await inventedQuotesIn(core, past, narrativeOf(summary, ledger), facts);
  const { pins, retirements } = await core.sessions.transcriptOf(past.session).whole();
  const loss = lossReport(transcriptId, facts, lost, invented);
  return {
    summary,
    ledger: ledger.map((item) => ({ ...shownFact(item), retired: retirements.get(item.id) || undefined })),
    loss: { ...loss, items: loss.items.map((item) => ({ ...item, kept: pins.get(item.id) || undefined })) },
  };
}

async function inventedQuotesIn(
  core: Core,
  past: PastCompaction,
  narrative: string,
  facts: LedgerItem[],
): Promise<string[]> {
  // Ours were checked when they were written.
  if (ourDetails(past.entry)) {
    const flagged = narrative.split("\n").filter((line) => line.includes(NOT_TYPED));
    return quotesNotAmong(facts, flagged.join("\n"));
  }
  // Another's may quote from any time, so one that looks invented is checked against all history.
  if (quotesNotAmong(facts, narrative).length === 0) return [];
  return quotesNotAmong(await everythingSaid(core, past), narrative);
}

function quotesNotAmong(facts: LedgerItem[], narrative: string): string[] {
  const said = facts.filter(isMessage).map(({ text }) => text);
  return flagInventedQuotes(narrative, said.join("\n")).invented;
}

async function everythingSaid({ sessions }: Core, past: PastCompaction): Promise<LedgerItem[]> {
  const none = new Set<string>();
  const place = await placeBefore(sessions, past);
  return (await gatherFacts({ sessions, session: past.session, ...place, keptIds: none, openIds: none, deep: true }))
    .items;
}

/** The whole text of the dropped facts that the user chose from a loss report. */
export async function factsToKeep(core: Core, params: Params<"compaction.keep">): Promise<LedgerItem[]> {
  const { lost } = await lossOf(core, await findCompaction(core.sessions, params, params.entryId));
  const chosen = lost.filter(({ id }) => params.factIds.includes(id));
  if (chosen.length === 0) throw new GatewayError("not-found", "That compaction dropped no such item.");
  return chosen;
}
