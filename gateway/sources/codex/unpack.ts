import { promises } from "node:fs";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../../contract/errors.ts";
import { readFileStamp } from "../../files/stamp.ts";

const MAX_UNPACKED_BYTES = 2 ** 30;

/** A compressed rollout cannot be read from its end, so the last few are kept unpacked. */
const unpacked = new LRUCache<string, Promise<Buffer>>({
  max: 4,
  ttl: 60_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

export function readUnpacked(path: string): Promise<Buffer> {
  const name = `${readFileStamp(path)} ${path}`;
  const bytes = unpacked.get(name) ?? unpack(path);
  unpacked.set(name, bytes);
  return bytes;
}

/** The library stops after one frame, and a file may hold several. */
async function unpack(path: string): Promise<Buffer> {
  const frames: Buffer[] = [];
  let [rest, room] = [await promises.readFile(path), MAX_UNPACKED_BYTES];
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
