import { messageOf } from "../../contract/errors.ts";
import { parseTranscriptName } from "../../home/store/file-names.ts";
import { checkpointsOf, sessionIdsOf, timeIn } from "../../home/store/row.ts";
import type { TimeSlicer } from "../../host/time-slicer.ts";
import { recordedIds } from "../../sessions/own-history.ts";
import type { Session } from "../../sessions/sources.ts";
import { LinesSource } from "../../sources/reader/lines-source.ts";
import type { TranscriptSource } from "../../sources/reader/source.ts";
import type { IndexedSource } from "./word-index.ts";

type Known = Pick<IndexedSource, "location" | "key" | "stamp" | "end">;

/** A transcript that should be in the index. */
export interface TranscriptToIndex {
  key: string;
  source: TranscriptSource;
  stamp: string;
  end: number;
  /** A fork reaches its parent's transcripts too. The session with the best claim gets the hits. */
  claim: number;
}

interface ListingOptions {
  slicer: TimeSlicer;
  /** By session key. */
  problems: Map<string, string>;
  /** Leaves out the history that a fork takes from its parent. */
  ownPartsOnly?: boolean;
  /** Told of each place where a session has, or would have, a transcript. */
  onLocation(key: string, location: string): void;
}

/** The transcripts of these sessions by location, oldest first: the index gives the last indexed first. */
export async function listTranscriptsToIndex(
  sessions: Session[],
  known: Known[],
  { slicer, problems, ownPartsOnly, onLocation }: ListingOptions,
): Promise<Map<string, TranscriptToIndex>> {
  const byLocation = new Map<string, Known>();
  const counts = new Map<string, number>();
  await slicer.each(known, (source) => {
    byLocation.set(source.location, source);
    counts.set(source.key, (counts.get(source.key) ?? 0) + 1);
  });
  const wanted = new Map<string, TranscriptToIndex>();

  async function want(session: Session, source: TranscriptSource, claim: number): Promise<boolean> {
    // A source that follows its own files announces their changes.
    if (!session.agent.refresh) onLocation(session.key, source.location);
    const indexed = byLocation.get(source.location);
    // An archive never changes, and asking for its state would unpack it.
    const sealed = (source.sealed || source instanceof LinesSource) &&
      indexed?.stamp && { stamp: indexed.stamp, end: indexed.end };
    const state = sealed || (await source.state());
    if (state && claim > (wanted.get(source.location)?.claim ?? -1)) {
      wanted.set(source.location, { key: session.key, source, stamp: state.stamp, end: state.end, claim });
    }
    return state !== undefined && state.stamp === indexed?.stamp;
  }

  async function visit(session: Session): Promise<void> {
    const { key, agent, storeKey, row } = session;
    const note = (error: unknown): void => void problems.set(key, problems.get(key) ?? `${key}: ${messageOf(error)}`);
    const current = agent.currentTranscript(storeKey, row);
    const unchanged = await want(session, (ownPartsOnly && current.ownPart) || current, 2).catch(note);
    // Looking for other transcripts opens files, and most sessions have none.
    const alone = counts.get(key) === 1 && sessionIdsOf(row).length === 1 && checkpointsOf(row).length === 0;
    if (unchanged && alone && agent.capabilities.ownFiles) return;
    const ids = recordedIds(session);
    const rank = ({ transcriptId }: TranscriptSource): number =>
      ids.indexOf(parseTranscriptName(transcriptId)?.sessionId ?? transcriptId);
    const others = (await agent.otherTranscripts(storeKey, row).catch(note)) ?? [];
    for (const other of others.sort((a, b) => rank(a) - rank(b))) {
      await want(session, other, rank(other) < 0 ? 0 : 1).catch(note);
    }
    const newest = wanted.get(current.location);
    if (newest && wanted.delete(current.location)) wanted.set(current.location, newest);
  }

  const dated = await slicer.map(sessions, (session) => ({ session, time: timeIn(session.row.updatedAt) ?? 0 }));
  for (const { session } of dated.sort((a, b) => a.time - b.time)) {
    await visit(session);
    await slicer.yieldIfDue();
  }
  return wanted;
}
