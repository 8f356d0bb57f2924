import { crc32, deflateSync } from "node:zlib";

const WIDTH = 560;
const HEIGHT = 240;
const MARGIN = 20;
const [PAPER, RULE, BAR, TALLEST] = [0, 1, 2, 3];
const PALETTE = Buffer.from("fafaf7" + "dcdcd6" + "5b8fa8" + "d9822b", "hex");

/** A bar chart as a PNG, with the tallest bar picked out. */
export function drawBarChart(values: number[]): Buffer {
  const largest = Math.max(...values);
  const slot = (WIDTH - 2 * MARGIN) / values.length;

  function colourAt(x: number, height: number): number {
    const position = (x - MARGIN) / slot;
    const value = values[Math.floor(position)];
    if (value === undefined || height < 0) return PAPER;
    const inBar = Math.abs((position % 1) - 0.5) < 0.34 && height < (value / largest) * (HEIGHT - 2 * MARGIN);
    if (inBar) return value === largest ? TALLEST : BAR;
    return height % 50 === 0 ? RULE : PAPER;
  }

  // Each row starts with a zero byte, which means that it is not filtered.
  const rows = Buffer.alloc((WIDTH + 1) * HEIGHT);
  for (let y = 0; y < HEIGHT; y++) {
    for (let x = 0; x < WIDTH; x++) rows[y * (WIDTH + 1) + 1 + x] = colourAt(x, HEIGHT - MARGIN - y);
  }
  const eightBitPalette = Buffer.from([8, 3, 0, 0, 0]);
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([uint32(WIDTH), uint32(HEIGHT), eightBitPalette])),
    chunk("PLTE", PALETTE),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
