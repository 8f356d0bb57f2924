import { crc32 } from "node:zlib";
import type { Span } from "../../conversation/tree.ts";
import type { ByteReader } from "./file-source.ts";
import { inBatches, type TranscriptSource } from "./source.ts";

/** A part that was read earlier, with its CRC-32. */
export type CheckedSpan = Span & { checksum?: number };

/** Growth alone does not prove that a transcript was only appended to. `read` gives a span's content in pieces. */
async function isUnchanged(
  spans: readonly CheckedSpan[],
  read: (span: Span, at: number) => AsyncIterable<Buffer> | string[],
): Promise<boolean> {
  for (const [at, span] of spans.entries()) {
    let found = 0;
    for await (const piece of read(span, at)) found = crc32(piece, found);
    if (found !== span.checksum) return false;
  }
  return true;
}

/** For spans of any length in a file. `buffer` is overwritten. */
export function areBytesUnchanged(file: ByteReader, spans: readonly CheckedSpan[], buffer: Buffer): Promise<boolean> {
  return isUnchanged(spans, async function* ({ position, length }) {
    for (let done = 0; done < length; ) {
      const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, length - done), position + done);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
      done += bytesRead;
    }
  });
}

/** For any source, a database too. */
export async function areTextsUnchanged(source: TranscriptSource, spans: readonly CheckedSpan[]): Promise<boolean> {
  for (const batch of inBatches(spans)) {
    const texts = await source.read(batch);
    if (!(await isUnchanged(batch, (_, at) => [texts[at] ?? ""]))) return false;
  }
  return true;
}
