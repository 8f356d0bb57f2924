import { closeSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { recordsIn } from "../../conversation/format.ts";
import { SESSION_BILLING } from "../../sources/billing.ts";
import { PROGRAMS } from "../../sources/programs.ts";
import { type ByteReader, type FileSource, MAX_LINE_BYTES } from "../../sources/reader/file-source.ts";
import { areBytesUnchanged } from "../../sources/reader/unchanged.ts";
import { SESSION_FORMAT } from "../../sources/session-format/format.ts";
import type { Tally } from "./calls.ts";
import { Tallier } from "./tally.ts";

const CHUNK_BYTES = 2 ** 21;
/** How much of a line tells whether it can be skipped. */
const HEAD_BYTES = 512;
const HEADER_BYTES = 2 ** 14;
const NEWLINE = 0x0a;

/** A thread reads one file at a time. */
const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);

export interface FileJob {
  path: string;
  formatId: string;
  end: number;
  /** Of the file as it was. If those bytes are still there, only the rest is parsed. */
  earlier?: Tally;
}

export async function tallyFile({ path, formatId, end, earlier }: FileJob): Promise<Tally> {
  const program = PROGRAMS.find(({ format }) => format.id === formatId);
  const opened = program?.open?.(path);
  const source = opened?.ownPart ? undefined : (opened as FileSource | undefined);
  const file = source ? await source.open() : openBlocking(path);
  try {
    const start = earlier?.progress.checksum !== undefined && (await isIntact(file, earlier)) ? earlier : undefined;
    const [format, billing] = [program?.format ?? SESSION_FORMAT, program?.billing ?? SESSION_BILLING];
    const tallier = new Tallier(format, billing, await (source ? source.firstLine() : readFirstLine(file)), start);
    if (earlier) tallier.progress.checksum ??= 0;
    await readRest(file, end, tallier);
    return tallier.finish();
  } finally {
    await file.close();
  }
}

/** This thread has nothing else to do meanwhile, and handing each read to another would take as long as the read. */
function openBlocking(path: string): ByteReader {
  const file = openSync(path, "r");
  return {
    read: async (buffer, offset, length, position) => ({ bytesRead: readSync(file, buffer, offset, length, position) }),
    close: async () => closeSync(file),
  };
}

async function readFirstLine(file: ByteReader): Promise<string> {
  const { bytesRead } = await file.read(chunk, 0, HEADER_BYTES, 0);
  return chunk.toString("utf8", 0, bytesRead).trimStart().split("\n", 1)[0] as string;
}

function isIntact(file: ByteReader, { progress: { position, checksum } }: Tally): Promise<boolean> {
  return areBytesUnchanged(file, [{ position: 0, length: position, checksum }], chunk);
}

/** It works on bytes, so that a line that is skipped never becomes text. */
async function readRest(file: ByteReader, end: number, tallier: Tallier): Promise<void> {
  const { progress } = tallier;
  let buffer = chunk;
  while (progress.position < end) {
    const wanted = Math.min(buffer.length, end - progress.position);
    const bytes = buffer.subarray(0, (await file.read(buffer, 0, wanted, progress.position)).bytesRead);
    let length = bytes.lastIndexOf(NEWLINE) + 1;
    if (length > 0) takeLines(bytes.subarray(0, length), tallier);
    else if (bytes.length < buffer.length) {
      // A last line may lack its line break and still be whole.
      const text = bytes.toString();
      if (!text.trim() || !recordsIn(text).whole) return;
      tallier.take(text, progress.position);
      length = bytes.length;
    } else if (buffer.length < MAX_LINE_BYTES) buffer = Buffer.allocUnsafeSlow(buffer.length * 2);
    else length = bytes.length;
    if (progress.checksum !== undefined) progress.checksum = crc32(bytes.subarray(0, length), progress.checksum);
    progress.position += length;
  }
}

function takeLines(bytes: Buffer, tallier: Tallier): void {
  for (let start = 0, stop = 0; start < bytes.length; start = stop + 1) {
    stop = bytes.indexOf(NEWLINE, start);
    if (stop === start || tallier.skip(bytes.toString("latin1", start, Math.min(stop, start + HEAD_BYTES)))) continue;
    tallier.take(bytes.toString("utf8", start, stop), tallier.progress.position + start);
  }
}
