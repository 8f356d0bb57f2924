import type { TimelineTranscript } from "../contract/sessions.ts";
import type { Header } from "../conversation/format.ts";
import { fileNameOf } from "../files/paths.ts";
import { parseTranscriptName } from "../home/store/file-names.ts";
import { sessionIdsOf } from "../home/store/row.ts";
import { asString, parseRecord } from "../shared/json.ts";
import type { Transcript } from "../sources/reader/transcript.ts";
import type { SessionDirectory } from "./directory.ts";
import type { Session } from "./sources.ts";

export interface SessionTranscript extends TimelineTranscript {
  transcript: Transcript;
  /** The transcript that this one was derived from. */
  parentSessionId?: string;
}

/** Every transcript that a session has had, oldest first. */
export async function listSessionTranscripts(
  sessions: SessionDirectory,
  session: Session,
): Promise<SessionTranscript[]> {
  const current = sessions.transcriptOf(session);
  const others = await session.agent.otherTranscripts(session.storeKey, session.row);
  const read = [];
  for (const transcript of [...others.map((source) => sessions.reader(source, session)), current]) {
    read.push({ transcript, header: await transcript.header(), bytes: (await transcript.source.state())?.bytes ?? 0 });
  }
  const ids = sessionIdsOf(session.row);
  const rank = (header?: Header): number => ids.indexOf(header?.id ?? "");
  read.sort(
    (a, b) =>
      (a.header?.time ?? Number.MAX_VALUE) - (b.header?.time ?? Number.MAX_VALUE) || rank(a.header) - rank(b.header),
  );
  // A session that was forked has its parent's transcripts first, and the first one derived after its start is its own.
  const forkedAt = session.row.parentSessionKey
    ? read.findLastIndex(({ header }) => isFirstOwn(header, session, ids))
    : -1;
  const beginnings: TimelineTranscript["began"][] = [];
  for (const [index, part] of read.entries()) {
    beginnings.push(await findBeginning(part, read[index - 1], index === forkedAt));
  }
  return read.map(({ transcript, header, bytes }, index) => ({
    transcript,
    transcriptId: transcript.source.transcriptId,
    sessionId: transcript === current ? session.row.sessionId : (header?.id ?? transcript.source.transcriptId),
    current: transcript === current,
    startedAt: header?.time,
    bytes,
    began: beginnings[index] ?? "start",
    reason: header?.resetReason,
    parentSessionId: parseTranscriptName(fileNameOf(header?.parentSession ?? ""))?.sessionId,
  }));
}

function isFirstOwn(header: Header | undefined, { row, storeKey }: Session, ids: string[]): boolean {
  return header?.id === (row.usageFamilyKey === storeKey ? ids[0] : row.sessionId);
}

type Opened = { transcript: Transcript; header?: Header };

/** OpenClaw records neither a trim nor a rewind. A trim keeps the header, and a rewind copies the entries. */
async function findBeginning(
  { transcript, header }: Opened,
  previous: Opened | undefined,
  isFork: boolean,
): Promise<TimelineTranscript["began"]> {
  const previousKind = previous && parseTranscriptName(previous.transcript.source.transcriptId)?.kind;
  if (previousKind === "bak" && previous?.header?.id === header?.id) return "trim";
  if (header?.resetReason) return "reset";
  if (header?.parentSession) return isFork ? "fork" : "successor";
  if (!previous) return "start";
  if (previousKind === "reset") return "reset";
  const firstId = await readFirstId(transcript);
  return firstId !== undefined && firstId === (await readFirstId(previous.transcript)) ? "rewind" : "reset";
}

async function readFirstId({ source }: Transcript): Promise<string | undefined> {
  let id: string | undefined;
  const end = Math.min((await source.state())?.end ?? 0, source.firstReach / 4);
  if (end === 0) return undefined;
  await source.cursor(0).advance(end, ({ position, text }) => {
    if (position > 0) id ??= asString(parseRecord(text ?? "")?.id);
    return true;
  });
  return id;
}
