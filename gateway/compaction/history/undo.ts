import { GatewayError } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import { forkFields } from "../../home/store/carry-over.ts";
import { parseTranscriptName } from "../../home/store/file-names.ts";
import { estimatedUsage } from "../../home/store/row.ts";
import { requireOpen } from "../../home/store/writer.ts";
import { refreshRowTokens } from "../../rules/service.ts";
import { newSessionKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import { asString } from "../../shared/json.ts";
import { linesToCopy } from "../../sources/reader/copy.ts";
import { compactedEntries, relinked } from "../successor.ts";
import { type BranchTip, findTipBefore, type PastCompaction } from "./origin.ts";

/** The row field that says where an undo left the leaf. */
const UNDONE_AT = "tidemarkUndoneLeafId";

type UndoCore = Pick<Core, "sessions" | "listing" | "meter" | "contexts" | "writer" | "now">;

export async function undoCompaction(
  core: UndoCore,
  past: PastCompaction,
): Promise<{ undoneEntryId: string; leafId: string | null; tokens: number }> {
  const before = await findTipBefore(core.sessions, past);
  if (!before.whole) {
    throw new GatewayError(
      "not-found",
      "The transcript from before this compaction is no longer in the data folder, so it cannot be undone.",
    );
  }
  await moveTo(core, past.session, before);
  const tokens = await refreshRowTokens(core, past.session.key, { [UNDONE_AT]: before.leafId ?? undefined });
  return { undoneEntryId: past.entry.id, leafId: before.leafId, tokens };
}

/** Whether no model has answered since an undo. */
export async function wasJustUndone({ sessions }: UndoCore, key: string): Promise<boolean> {
  const { session, transcript } = await sessions.open({ key });
  const undoneAt = session.row[UNDONE_AT];
  if (!undoneAt) return false;
  return transcript.query((tree) => {
    for (const node of tree.ancestry(tree.leafId)) {
      if (node.id === undoneAt) return true;
      if (node.detail === "assistant" || node.type === "compaction") break;
    }
    return false;
  });
}

export async function restoreCompaction(core: UndoCore, { session, after }: PastCompaction): Promise<void> {
  await moveTo(core, session, after);
  await refreshRowTokens(core, session.key);
}

/** A new session that starts from the summary and the tail that it kept. */
export async function branchFromCompaction(
  core: UndoCore,
  { session, entry, after }: PastCompaction,
): Promise<Session> {
  const { transcript } = after;
  const stored = await transcript.entry(entry.id);
  const kept = await compactedEntries(transcript, entry.id, asString(stored.firstKeptEntryId));
  const { tokens } = await core.meter.measure(transcript, entry.id);
  const { model, modelProvider } = session.row;
  const { title } = await core.listing.summaryOf(session);
  return core.writer.create(
    newSessionKey(session.agentId),
    {
      entries: relinked([...kept, stored]),
      cwd: (await transcript.header())?.cwd,
      parentSession: transcript.source.location,
    },
    {
      ...forkFields(session.row),
      model,
      modelProvider,
      ...estimatedUsage(tokens),
      displayName: `${title} (branch)`,
      parentSessionKey: session.storeKey,
      lastInteractionAt: core.now(),
      compactionCount: 1,
    },
  );
}

/** Makes a place the session's leaf. Nothing is removed: what followed it stays in the tree, or on the timeline. */
async function moveTo(core: UndoCore, session: Session, { transcript, leafId }: BranchTip): Promise<void> {
  requireOpen(session);
  const current = core.sessions.transcriptOf(session);
  const elsewhere = transcript.source.location !== current.source.location;
  if (elsewhere) await core.writer.switchTranscript(session, await ensureOwnFile(core, session, transcript));
  await core.writer.withLock(session.key, async (locked) => {
    if (locked.leafId !== leafId) await locked.append([{ type: "leaf", targetId: leafId }]);
  });
}

/** The transcript itself, or a copy where it is an archive or belongs to another session. */
async function ensureOwnFile(
  core: UndoCore,
  session: Session,
  transcript: BranchTip["transcript"],
): Promise<{ sessionId: string; sessionFile: string }> {
  const { transcriptId, location } = transcript.source;
  const name = parseTranscriptName(transcriptId);
  const inUse = [...(await session.agent.rows()).values()].some(({ sessionId }) => sessionId === name?.sessionId);
  const header = await transcript.header();
  const inherited =
    session.row.parentSessionKey && (header?.time ?? 0) < (session.row.sessionStartedAt ?? Number.POSITIVE_INFINITY);
  if (name?.kind === "live" && !inUse && !inherited) return { sessionId: name.sessionId, sessionFile: location };
  return core.writer.writeTranscript(session.key, {
    entries: linesToCopy(transcript),
    cwd: header?.cwd,
    parentSession: location,
  });
}
