import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import zlib from "node:zlib";
import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../../../contract/errors.ts";
import { fileNameOf } from "../../../files/paths.ts";
import { asNumber, asRecord, asString, parseRecord } from "../../../shared/json.ts";
import { type Lines, LinesSource } from "../../reader/lines-source.ts";
import type { DatabaseConnection } from "./connection.ts";
import type { EventSource } from "./event-source.ts";
import type { Layout } from "./layout.ts";

const MAX_UNPACKED_BYTES = 500 * 2 ** 20;
const MAX_LINES = 5_000_000;
const CHUNK_BYTES = 2 ** 20;
const CACHED_CHARS = 128 * 2 ** 20;
const PACKED = "archive_name, archive_sha256, archive_blob";

interface Packed {
  archive_name: string;
  archive_sha256: string;
  archive_blob: Uint8Array | null;
  encoding: string;
}

/** Transcripts that OpenClaw has packed away: idle ones in cold storage, and those of deleted sessions. */
export class Archives {
  readonly #connection: DatabaseConnection;
  readonly #coldFolder: string;
  readonly #unpacked = new LRUCache<string, Lines, () => Promise<string[]>>({
    maxSize: CACHED_CHARS,
    // One archive of any size must stay, with room for small ones beside it.
    sizeCalculation: ({ lines }) =>
      Math.min(
        lines.reduce((sum, line) => sum + line.length, 1),
        CACHED_CHARS * 0.75,
      ),
    ignoreFetchAbort: true,
    fetchMethod: async (stamp, _stale, { context }) => ({ stamp, lines: await context() }),
  });

  constructor(connection: DatabaseConnection, coldFolder: string) {
    this.#connection = connection;
    this.#coldFolder = coldFolder;
  }

  /**
   * Early releases move every row into one archive. Later ones may split it into chunks, and keep the rows, most of
   * them emptied. A row that still has its event is the authority.
   */
  cold(rows: EventSource, name: string, layout: Layout): LinesSource {
    const { transcriptId } = rows;
    const read = async (): Promise<string[]> => {
      const events = new Map<number, string>();
      await this.#unpack(name, this.#coldParts(transcriptId, layout), (line) => {
        // A cold archive wraps the rows of several tables; the events are the transcript.
        const { kind, row } = parseRecord(line) ?? {};
        const { seq, event_json } = asRecord(row);
        if (kind === "event") events.set(asNumber(seq) ?? 0, asString(event_json) ?? "null");
      });
      await rows.cursor(0).advance((await rows.state())?.end ?? 0, ({ position, text }) => {
        events.set(position, text ?? events.get(position) ?? "null");
        return true;
      });
      return [...events].sort(([a], [b]) => a - b).map(([, line]) => line);
    };
    return new LinesSource({ transcriptId, location: `${this.#connection.path}#${name}` }, async () =>
      this.#unpacked.forceFetch(`${name} ${(await rows.state())?.stamp}`, { context: read }),
    );
  }

  removed(name: string): LinesSource {
    const sql = `SELECT ${PACKED}, encoding FROM session_transcript_archives WHERE archive_name = ?`;
    const read = async (): Promise<string[]> => {
      const lines: string[] = [];
      await this.#unpack(name, [this.#connection.get<Packed>(sql, name)], (line) => lines.push(line));
      return lines;
    };
    return new LinesSource({ transcriptId: name, location: `${this.#connection.path}#${name}` }, () =>
      this.#unpacked.forceFetch(name, { context: read }),
    );
  }

  /** One at a time, as each may hold its bytes. */
  *#coldParts(sessionId: string, layout: Layout): Generator<Packed | undefined> {
    const select = `SELECT ${PACKED}, 'zstd' AS encoding`;
    const inChunks = "FROM session_transcript_cold_archive_chunks WHERE session_id = ?";
    const chunks = layout.has("session_transcript_cold_archive_chunks")
      ? this.#connection.all<{ chunk_index: number }>(`SELECT chunk_index ${inChunks}`, sessionId)
      : [];
    for (const { chunk_index } of chunks) {
      yield this.#connection.get(`${select} ${inChunks} AND chunk_index = ?`, sessionId, chunk_index);
    }
    if (chunks.length === 0) {
      yield this.#connection.get(`${select} FROM session_transcript_cold_archives WHERE session_id = ?`, sessionId);
    }
  }

  async #unpack(name: string, parts: Iterable<Packed | undefined>, visit: (line: string) => void): Promise<void> {
    const total = { bytes: 0, lines: 0 };
    try {
      for (const packed of parts) {
        if (!packed) throw new Error("OpenClaw has removed it");
        const bytes =
          packed.archive_blob ?? (await readPacked(join(this.#coldFolder, fileNameOf(packed.archive_name))));
        if (createHash("sha256").update(bytes).digest("hex") !== packed.archive_sha256) {
          throw new Error("it does not match its checksum");
        }
        const isPacked = packed.encoding === "zstd";
        const pieces = isPacked ? zlib.createZstdDecompress({ chunkSize: CHUNK_BYTES }).end(bytes) : splitChunks(bytes);
        await visitLines(pieces, total, visit);
      }
    } catch (error) {
      throw new GatewayError("storage", `The archive ${name} cannot be read: ${messageOf(error)}.`);
    }
  }
}

async function readPacked(path: string): Promise<Buffer> {
  if ((await stat(path)).size > MAX_UNPACKED_BYTES) throw new Error("it is over 500 MB");
  return readFile(path);
}

function* splitChunks(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}

/** A piece at a time, so that only what `visit` keeps takes memory. Node's readline would also break at U+2028. */
async function visitLines(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  total: { bytes: number; lines: number },
  visit: (line: string) => void,
): Promise<void> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    total.bytes += chunk.length;
    total.lines += lines.length;
    if (total.bytes > MAX_UNPACKED_BYTES) throw new Error("it unpacks to over 500 MB");
    if (total.lines > MAX_LINES) throw new Error("it has over 5,000,000 lines");
    for (const line of lines) if (line) visit(line);
  }
  if (unfinished) visit(unfinished);
}
