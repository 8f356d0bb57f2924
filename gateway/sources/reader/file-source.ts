import { closeSync, constants, openSync, read, readSync } from "node:fs";
import { basename } from "node:path";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import { GatewayError } from "../../contract/errors.ts";
import type { Format } from "../../conversation/format.ts";
import type { Span } from "../../conversation/tree.ts";
import { stampFrom, statIfPresent } from "../../files/stamp.ts";
import type { Cursor, Line, SourceState, TranscriptSource } from "./source.ts";
import { areBytesUnchanged } from "./unchanged.ts";

export const MAX_LINE_BYTES = 256 * 2 ** 20;
const CHUNK_BYTES = 2 ** 20;
const USUAL_HEADER_BYTES = 2 ** 11;
/** A first line may hold a system prompt, or a pasted picture. */
const MAX_HEADER_BYTES = 2 ** 23;
/** Spans this close together are read in one call. */
const NEAR_BYTES = 2 ** 14;
/** Up to this many chunks are all compared to prove an append; of more, this many spread over the file. */
const CHUNKS_COMPARED = 32;
/** Reading this much takes less time than handing it to another thread. */
const AT_ONCE_BYTES = 2 ** 19;
const NEWLINE = 0x0a;

/** Bytes that can be read at any place. */
export interface ByteReader {
  read(buffer: Buffer, offset: number, length: number, position: number): Promise<{ bytesRead: number }>;
  close(): Promise<void>;
}

type Opener = () => Promise<ByteReader>;

/** A JSONL file. A source whose bytes lie elsewhere overrides `state` and `open`. */
export class FileSource implements TranscriptSource {
  readonly transcriptId: string;
  readonly location: string;
  readonly firstReach = 2 ** 18;
  readonly format?: Format;
  problem?: string;
  readonly #open: Opener = () => this.open();

  constructor(path: string, problem?: string, format?: Format) {
    this.transcriptId = basename(path);
    this.location = path;
    this.problem = problem;
    this.format = format;
  }

  async state(): Promise<SourceState | undefined> {
    const stats = statIfPresent(this.location);
    if (stats && !stats.isFile()) throw new GatewayError("invalid", `${this.location} is not a file.`);
    return stats && { stamp: stampFrom(stats), end: stats.size, bytes: stats.size };
  }

  async open(): Promise<ByteReader> {
    // Other work gets its turn, however many short files are read in a row.
    await new Promise(setImmediate);
    // Opening a named pipe would otherwise wait for its writer.
    const file = openSync(this.location, constants.O_RDONLY | constants.O_NONBLOCK);
    return {
      read: async (buffer, offset, length, position) =>
        length > AT_ONCE_BYTES
          ? promisify(read)(file, buffer, offset, length, position)
          : { bytesRead: readSync(file, buffer, offset, length, position) },
      close: async () => closeSync(file),
    };
  }

  firstLine(): Promise<string | undefined> {
    return withFile(this.#open, async (file) => {
      for (let length = USUAL_HEADER_BYTES; ; length *= 8) {
        const start = await readAt(file, 0, length);
        // Trimming also drops a byte order mark.
        const [line, next] = start.toString().trimStart().split("\n", 2);
        if (next !== undefined || start.length < length || length >= MAX_HEADER_BYTES) return line;
      }
    });
  }

  cursor(from: number): Cursor {
    return new FileCursor(this.#open, from);
  }

  read(spans: readonly Span[]): Promise<string[]> {
    return withFile(this.#open, async (file) => {
      const texts: string[] = [];
      for (const { start, end, members } of groupNeighbours(spans)) {
        const bytes = await readAt(file, start, end - start);
        for (const { position, length } of members) {
          texts.push(bytes.toString("utf8", position - start, position - start + length));
        }
      }
      return texts;
    });
  }
}

class FileCursor implements Cursor {
  readonly #open: Opener;
  #position: number;
  /** Set until the line that was cut by the starting point has been passed. */
  #midLine: boolean;
  readonly #seen: (Span & { checksum: number })[] = [];

  constructor(opener: Opener, from: number) {
    this.#open = opener;
    this.#position = Math.max(0, from - 1);
    this.#midLine = from > 0;
  }

