import { crc32 } from "node:zlib";
import type { Span } from "../../conversation/tree.ts";
import type { ByteReader } from "./file-source.ts";

/**
 * Whether the parts of a file that were read earlier still have their CRC-32. Growth alone does not prove that a file
 * was only appended to. `buffer` is overwritten.
 */
export async function isUnchanged(
  file: ByteReader,
  spans: readonly (Span & { checksum?: number })[],
  buffer: Buffer,
): Promise<boolean> {
  for (const { position, length, checksum } of spans) {
    let found = 0;
    for (let done = 0; done < length; ) {
      const { bytesRead } = await file.read(buffer, 0, Math.min(buffer.length, length - done), position + done);
      if (bytesRead === 0) return false;
      found = crc32(buffer.subarray(0, bytesRead), found);
      done += bytesRead;
    }
    if (found !== checksum) return false;
  }
  return true;
}
