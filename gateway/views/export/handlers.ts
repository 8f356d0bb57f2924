import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { GatewayError } from "../../contract/errors.ts";
import type { Handlers } from "../../contract/gateway.ts";
import type { ReadOnlyCore } from "../../core.ts";
import { TimeSlicer } from "../../host/time-slicer.ts";

const PIECE_CHARS = 2 ** 19;
const MAX_OPEN = 16;

/** The caller pulls an export piece by piece and writes it itself: memory stays flat, and we write to no given path. */
export function exportHandlers(
  core: Pick<ReadOnlyCore, "closing" | "sessions" | "listing">,
): Pick<Handlers, "export.start" | "export.read" | "export.cancel"> {
  // An export holds no file open between reads, so one that was abandoned can simply be forgotten.
  const open = new LRUCache<string, AsyncIterator<string>>({ max: MAX_OPEN });
  return {
    async "export.start"(request) {
      const { fileName, secretCount, parts } = await (await import("./start.ts")).startExport(core, request);
      const exportId = randomUUID();
      open.set(exportId, parts);
      return { exportId, fileName, secretCount };
    },
    async "export.read"({ exportId }) {
      const parts = open.get(exportId);
      if (!parts) throw new GatewayError("not-found", "That export has ended. Start it again.");
      // Put back only if more is to come: after a failure, a second read must not look like the end.
      open.delete(exportId);
      const slicer = new TimeSlicer();
      let text = "";
      while (text.length < PIECE_CHARS) {
        const part = await parts.next();
        if (part.done) return { text, done: true };
        text += part.value;
        await slicer.yieldIfDue();
      }
      open.set(exportId, parts);
      return { text, done: false };
    },
    async "export.cancel"({ exportId }) {
      open.delete(exportId);
    },
  };
}