  advance(end: number, visit: (line: Line) => boolean): Promise<void> {
    return withFile(this.#open, async (file) => {
      const size = Math.max(0, Math.min(CHUNK_BYTES, end - this.#position));
      const buffers = [Buffer.allocUnsafe(size), Buffer.allocUnsafe(size)];
      const readChunk = (position: number): Promise<Buffer> =>
        readAt(file, position, Math.max(0, Math.min(size, end - position)), buffers.reverse()[0]);
      let chunk = await readChunk(this.#position);
      while (chunk.length > 0) {
        const lines = chunk.subarray(0, chunk.lastIndexOf(NEWLINE) + 1);
        if (lines.length > 0) {
          // The next chunk is read into the other buffer while this one is parsed.
          const next = readChunk(this.#position + lines.length);
          try {
            this.#visitLines(lines, visit);
          } finally {
            chunk = await next;
          }
        } else {
          if (!(await this.#visitLongLine(file, end, visit))) return;
          chunk = await readChunk(this.#position);
        }
      }
    });
  }

  isIntact(): Promise<boolean> {
    const step = Math.ceil(this.#seen.length / CHUNKS_COMPARED);
    const compared = this.#seen.filter((_, index) => index % step === 0 || index >= this.#seen.length - 2);
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, this.#position));
    return withFile(this.#open, (file) => areBytesUnchanged(file, compared, buffer));
  }

  #visitLines(bytes: Buffer, visit: (line: Line) => boolean): void {
    for (let start = 0, stop = 0; start < bytes.length; start = stop + 1) {
      stop = bytes.indexOf(NEWLINE, start);
      if (!this.#midLine) {
        visit({ text: bytes.toString("utf8", start, stop), position: this.#position + start, length: stop - start });
      }
      this.#midLine = false;
    }
    this.#pass(bytes);
  }

  /** A line longer than a chunk, or the file's unfinished last one. Returns whether the cursor moved past it. */
  async #visitLongLine(file: ByteReader, end: number, visit: (line: Line) => boolean): Promise<boolean> {
    const position = this.#position;
    const stop = await findNewline(file, position, end);
    const unfinished = stop === end;
    const length = stop - position;
    const exceeds = length > MAX_LINE_BYTES ? `${MAX_LINE_BYTES / 2 ** 20} MB` : undefined;
    const bytes = this.#midLine || exceeds ? undefined : await readAt(file, position, length);
    const accepted = !this.#midLine && visit({ text: bytes?.toString("utf8"), position, length, unfinished, exceeds });
    if (unfinished && !accepted) return false;
    if (bytes) this.#pass(bytes);
    this.#position = stop;
    return true;
  }

  #pass(bytes: Buffer): void {
    const last = this.#seen.at(-1);
    if (last && last.position + last.length === this.#position && last.length < CHUNK_BYTES / 2) {
      last.checksum = crc32(bytes, last.checksum);
      last.length += bytes.length;
    } else {
      this.#seen.push({ position: this.#position, length: bytes.length, checksum: crc32(bytes) });
    }
    this.#position += bytes.length;
  }
}

async function findNewline(file: ByteReader, from: number, end: number): Promise<number> {
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - from));
  for (let position = from; position < end; position += buffer.length) {
    const found = (await readAt(file, position, Math.min(buffer.length, end - position), buffer)).indexOf(NEWLINE);
    if (found >= 0) return position + found;
  }
  return end;
}

function groupNeighbours(spans: readonly Span[]): { start: number; end: number; members: Span[] }[] {
  const groups: { start: number; end: number; members: Span[] }[] = [];
  for (const span of spans) {
    const last = groups.at(-1);
    const end = span.position + span.length;
    if (last && span.position >= last.end && span.position - last.end < NEAR_BYTES && end - last.start < CHUNK_BYTES) {
      last.members.push(span);
      last.end = end;
    } else {
      groups.push({ start: span.position, end, members: [span] });
    }
  }
  return groups;
}

async function readAt(file: ByteReader, position: number, length: number, into?: Buffer): Promise<Buffer> {
  const buffer = into ?? Buffer.allocUnsafe(length);
  const { bytesRead } = await file.read(buffer, 0, length, position);
  return buffer.subarray(0, bytesRead);
}

async function withFile<Result>(opener: Opener, use: (file: ByteReader) => Promise<Result>): Promise<Result> {
  const file = await opener();
  return use(file).finally(() => file.close());
}
