import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import zlib from "node:zlib";
import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import { fileNameOf } from "../../files/paths.ts";
import { asNumber, asRecord, asString, parseRecord } from "../../json.ts";
import { type Lines, LinesSource } from "../lines-source.ts";
import type { Connection } from "./connection.ts";

const MAX_UNPACKED_BYTES = 500 * 2 ** 20;
const MAX_LINES = 5_000_000;
const CHUNK_BYTES = 2 ** 20;
const CACHED_CHARS = 128 * 2 ** 20;

interface Packed {
  archive_name: string;
  archive_sha256: string;
  archive_blob: Uint8Array | null;
  encoding: string;
}

/** Transcripts that OpenClaw has packed away: idle ones in cold storage, and those of deleted sessions. */
export class Archives {
  readonly #connection: Connection;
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

  constructor(connection: Connection, coldFolder: string) {
    this.#connection = connection;
    this.#coldFolder = coldFolder;
  }

  cold(sessionId: string, name: string): LinesSource {
    const sql = `SELECT archive_name, archive_sha256, archive_blob, 'zstd' AS encoding
      FROM session_transcript_cold_archives WHERE archive_name = ?`;
    return this.#source(sessionId, name, async () => {
      // A cold archive wraps the rows of several tables; the events are the transcript.
      const events: { seq: number; line: string }[] = [];
      await this.#unpack(sql, name, (line) => {
        const { kind, row } = parseRecord(line) ?? {};
        const { seq, event_json } = asRecord(row);
        if (kind === "event") events.push({ seq: asNumber(seq) ?? 0, line: asString(event_json) ?? "null" });
      });
      return events.sort((a, b) => a.seq - b.seq).map(({ line }) => line);
    });
  }

  removed(name: string): LinesSource {
    const sql = `SELECT archive_name, archive_sha256, archive_blob, encoding
      FROM session_transcript_archives WHERE archive_name = ?`;
    return this.#source(name, name, async () => {
      const lines: string[] = [];
      await this.#unpack(sql, name, (line) => lines.push(line));
      return lines;
    });
  }

  #source(transcriptId: string, name: string, context: () => Promise<string[]>): LinesSource {
    const location = `${this.#connection.path}#${name}`;
    return new LinesSource({ transcriptId, location }, () => this.#unpacked.forceFetch(name, { context }));
  }

  async #unpack(sql: string, name: string, visit: (line: string) => void): Promise<void> {
    try {
      const packed = this.#connection.get<Packed>(sql, name);
      if (!packed) throw new Error("OpenClaw has removed it");
      const bytes = packed.archive_blob ?? (await readPacked(join(this.#coldFolder, fileNameOf(name))));
      if (createHash("sha256").update(bytes).digest("hex") !== packed.archive_sha256) {
        throw new Error("it does not match its checksum");
      }
      const isPacked = packed.encoding === "zstd";
      await visitLines(
        isPacked ? zlib.createZstdDecompress({ chunkSize: CHUNK_BYTES }).end(bytes) : chunksOf(bytes),
        visit,
      );
    } catch (error) {
      throw new GatewayError("storage", `The archive ${name} cannot be read: ${messageOf(error)}.`);
    }
  }
}

async function readPacked(path: string): Promise<Buffer> {
  if ((await stat(path)).size > MAX_UNPACKED_BYTES) throw new Error("it is over 500 MB");
  return readFile(path);
}

function* chunksOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}

/** A piece at a time, so that only what `visit` keeps takes memory. Node's readline would also break at U+2028. */
async function visitLines(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  visit: (line: string) => void,
): Promise<void> {
  const decoder = new TextDecoder();
  let [unfinished, bytes, count] = ["", 0, 0];
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    bytes += chunk.length;
    count += lines.length;
    if (bytes > MAX_UNPACKED_BYTES) throw new Error("it unpacks to over 500 MB");
    if (count > MAX_LINES) throw new Error("it has over 5,000,000 lines");
    for (const line of lines) if (line) visit(line);
  }
  if (unfinished) visit(unfinished);
}
