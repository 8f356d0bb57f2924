import { randomUUID } from "node:crypto";
import type { CompactionResult, CompactionTrigger } from "../contract/compaction.ts";
import { GatewayError, toWireError } from "../contract/errors.ts";
import { ATTEMPT } from "../conversation/marks.ts";
import { givesMessage, isBoundary, type Tree, type TreeNode } from "../conversation/tree.ts";
import type { Core } from "../core.ts";
import { type Checkpoint, checkpointsOf, estimatedUsage, type SessionRow } from "../home/store/row.ts";
import type { LockedTranscript, SessionWriter, TranscriptFields } from "../home/store/writer.ts";
import { type Choices, resolveChoices } from "../ledger/choices.ts";
import { storeLedger } from "../ledger/stored.ts";
import { markChoice } from "../rules/marks.ts";
import type { RuleService } from "../rules/service.ts";
import type { Session } from "../sessions/sources.ts";
import { customEntry, type NewEntry, newEntryId } from "../sources/session-format/stored-entry.ts";
import { previewOf } from "../text.ts";
import { countTokensAfter, type Draft, listTail, reportDraftLosses, requireWorthwhile } from "./draft.ts";
import type { Plan } from "./plan.ts";
import { CHECKPOINT_REASONS, type OurDetails } from "./stored.ts";
import { successorSeed } from "./successor.ts";

const MAX_CHECKPOINTS = 25;
const OUTCOMES: Record<string, string> = { cancelled: "cancelled", "nothing-to-do": "skipped" };
/** After these, nothing was tried yet or nothing can be written. */
const UNLISTED = ["needs-trust", "busy", "storage"];

type CommitCore = Pick<Core, "writer" | "contexts" | "log" | "now">;

/** Where a compaction goes in its transcript. */
interface Placement {
  entryId: string;
  firstKeptEntryId: string;
  tokensAfter: number;
  /** The leaf that it follows. */
  leafId: string | null;
}

/** Writes a draft as the session's next compaction. It holds the write lock only for this, and checks the leaf again. */
export async function commitDraft(
  core: CommitCore,
  ruleService: RuleService,
  draft: Draft,
  signal?: AbortSignal,
): Promise<CompactionResult> {
  const { plan, summary, model } = draft;
  requireWorthwhile(draft);
  const { key, sessionId } = plan.session;
  const { leafId: _before, ...placed } = await core.writer.withLock(
    key,
    (locked) => write(core, ruleService, draft, locked, signal),
    { sessionId, signal },
  );
  // What was kept while the summary was being written is not in its text, which must stay as it was shown.
  await ruleService.remind(key).catch((error) => warnAfterCommit(core, error));
  return { ...placed, summary, model, tokensBefore: plan.tokensBefore, dropped: reportDraftLosses(draft).items };
}

/** The compaction stands once its entry is written, so what fails later must not be told as its failure. */
function warnAfterCommit({ log }: CommitCore, error: unknown): void {
  log.warn("a compaction was written, and its bookkeeping failed", { code: toWireError(error).code });
}

async function write(
  core: CommitCore,
  ruleService: RuleService,
  draft: Draft,
  locked: LockedTranscript,
  signal?: AbortSignal,
): Promise<Placement> {
  const { session, transcript, leafId } = locked;
  const { plan } = draft;
  const added = await transcript.query((tree) => addedSince(tree, plan.context.leafId));
  const placement = await place(core, draft, locked, added);
  const predecessor =
    plan.settings.truncateAfterCompaction && leafId ? { sessionId: session.row.sessionId, leafId } : undefined;
  const choices = resolveChoices([...(await ruleService.readOwnChoices(session)), ...draft.choices]);
  const entries = [compactionEntry(draft, placement, predecessor, choices), ...draft.choices.map(markChoice)];
  const changeRow = (row: SessionRow, target: TranscriptFields): Partial<SessionRow> =>
    rowAfterCompaction({ storeKey: session.storeKey, row }, plan, placement, target, core.now());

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
  { contexts }: CommitCore,
  draft: Draft,
  { session, transcript, leafId }: LockedTranscript,
  added: TreeNode[],
): Promise<Placement> {
  const { plan } = draft;
  const entryId = newEntryId();
  const firstAdded = added.find(givesMessage);
  const growth = firstAdded ? (await contexts.view(session, transcript)).tokens - plan.context.tokens : 0;
  return {
    entryId,
    leafId,
    firstKeptEntryId: plan.kept[0]?.entryId ?? firstAdded?.id ?? entryId,
    tokensAfter: countTokensAfter(draft) + Math.max(0, growth),
  };
}

function compactionEntry(
  { plan, history, summary, ledger, model, cost, usage, durationMs }: Draft,
  { entryId, firstKeptEntryId, tokensAfter }: Placement,
  predecessor: OurDetails["predecessor"],
  choices: Choices,
): NewEntry {
  const { context, fixedTokens, tokensBefore, ledgerTokens: budget } = plan;
  const { items, rules } = ledger;
  const throughId = context.leafId ?? undefined;
  const tidemark: OurDetails = {
    ledger: items,
    state: storeLedger({ notes: history.notes, rules, items, tail: listTail(plan), choices, budget, throughId }),
    trigger: plan.request.trigger,
    focus: plan.request.focus,
    model,
    durationMs,
    cost,
    usage,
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

/** What a compaction, now in the transcript `target`, changes in its session's row. */
function rowAfterCompaction(
  { storeKey, row }: Pick<Session, "storeKey" | "row">,
  plan: Plan,
  { entryId, firstKeptEntryId, tokensAfter, leafId }: Placement,
  target: TranscriptFields,
  now: number,
): Partial<SessionRow> {
  const checkpoint: Checkpoint = {
    checkpointId: randomUUID(),
    sessionKey: storeKey,
    sessionId: target.sessionId,
    createdAt: now,
    reason: CHECKPOINT_REASONS[plan.request.trigger],
    tokensBefore: plan.tokensBefore,
    tokensAfter,
    firstKeptEntryId,
    preCompaction: { sessionId: row.sessionId, leafId: leafId ?? undefined, entryId: leafId ?? undefined },
    postCompaction: { ...target, leafId: entryId, entryId },
  };
  return {
    ...estimatedUsage(tokensAfter),
    contextTokens: plan.window ?? row.contextTokens,
    updatedAt: now,
    compactionCount: (Number(row.compactionCount) || 0) + 1,
    compactionCheckpoints: [...checkpointsOf(row), checkpoint].slice(-MAX_CHECKPOINTS),
  };
}

interface Attempt {
  session: Session;
  trigger: CompactionTrigger;
  /** Absent if it ended before there was a plan. */
  plan?: Plan;
  error: unknown;
  durationMs: number;
}

/** Puts a compaction that committed nothing into the history. It never throws: the caller has its own failure to tell. */
export async function recordAttempt(
  writer: SessionWriter,
  { session, trigger, plan, error, durationMs }: Attempt,
): Promise<void> {
  const { code, message } = toWireError(error);
  const outcome = OUTCOMES[code] ?? "failed";
  const model = plan?.models[0];
  // Whoever pressed the button has just been told, and no model was involved.
  const isIdleClick = trigger === "manual" && (!plan || (outcome === "skipped" && !model));
  if (isIdleClick || UNLISTED.includes(code)) return;
  const entry = customEntry(ATTEMPT, { outcome, trigger, reason: previewOf(message, 500), model, durationMs });
  await writer.append(session.key, [entry], { sessionId: session.row.sessionId }).catch(() => undefined);
}
