import formatBytes from "bytes";
import type { Config } from "../../config/schema.ts";
import { parseKey } from "../../sessions/keys.ts";
import { formatCount } from "../../shared/format-number.ts";
import { isAutomated } from "../../shared/pin-and-archive.ts";
import { DAY, HOUR, MINUTE } from "../../shared/units.ts";
import { chatTypeOf, type SessionRow, timeIn } from "../store/row.ts";

/** No write is still using a temporary file of this age. */
export const LEFTOVER_MS = 5 * MINUTE;

const HIGH_WATER_SHARE = 0.8;

/** The retention settings in effect. Durations are in ms, and Infinity is never. */
export interface Policy {
  pruneAfter: number;
  maxEntries: number;
  cronRunRetention: number;
  /** Of reset archives, and of what is in the Trash. */
  retention: { automated: number; personal: number };
  disk?: { maxBytes: number; highWaterBytes: number };
  mainKey: string;
}

export function resolvePolicy({ session, cron }: Config): Policy {
  const { pruneAfter, maxEntries, resetArchiveRetention, maxDiskBytes, highWaterBytes } = session.maintenance;
  // As with every other limit, 0 is off.
  const orNever = (duration: number | false): number => duration || Number.POSITIVE_INFINITY;
  return {
    pruneAfter: orNever(pruneAfter),
    maxEntries,
    cronRunRetention: orNever(cron.sessionRetention),
    retention: {
      automated: orNever(resetArchiveRetention ?? pruneAfter),
      personal: orNever(resetArchiveRetention ?? false),
    },
    disk: maxDiskBytes
      ? {
          maxBytes: maxDiskBytes,
          highWaterBytes: Math.min(maxDiskBytes, highWaterBytes || Math.floor(maxDiskBytes * HIGH_WATER_SHARE)),
        }
      : undefined,
    mainKey: session.mainKey,
  };
}

/** "whole": kept with every earlier transcript. "row": kept, though its reset archives follow their retention. */
export function findExemption(key: string, row: SessionRow, { mainKey }: Policy): "whole" | "row" | undefined {
  const { kind } = parseKey(key, mainKey);
  const byKind = kind === "main" || kind === "global" || kind === "recovered";
  // Whatever a person has typed there, as in `"pinnedAt": true`, they meant to keep it.
  if (byKind || row.pinnedAt || row.archivedAt || row.status === "running") return "whole";
  const isShared = kind === "group" || kind === "thread" || chatTypeOf(row) !== "direct";
  return isShared && !isAutomated(kind) ? "row" : undefined;
}

/** Undefined if the row does not say, and then no age is held against it. */
export function lastUseOf(row: SessionRow): number | undefined {
  return Math.max(...[row.updatedAt, row.lastInteractionAt, row.restoredAt].map((at) => timeIn(at) ?? 0)) || undefined;
}

export function describeSize(bytes: number): string {
  return formatBytes(bytes, { unitSeparator: " " }) ?? "";
}

export function describeDuration(duration: number): string {
  if (duration >= 2 * DAY) return formatCount(Math.floor(duration / DAY), "day");
  if (duration >= HOUR) return formatCount(Math.floor(duration / HOUR), "hour");
  return formatCount(Math.floor(duration / MINUTE), "minute");
}
