import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import { hasCode } from "../../files/errors.ts";
import { fileNameOf } from "../../files/paths.ts";
import { asNumber, asRecord, asString, parseRecord } from "../../json.ts";
import { type Lines, LinesSource } from "../lines-source.ts";
import type { Connection } from "./connection.ts";

const MAX_UNPACKED_BYTES = 500 * 2 ** 20;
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
    return this.#source(sessionId, name, async () => eventsIn(await this.#unpack(sql, name)));
  }

  removed(name: string): LinesSource {
    const sql = `SELECT archive_name, archive_sha256, archive_blob, encoding
      FROM session_transcript_archives WHERE archive_name = ?`;
    return this.#source(name, name, () => this.#unpack(sql, name));
  }

  #source(transcriptId: string, name: string, context: () => Promise<string[]>): LinesSource {
    const location = `${this.#connection.path}#${name}`;
    return new LinesSource({ transcriptId, location }, () => this.#unpacked.forceFetch(name, { context }));
  }

  async #unpack(sql: string, name: string): Promise<string[]> {
    try {
      const packed = this.#connection.get<Packed>(sql, name);
      if (!packed) throw new Error("OpenClaw has removed it");
      const bytes = packed.archive_blob ?? (await readFile(join(this.#coldFolder, fileNameOf(name))));
      if (createHash("sha256").update(bytes).digest("hex") !== packed.archive_sha256) {
        throw new Error("it does not match its checksum");
      }
      const unpack = promisify<Uint8Array, zlib.ZstdOptions, Buffer>(zlib.zstdDecompress);
      const plain = packed.encoding === "zstd" ? await unpack(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }) : bytes;
      return new TextDecoder().decode(plain).split("\n").filter(Boolean);
    } catch (error) {
      const cause = hasCode(error, "ERR_BUFFER_TOO_LARGE") ? "it unpacks to over 500 MB" : messageOf(error);
      throw new GatewayError("storage", `The archive ${name} cannot be read: ${cause}.`);
    }
  }
}

/** A cold archive wraps the rows of several tables; the events are the transcript. */
function eventsIn(wrappers: string[]): string[] {
  return wrappers
    .map(parseRecord)
    .flatMap((wrapper) => (wrapper?.kind === "event" ? [asRecord(wrapper.row)] : []))
    .sort((a, b) => (asNumber(a.seq) ?? 0) - (asNumber(b.seq) ?? 0))
    .map((row) => asString(row.event_json) ?? "null");
}
