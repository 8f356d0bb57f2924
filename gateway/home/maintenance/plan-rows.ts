import type { RemovalRule } from "../../contract/maintenance.ts";
import { parseKey } from "../../sessions/keys.ts";
import { formatCount } from "../../shared/format-number.ts";
import { isAutomated } from "../../shared/pin-and-archive.ts";
import { DAY } from "../../shared/units.ts";
import type { SessionRow } from "../store/row.ts";
import { describeDuration, findExemption, lastUseOf, type Policy } from "./policy.ts";

const CRON_RUN = /^cron:.+:run:[^:]+$/i;

export interface CleanupContext {
  policy: Policy;
  now: number;
  /** Keys with work in progress. */
  isRunning(key: string): boolean;
  /** Set for a cleanup that follows a write. It caps in batches, and leaves unreferenced files to an asked-for one. */
  afterWrites?: {
    /** When the user last changed a row in a way that leaves its times alone, as unpinning does. */
    touched: ReadonlyMap<string, number>;
  };
}

export interface RemovalReason {
  rule: RemovalRule;
  reason: string;
}

export interface RemovalCandidate {
  key: string;
  lastUse: number | undefined;
}

/** The rows that may go at all, the longest unused first. Only these count towards the cap. */
export function listRemovalCandidates(
  rows: Iterable<[string, SessionRow]>,
  circumstances: CleanupContext,
): RemovalCandidate[] {
  const { policy, isRunning, afterWrites } = circumstances;
  const candidates: RemovalCandidate[] = [];
  for (const [key, row] of rows) {
    if (findExemption(key, row, policy) || isRunning(key)) continue;
    candidates.push({ key, lastUse: afterWrites?.touched.get(key) ?? lastUseOf(row) });
  }
  return candidates.sort((a, b) => (a.lastUse ?? 0) - (b.lastUse ?? 0));
}

/** Which rows go for their age or their number. It needs no file, so it is cheap enough to follow writes. */
export function planRows(
  candidates: readonly RemovalCandidate[],
  circumstances: CleanupContext,
): Map<string, RemovalReason> {
  const { policy, now, afterWrites } = circumstances;
  const { maxEntries, pruneAfter, cronRunRetention } = policy;
  const verdicts = new Map<string, RemovalReason>();
  const capStartsAt = maxEntries + (afterWrites ? batchSizeOf(maxEntries) : 1);
  const underPressure = candidates.length >= capStartsAt;
  const automated: string[] = [];
  const personal: string[] = [];
  for (const { key, lastUse } of candidates) {
    const { kind, rest } = parseKey(key);
    const idle = now - (lastUse ?? now);
    const expire = (rule: RemovalRule, what: string, limit: number): void => {
      verdicts.set(key, {
        rule,
        reason: `${what} for ${describeDuration(idle)}; the limit is ${describeDuration(limit)}`,
      });
    };
    if (kind === "probe" && underPressure && idle > DAY) expire("model-run", "A model check, unused", DAY);
    else if (CRON_RUN.test(rest) && idle > cronRunRetention)
      expire("cron-run", "A job's run, unused", cronRunRetention);
    else if (idle > pruneAfter) expire("age", "Unused", pruneAfter);
    else (isAutomated(kind) ? automated : personal).push(key);
  }
  // A flood of automated sessions must not push out a person's.
  const remaining = [...automated, ...personal];
  const reason = `Over the limit of ${formatCount(maxEntries, "session")}`;
  if (remaining.length >= capStartsAt) {
    for (const key of remaining.slice(0, -maxEntries)) verdicts.set(key, { rule: "cap", reason });
  }
  return verdicts;
}

function batchSizeOf(maxEntries: number): number {
  return maxEntries < 50 ? 1 : Math.max(25, Math.ceil(maxEntries / 10));
}
