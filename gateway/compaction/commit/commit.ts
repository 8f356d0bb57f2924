import type { CompactionResult } from "../../contract/compaction.ts";
import { GatewayError, toWireError } from "../../contract/errors.ts";
import { givesMessage, isBoundary, type Tree, type TreeNode } from "../../conversation/tree.ts";
import type { Core } from "../../core.ts";
import type { SessionRow } from "../../home/store/row.ts";
import type { LockedTranscript, TranscriptFields } from "../../home/store/writer.ts";
import { type Choices, resolveChoices } from "../../ledger/choices.ts";
import { storeLedger } from "../../ledger/stored.ts";
import { markChoice } from "../../rules/marks.ts";
import type { RuleService } from "../../rules/service.ts";
import { type NewEntry, newEntryId } from "../../sources/session-format/stored-entry.ts";
import { listTail } from "../plan/prepare.ts";
import { requireWorthwhile } from "../plan/worthwhile.ts";
import { type Draft, tokensAfter, viewOfDraft } from "../summarise/draft.ts";
import { type Placement, rowAfterCompaction } from "./checkpoint.ts";
import type { OurDetails } from "./details.ts";
import { successorSeed } from "./successor.ts";

/** Writes a draft as the session's next compaction. It holds the write lock only for this, and checks the leaf again. */
export async function commitDraft(
  core: Core,
  ruleService: RuleService,
  draft: Draft,
  signal?: AbortSignal,
): Promise<CompactionResult> {
  const { job, summary, model } = draft;
  requireWorthwhile(job, draft);
  const { key, row } = job.session;
  const { leafId: _before, ...placed } = await core.writer.withLock(
    key,
    (locked) => write(core, ruleService, draft, locked, signal),
    { sessionId: row.sessionId, signal },
  );
  // What was kept while the summary was being written is not in its text, which must stay as it was shown.
  await ruleService.remind(key).catch((error) => warnAfterCommit(core, error));
  return { ...placed, summary, model, tokensBefore: job.plan.tokensBefore, dropped: viewOfDraft(draft).loss.items };
}

/** The compaction stands once its entry is written, so what fails later must not be told as its failure. */
function warnAfterCommit({ log }: Core, error: unknown): void {
  log.warn("a compaction was written, and its bookkeeping failed", { code: toWireError(error).code });
}

async function write(
  core: Core,
  ruleService: RuleService,
  draft: Draft,
  locked: LockedTranscript,
  signal?: AbortSignal,
): Promise<Placement> {
  const { session, transcript, leafId } = locked;
  const { job } = draft;
  const added = await transcript.query((tree) => addedSince(tree, job.plan.context.leafId));
  const placement = await place(core, draft, locked, added);
  const predecessor =
    job.settings.truncateAfterCompaction && leafId ? { sessionId: session.row.sessionId, leafId } : undefined;
  const choices = resolveChoices([...(await ruleService.readOwnChoices(session)), ...draft.choices]);
  const entries = [compactionEntry(draft, placement, predecessor, choices), ...draft.choices.map(markChoice)];
  const changeRow = (row: SessionRow, target: TranscriptFields): Partial<SessionRow> =>
    rowAfterCompaction(row, job, placement, target, core.now());

  signal?.throwIfAborted();
  if (predecessor) {
    const seed = await successorSeed(transcript, placement, entries, core.now());
    const successor = await core.writer.writeTranscript(session.key, seed);
    await core.writer.switchTranscript(session, successor, (row) => changeRow(row, successor));
  } else {
    await locked.append(entries);
    const same = { sessionId: session.row.sessionId, sessionFile: transcript.source.location };
    await core.writer.update(session.key, (row) => changeRow(row, same)).catch((error) => warnAfterCommit(core, error));
  }
  return placement;
}

/** The entries written since a draft was planned, oldest first. Throws if the conversation did more than go on. */
function addedSince(tree: Tree, plannedLeafId: string | null): TreeNode[] {
  const added: TreeNode[] = [];
  for (const node of tree.ancestry(tree.leafId)) {
    if (node.id === plannedLeafId) return added.reverse();
    if (isBoundary(node)) break;
    added.push(node);
  }
  throw new GatewayError(
    "conflict",
    "The conversation was compacted, undone or branched since this summary was written, so it was not used.",
  );
}

/** Messages that came since the plan are kept, even after a hard checkpoint. */
async function place(
  { contexts }: Core,
  draft: Draft,
  { transcript, leafId }: LockedTranscript,
  added: TreeNode[],
): Promise<Placement> {
  const { plan } = draft.job;
  const entryId = newEntryId();
  const firstAdded = added.find(givesMessage);
  const growth = firstAdded ? (await contexts.view(draft.job.session, transcript)).tokens - plan.context.tokens : 0;
  return {
    entryId,
    leafId,
    firstKeptEntryId: plan.kept[0]?.entryId ?? firstAdded?.id ?? entryId,
    tokensAfter: tokensAfter(draft) + Math.max(0, growth),
  };
}

function compactionEntry(
  { job, summary, ledger, model, cost, durationMs }: Draft,
  { entryId, firstKeptEntryId, tokensAfter }: Placement,
  predecessor: OurDetails["predecessor"],
  choices: Choices,
): NewEntry {
  const { context, fixedTokens, tokensBefore, ledgerTokens: budget } = job.plan;
  const { items, rules } = ledger;
  const throughId = context.leafId ?? undefined;
  const tidemark: OurDetails = {
    ledger: items,
    state: storeLedger({ notes: job.notes, rules, items, tail: listTail(job), choices, budget, throughId }),
    trigger: job.request.trigger,
    focus: job.request.focus,
    model,
    durationMs,
    cost,
    tokensAfter,
    predecessor,
    calibration: context.calibration,
    fixedTokens,
    measuredModel: context.model,
  };
  const modifiedFiles = items.filter(({ kind, notes }) => kind === "file" && !notes).map(({ text }) => text);
  const details = { readFiles: [], modifiedFiles, tidemark };
  return { type: "compaction", id: entryId, firstKeptEntryId, summary, tokensBefore, details };
}
