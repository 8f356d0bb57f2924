import { sessionIdsOf } from "../home/store/row.ts";
import type { SessionDirectory } from "./directory.ts";
import type { Session } from "./sources.ts";
import { listSessionTranscripts, type SessionTranscript } from "./timeline.ts";

/** A session's timeline without the transcripts that it was forked or copied from, which go on as another's. */
export async function ownTimeline(sessions: SessionDirectory, session: Session): Promise<SessionTranscript[]> {
  const stops = await listSessionTranscripts(sessions, session);
  if (stops.length === 1) return stops;
  const { row } = session;
  const own = new Set(recordedIds(session));
  const others = new Set((await sessions.sessionsOf(session.agent)).flatMap(recordedIds));
  const forkedAt = stops.findLastIndex(({ began }) => began === "fork");
  const isFork = row.parentSessionKey !== undefined || row.forkedFromParent === true;
  const lastForeign = stops.findLastIndex(({ sessionId }) => !own.has(sessionId) && others.has(sessionId));
  // A transcript that no row records is known only as an ancestor, and is ours if it lies this side of any fork.
  const firstOwn = Math.max(lastForeign + 1, isFork && forkedAt < 0 ? stops.length : forkedAt);
  return stops.filter(({ current, sessionId }, index) => current || own.has(sessionId) || index >= firstOwn);
}

/** The session ids that a row has had. A row copied from another's may carry that one's list. */
export function recordedIds({ row, storeKey }: Pick<Session, "row" | "storeKey">): string[] {
  return (row.usageFamilyKey ?? storeKey) === storeKey ? sessionIdsOf(row) : [row.sessionId];
}
