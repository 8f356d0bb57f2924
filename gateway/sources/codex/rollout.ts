import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import { readFileStamp } from "../../files/stamp.ts";
import { asNumber, asRecord, asString, parseRecord } from "../../shared/json.ts";
import { type ByteReader, FileSource } from "../reader/file-source.ts";
import { JoinedSource, type Segment } from "../reader/joined-source.ts";
import type { SourceState } from "../reader/source.ts";
import { codexFormat } from "./format.ts";

const MAX_UNPACKED_BYTES = 2 ** 30;
const ROLLOUT_NAME = /^rollout-.*?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_([\da-f-]{36}))?\.jsonl(?:\.zst)?$/;

/** A thread has one rollout, and one more for each revert. */
export function parseRolloutName(name: string): { threadId: string; rolloutId: string } | undefined {
  const [, threadId, rolloutId] = ROLLOUT_NAME.exec(name) ?? [];
  return threadId ? { threadId, rolloutId: rolloutId ?? threadId } : undefined;
}

/** A compressed rollout cannot be read from its end, so the last few are kept unpacked. */
const unpacked = new LRUCache<string, Promise<Buffer>>({
  max: 4,
  ttl: 60_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

class PackedFile extends FileSource {
  override async state(): Promise<SourceState | undefined> {
    const state = await super.state();
    return state && { ...state, end: (await this.#unpack()).length };
  }

  override async open(): Promise<ByteReader> {
    const bytes = await this.#unpack();
    return {
      read: async (buffer, offset, length, position) => ({
        bytesRead: bytes.subarray(position, position + length).copy(buffer, offset),
      }),
      close: async () => undefined,
    };
  }

  #unpack(): Promise<Buffer> {
    const name = `${readFileStamp(this.location)} ${this.location}`;
    const bytes = unpacked.get(name) ?? unpack(this.location);
    unpacked.set(name, bytes);
    return bytes;
  }
}

/** The library stops after one frame, and a file may hold several. */
async function unpack(path: string): Promise<Buffer> {
  const frames: Buffer[] = [];
  let [rest, room] = [await readFile(path), MAX_UNPACKED_BYTES];
  while (rest.length > 0) {
    const options = { info: true, maxOutputLength: Math.max(1, room), finishFlush: zlib.constants.ZSTD_e_flush };
    const { buffer, engine } = (await promisify(zlib.zstdDecompress)(rest, options).catch((error) => {
      // Damage after a whole frame is kept as it is, and so is counted among the unreadable lines.
      if (frames.length > 0 && !(error instanceof RangeError)) return { buffer: rest, engine: { bytesWritten: 0 } };
      const why = error instanceof RangeError ? "it holds more than 1 GB" : messageOf(error);
      throw new GatewayError("invalid", `${path} cannot be unpacked: ${why}.`);
    })) as unknown as { buffer: Buffer; engine: { bytesWritten: number } };
    frames.push(buffer);
    [rest, room] = [rest.subarray(engine.bytesWritten || rest.length), room - buffer.length];
  }
  return frames.length === 1 ? (frames[0] as Buffer) : Buffer.concat(frames);
}

/** One file, without the history that it builds on. */
function openRolloutFile(path: string): FileSource {
  return new (path.endsWith(".zst") ? PackedFile : FileSource)(path, undefined, codexFormat);
}

/**
 * A rollout after those that it builds on, as if they were one file: forks and reverts copy nothing. Of the same
 * thread's earlier rollout all is taken, so that what was reverted can be seen as a branch.
 */
export class RolloutSource extends JoinedSource {
  readonly sealed: boolean;
  readonly #locate: (rolloutId: string) => Promise<string | undefined>;

  constructor(path: string, locate: (rolloutId: string) => Promise<string | undefined>) {
    super(openRolloutFile(path));
    this.#locate = locate;
    this.sealed = this.own instanceof PackedFile;
  }

  protected async findBases(): Promise<Segment[] | undefined> {
    const bases: Segment[] = [];
    const seen = new Set([this.location]);
    let meta = await readMeta(this.own);
    if (meta.id === undefined) return undefined;
    for (
      let base = asRecord(meta.history_base);
      typeof base.thread_id === "string";
      base = asRecord(meta.history_base)
    ) {
      const path = await this.#locate(base.thread_id);
      const file = path && !seen.has(path) ? openRolloutFile(path) : undefined;
      const end = (await file?.state())?.end;
      if (!file || end === undefined) {
        this.problem = `The start of this thread is in another rollout, ${base.thread_id}, which is missing.`;
        break;
      }
      const isRevert = parseRolloutName(basename(file.location))?.threadId === asString(meta.id);
      bases.unshift({
        file,
        length: isRevert ? end : Math.min(end, Math.max(0, asNumber(base.end_byte_offset) ?? end)),
      });
      seen.add(file.location);
      meta = await readMeta(file);
    }
    return bases;
  }
}

async function readMeta(file: FileSource): Promise<Record<string, unknown>> {
  return asRecord(parseRecord((await file.firstLine()) ?? "")?.payload);
}
