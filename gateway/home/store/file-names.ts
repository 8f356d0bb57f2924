/** The names of the files in a sessions folder. */

const SESSION_ID = /^[A-Za-z0-9][\w.-]{0,127}$/;
const TRANSCRIPT =
  /^(?:\d{4}-\d\d-\d\dT[\d-]+Z_)?(.+?)(?:-topic-.+?)?(\.checkpoint\.[\da-f-]{36})?\.jsonl(?:\.(reset|deleted|bak)\.(\d{4}-\d\d-\d\dT[\d.-]+Z))?$/;
const NOT_A_TRANSCRIPT = /\.trajectory\.jsonl|\.jsonl\.corrupt-/;

export interface TranscriptName {
  sessionId: string;
  /** "live" is a name that a row may point at. */
  kind: "live" | "checkpoint" | "reset" | "deleted" | "bak";
  archivedAt?: number;
}

export function isSessionId(text: string): boolean {
  return SESSION_ID.test(text);
}

export function parseTranscriptName(name: string): TranscriptName | undefined {
  const [, sessionId, checkpoint, archive, stamp] = (NOT_A_TRANSCRIPT.test(name) ? null : TRANSCRIPT.exec(name)) ?? [];
  if (!sessionId) return undefined;
  const kind = (archive as TranscriptName["kind"] | undefined) ?? (checkpoint ? "checkpoint" : "live");
  return { sessionId, kind, archivedAt: stamp ? Date.parse(stamp.replace(/T(\d\d)-(\d\d)-/, "T$1:$2:")) : undefined };
}

export function transcriptName(sessionId: string, topicId?: string): string {
  return `${sessionId}${topicId ? `-topic-${encodeURIComponent(topicId)}` : ""}.jsonl`;
}

/** The name of a successor, a fork or a branch. */
export function derivedTranscriptName(sessionId: string, now: number): string {
  return `${fileStamp(now).replace(".", "-")}_${sessionId}.jsonl`;
}

export function archivedName(name: string, reason: "reset" | "deleted" | "bak" | "damaged", now: number): string {
  return `${name}.${reason}.${fileStamp(now)}`;
}

function fileStamp(now: number): string {
  return new Date(now).toISOString().replaceAll(":", "-");
}
