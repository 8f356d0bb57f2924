import { randomUUID } from "node:crypto";
import type { CompactionResult, CompactionTrigger } from "../contract/compaction.ts";
import { GatewayError } from "../contract/errors.ts";
import type { Core } from "../core.ts";
import type { LockedTranscript } from "../sessions/writer.ts";
import { type Checkpoint, checkpointsOf, estimatedUsage, type SessionRow } from "../store/row.ts";
import { chainEntries, customEntry, type Entry, type NewEntry, newEntryId, PIN } from "../transcript/entry.ts";
import { givesMessage, isBoundary, type Tree, type TreeNode } from "../transcript/tree.ts";
import type { OurDetails } from "./details.ts";
import { type Draft, requireWorthwhile, tokensAfter, viewOfDraft } from "./draft.ts";
import { itemOfMessage } from "./ledger/item.ts";
import { restoringEntries } from "./pins.ts";
import { compactedEntries, relinked, withoutRetries } from "./successor.ts";

const MAX_CHECKPOINTS = 25;

/** OpenClaw's names for them. */
export const CHECKPOINT_REASONS: Record<CompactionTrigger, string> = {
  manual: "manual",
  threshold: "auto-threshold",
  overflow: "overflow-retry",
  timeout: "timeout-retry",
  bytes: "auto-threshold",
  "mid-turn": "auto-threshold",
};

/** Writes a draft as the session's next compaction. It holds the write lock only for this, and checks the leaf again. */
export async function commitDraft(core: Core, draft: Draft, signal?: AbortSignal): Promise<CompactionResult> {
  requireWorthwhile(draft);
  const { session, plan } = draft.job;
  const written = await core.writer.withLock(session.key, (locked) => write(core, draft, locked, signal), {
    sessionId: session.row.sessionId,
    signal,
  });
  const { summary, model } = draft;
  const { loss } = viewOfDraft(draft);
  return { ...written, summary, tokensBefore: plan.tokensBefore, model, dropped: loss.items };
}

async function write(
  core: Core,
  draft: Draft,
  { session, transcript, leafId, append }: LockedTranscript,
  signal?: AbortSignal,
): Promise<{ entryId: string; firstKeptEntryId: string; tokensAfter: number }> {
  const { plan, settings, request, knownWindow } = draft.job;
  const { added, pins } = await transcript.query((tree) => ({
    added: addedSince(tree, plan.context.leafId),
    pins: tree.pins,
  }));
  const entryId = newEntryId();
  const firstKeptEntryId = plan.kept[0]?.entryId ?? added.find(givesMessage)?.id ?? entryId;
  const addedTokens = added.some(givesMessage)
    ? Math.max(0, (await core.meter.measure(transcript)).tokens - plan.context.tokens)
    : 0;
  const after = tokensAfter(draft) + addedTokens;
  const predecessor =
    settings.truncateAfterCompaction && leafId ? { sessionId: session.row.sessionId, leafId } : undefined;
  // A message pinned while the summary was being written is not in it, and the text must stay as it was shown.
  const carried = new Set([...draft.ledger.filter(({ partial }) => !partial).map(({ id }) => id), ...draft.retired]);
  const pinnedLate = plan.summarised.filter(({ entryId: id }) => pins.get(id) && !carried.has(id)).map(itemOfMessage);
  const entries = [
    compactionEntry(draft, { id: entryId, firstKeptEntryId }, { tokensAfter: after, predecessor }),
    ...restoringEntries(pinnedLate),
  ];
  const rowChange =
    (now: { sessionId: string; sessionFile: string }) =>
    (row: SessionRow): Partial<SessionRow> => {
      const checkpoint: Checkpoint = {
        checkpointId: randomUUID(),
        sessionKey: session.storeKey,
        sessionId: now.sessionId,
        createdAt: core.now(),
        reason: CHECKPOINT_REASONS[request.trigger],
        tokensBefore: plan.tokensBefore,
        tokensAfter: after,
        firstKeptEntryId,
        preCompaction: { sessionId: session.row.sessionId, leafId: leafId ?? undefined, entryId: leafId ?? undefined },
        postCompaction: { ...now, leafId: entryId, entryId },
      };
      return {
        ...estimatedUsage(after),
        contextTokens: knownWindow ?? row.contextTokens,
        updatedAt: core.now(),
        compactionCount: (Number(row.compactionCount) || 0) + 1,
        compactionCheckpoints: [...checkpointsOf(row), checkpoint].slice(-MAX_CHECKPOINTS),
      };
    };
  signal?.throwIfAborted();
  if (predecessor) {
    const kept = withoutRetries(await compactedEntries(transcript, leafId, firstKeptEntryId));
    const keptPins = kept
      .filter(({ id }) => pins.has(id))
      .map(({ id }) => customEntry(PIN, { targetId: id, pinned: pins.get(id) }));
    const fresh: Entry[] = chainEntries([...keptPins, ...entries], null, core.now());
    const seed = {
      entries: relinked([...kept, ...fresh]),
      cwd: (await transcript.header())?.cwd,
      parentSession: transcript.source.location,
    };
    const successor = await core.writer.writeTranscript(session.key, seed);
    await core.writer.switchTranscript(session, successor, rowChange(successor));
  } else {
    await append(entries);
    await core.writer.update(
      session.key,
      rowChange({ sessionId: session.row.sessionId, sessionFile: transcript.source.location }),
    );
  }
  return { entryId, firstKeptEntryId, tokensAfter: after };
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

function compactionEntry(
  draft: Draft,
  ids: { id: string; firstKeptEntryId: string },
  outcome: Pick<OurDetails, "tokensAfter" | "predecessor">,
): NewEntry {
  const { job, summary, ledger, retired, model, cost, durationMs } = draft;
  const { context, fixedTokens, tokensBefore } = job.plan;
  const { trigger, focus } = job.request;
  const tidemark: OurDetails = {
    ...{ ledger, retired, trigger, model, focus, durationMs, cost, ...outcome },
    ...{ calibration: context.calibration, fixedTokens, measuredModel: context.model },
  };
  const modifiedFiles = ledger.filter(({ kind }) => kind === "file").map(({ text }) => text);
  return { type: "compaction", ...ids, summary, tokensBefore, details: { readFiles: [], modifiedFiles, tidemark } };
}
