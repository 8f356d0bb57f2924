import type { Core } from "../../core.ts";
import { nextRunFields } from "../store/carry-over.ts";

/** Where an earlier run's conversation is kept, until `cron.sessionRetention` has passed. */
export function earlierRunKey(jobKey: string, sessionId: string): string {
  return `${jobKey}:run:${sessionId.toLowerCase()}`;
}

/**
 * Gives an isolated job's key a fresh row, and moves the last run's aside in the same write. If that was archived, it
 * stays so there. Call it in the session's queue.
 */
export async function startFreshRun(
  { sessions, writer, now }: Pick<Core, "now" | "sessions" | "writer">,
  key: string,
  name: string,
): Promise<void> {
  const last = await sessions.find(key);
  if (!last) {
    await writer.create(key, {}, { displayName: name });
    return;
  }
  const transcript = await writer.writeTranscript(key, {});
  const store = await writer.openStore(last.agentId);
  await store.updateSessionStore((draft) => {
    const row = draft.get(last.storeKey) ?? last.row;
    const displayName = `${row.label ?? name} (earlier run)`;
    draft.set(earlierRunKey(key, row.sessionId), { ...row, label: undefined, pinnedAt: undefined, displayName });
    const times = { updatedAt: now(), sessionStartedAt: now() };
    draft.set(last.storeKey, { ...nextRunFields(row), displayName: name, ...times, ...transcript });
  });
}
