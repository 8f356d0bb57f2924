import { basename, dirname, join } from "node:path";
import { GatewayError } from "../../contract/errors.ts";
import type { ResetReason } from "../../contract/lifecycle.ts";
import type { Core } from "../../core.ts";
import { moveFile } from "../../files/durable.ts";
import { ignoreMissing } from "../../files/errors.ts";
import { parseKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import { textIn } from "../../shared/json.ts";
import { linesToCopy } from "../../sources/reader/copy.ts";
import { chainEntries, type NewEntry } from "../../sources/session-format/stored-entry.ts";
import { firstRequest, storedTitle } from "../../views/list/title.ts";
import { lockTranscript, writeLockSettings } from "../store/append.ts";
import { resetFields } from "../store/carry-over.ts";
import { archivedName, isSessionId, parseTranscriptName, transcriptName } from "../store/file-names.ts";
import { estimatedUsage, type SessionRow } from "../store/row.ts";
import { requireOpen, type TranscriptSeed } from "../store/writer.ts";
import type { LifecycleCore } from "./feature.ts";

export function resetSession(
  core: LifecycleCore,
  session: Session,
  resetReason: ResetReason,
  carried: NewEntry[] = [],
): Promise<Session> {
  return replaceTranscript(core, session, { resetReason, entries: chainEntries(carried, null, core.now()) });
}

/** Goes on from a copy, so the timeline stays in order and a transcript shared with a fork is never written. */
export async function continueTranscript(core: LifecycleCore, key: string, transcriptId: string): Promise<Session> {
  const { session, transcript, current } = await core.sessions.open({ key, transcriptId });
  if (current) throw new GatewayError("nothing-to-do", "That is already the current conversation.");
  const seed = { resetReason: "continue", parentSession: transcript.source.location, entries: linesToCopy(transcript) };
  const { marks } = await transcript.whole();
  return replaceTranscript(core, session, seed, {
    ...estimatedUsage((await core.contexts.view(session, transcript)).tokens || undefined),
    compactionCount: marks.filter(({ type }) => type === "compaction").length,
  });
}

/** New file, then the row, then the old file's name: after a crash at any point, the row and the timeline are whole. */
async function replaceTranscript(
  core: LifecycleCore,
  session: Session,
  seed: TranscriptSeed,
  fields: Partial<SessionRow> = {},
): Promise<Session> {
  requireOpen(session);
  const store = await core.writer.openStore(session.agentId);
  await core.ownership.claim();
  const oldPath = core.sessions.transcriptOf(session).source.location;
  const title = await lastingTitle(core, session);
  const next = await core.writer.writeTranscript(session.key, seed);
  const lock = await lockTranscript(oldPath, writeLockSettings(core.config.get(), core.env), core.closing);
  try {
    const now = core.now();
    const times = { sessionStartedAt: now, lastInteractionAt: now, updatedAt: now };
    const moved = await core.writer.switchTranscript(session, next, (row) => ({
      ...resetFields(row),
      ...title,
      ...times,
      ...fields,
    }));
    const oldName = basename(oldPath);
    const isShared = Array.from((await store.rows()).values()).some(
      (row) => row.sessionId === session.row.sessionId || textIn(row.sessionFile).endsWith(oldName),
    );
    if (!isShared) {
      const archive = join(dirname(store.path), archivedName(findableName(oldName, session.row), "reset", now));
      await moveFile(oldPath, archive).catch(ignoreMissing);
      core.events.emit({ type: "transcript.changed", key: session.key });
    }
    core.log.info("session reset", { key: session.key, reason: seed.resetReason });
    return moved;
  } finally {
    lock.release();
  }
}

/** A session that is known by its first request would otherwise lose its name with its transcript. */
async function lastingTitle(core: Pick<Core, "sessions">, session: Session): Promise<Partial<SessionRow>> {
  if (storedTitle(session.row, parseKey(session.key))) return {};
  const displayName = await firstRequest(core.sessions.transcriptOf(session).source, core.sessions.audienceOf(session));
  return displayName ? { displayName } : {};
}

/** The timeline finds a file by the id in its name. */
function findableName(name: string, { sessionId }: SessionRow): string {
  const isFindable = parseTranscriptName(name)?.sessionId === sessionId;
  return isFindable || !isSessionId(sessionId) ? name : transcriptName(sessionId);
}
