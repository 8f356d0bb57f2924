import type { Duplex } from "node:stream";
import type { Channel } from "../contract/frames.ts";
import { createListeners } from "../shared/listeners.ts";

/** A client that has stopped reading is dropped before what waits for it fills the memory. */
export const MAX_BACKLOG_BYTES = 256 * 1024 * 1024;

const NEWLINE = 0x0a;

/** One frame a line. A line longer than `maxBytes` ends the connection, before the rest of it is read. */
export function lineChannel(stream: Duplex, maxBytes = Number.POSITIVE_INFINITY): Channel {
  const lines = createListeners<string>();
  let parts: Buffer[] = [];
  let size = 0;

  stream.on("data", (chunk: Buffer) => {
    for (let start = 0; start < chunk.length && !stream.destroyed; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      start = end + 1;
      if (size > maxBytes) stream.destroy();
      else if (newline !== -1) {
        const line = Buffer.concat(parts).toString();
        parts = [];
        size = 0;
        lines.emit(line);
      }
    }
  });
  stream.on("error", () => stream.destroy());

  return {
    send(text) {
      if (stream.writableLength > MAX_BACKLOG_BYTES) stream.destroy();
      else if (stream.writable) stream.write(`${text}\n`);
    },
    onMessage: lines.subscribe,
    onClose: (listener) => stream.once("close", listener),
  };
}
