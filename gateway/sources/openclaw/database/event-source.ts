import { setImmediate as breathe } from "node:timers/promises";
import zlib from "node:zlib";
import type { Span } from "../../../conversation/tree.ts";
import { hasCode } from "../../../files/errors.ts";
import type { Cursor, Line, SourceState, TranscriptSource } from "../../reader/source.ts";
import type { DatabaseConnection } from "./connection.ts";
import type { Layout } from "./layout.ts";

/** OpenClaw compresses no event over 4 MiB. */
const MAX_EVENT_BYTES = 64 * 2 ** 20;
const CHARS_PER_BREATH = 2 ** 20;

/** One past the last row of the transcript `w`. */
export const END_OF_WINDOW =
  "(SELECT coalesce(max(seq) + 1, 0) FROM transcript_events WHERE session_id = w.session_id)";

interface EventRow {
  seq: number;
  event_json: string | null;
  event_zstd: Uint8Array | null;
}

/** A transcript in `transcript_events`. A position is a row's `seq`. */
export class EventSource implements TranscriptSource {
  readonly transcriptId: string;
  readonly location: string;
  readonly firstReach = 128;
  readonly #connection: DatabaseConnection;
  readonly #layout: Layout;
  readonly #select: string;

  constructor(connection: DatabaseConnection, layout: Layout, sessionId: string) {
    this.#connection = connection;
    this.#layout = layout;
    this.#select = `SELECT seq, event_json, ${layout.columnOrNull("transcript_events", "event_zstd")} AS event_zstd
      FROM transcript_events WHERE session_id = ?`;
    this.transcriptId = sessionId;
    this.location = `${connection.path}#${sessionId}`;
  }

  async state(): Promise<SourceState | undefined> {
    const touched = this.#layout.columnOrNull("session_windows", "transcript_updated_at");
    const window = this.#connection.get<{ touched: number | null; size: number }>(
      `SELECT ${touched} AS touched, ${END_OF_WINDOW} AS size FROM session_windows w WHERE session_id = ?`,
      this.transcriptId,
    );
    if (!window) return undefined;
    const countBytes = (): number => this.#countBytes();
    return {
      stamp: `${window.touched}:${window.size}`,
      end: window.size,
      // It takes a pass over every row, and is seldom wanted.
      get bytes() {
        return countBytes();
      },
    };
  }

  async firstLine(): Promise<string | undefined> {
    return this.#textAt(0);
  }

  cursor(from: number): Cursor {
    let next = from;
    let last: Line | undefined;
    return {
      advance: async (end, visit) => {
        while (next < end) {
          const lines = this.#batch(next, end);
          for (const line of lines) visit(line);
          last = lines.at(-1) ?? last;
          next = lines.length > 0 && last ? last.position + 1 : end;
          if (next < end) await breathe();
        }
      },
      // A change that added no row was a rewrite.
      isIntact: async () =>
        ((await this.state())?.end ?? 0) > next && (!last || this.#textAt(last.position) === last.text),
    };
  }

  async read(spans: readonly Span[]): Promise<string[]> {
    return spans.map(({ position }) => this.#textAt(position) ?? "");
  }

  #batch(from: number, end: number): Line[] {
    const lines: Line[] = [];
    let chars = 0;
    const sql = `${this.#select} AND seq >= ? AND seq < ? ORDER BY seq`;
    this.#connection.each<EventRow>(sql, [this.transcriptId, from, end], (row) => {
      const { text, exceeds } = unpackEvent(row);
      lines.push({ position: row.seq, length: text?.length ?? 0, text, exceeds });
      chars += exceeds ? MAX_EVENT_BYTES : (text?.length ?? 0);
      return chars < CHARS_PER_BREATH;
    });
    return lines;
  }

  #textAt(seq: number): string | undefined {
    const row = this.#connection.get<EventRow>(`${this.#select} AND seq = ?`, this.transcriptId, seq);
    return row && unpackEvent(row).text;
  }

  #countBytes(): number {
    const unpacked = this.#layout.columnOrNull("transcript_events", "event_utf8_bytes");
    const sql = `SELECT total(coalesce(octet_length(event_json), ${unpacked}) + 1) AS bytes
      FROM transcript_events WHERE session_id = ?`;
    return this.#connection.get<{ bytes: number }>(sql, this.transcriptId)?.bytes ?? 0;
  }
}

/** No text for a damaged row, which the reader skips and counts as it does a bad line. */
function unpackEvent({ event_json, event_zstd }: EventRow): Pick<Line, "text" | "exceeds"> {
  if (!event_zstd) return { text: event_json ?? undefined };
  try {
    return { text: zlib.zstdDecompressSync(event_zstd, { maxOutputLength: MAX_EVENT_BYTES }).toString() || undefined };
  } catch (error) {
    return { text: undefined, exceeds: hasCode(error, "ERR_BUFFER_TOO_LARGE") ? "64 MB" : undefined };
  }
}
