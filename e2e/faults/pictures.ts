import { randomBytes } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";

/** A PNG of exactly this size, which nothing can compress. */
export function noisePicture(bytes: number): Buffer {
  const edge = Math.floor(Math.sqrt(bytes * 0.99));
  const rows = randomBytes(edge * (edge + 1));
  // Each row starts with the number of its filter.
  for (let row = 0; row < edge; row++) rows[row * (edge + 1)] = 0;
  return Buffer.concat([greySquare(edge, rows)], bytes);
}

/** A small PNG of many pixels. */
export function plainPicture(edge: number): Buffer {
  return greySquare(edge, Buffer.alloc(edge * (edge + 1)));
}

function greySquare(edge: number, rows: Buffer): Buffer {
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([uint32(edge), uint32(edge), Buffer.from([8, 0, 0, 0, 0])])),
    chunk("IDAT", deflateSync(rows, { level: 1 })),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  return Buffer.from(value.toString(16).padStart(8, "0"), "hex");
}
