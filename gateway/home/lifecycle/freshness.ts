import type { Config } from "../../config/schema.ts";
import type { NextReset, ResetPolicy } from "../../contract/lifecycle.ts";
import type { Core } from "../../core.ts";
import { parseKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import { asString } from "../../shared/json.ts";
import { type SessionRow, timeIn } from "../store/row.ts";

const DEFAULT_HOUR = 4;

export interface Freshness {
  policy: ResetPolicy;
  startedAt?: number;
  next?: NextReset;
}

/** A channel's rule replaces all others. A type's rule is laid over `session.reset`. */
export function resetPolicyFor({ session }: Config, key: string, row: SessionRow, via?: string): ResetPolicy {
  const parsed = parseKey(key, session.mainKey);
  const channel = (via ?? parsed.channel ?? asString(row.channel ?? row.provider ?? row.lastChannel))?.toLowerCase();
  const ofChannel = Object.entries(session.resetByChannel).find(([name]) => name.toLowerCase() === channel)?.[1];
  const { direct, dm, group, thread } = session.resetByType;
  const byKind: Record<string, typeof direct> = { thread, group };
  const ofType = parsed.kind in byKind ? byKind[parsed.kind] : (direct ?? dm);
  // A type that has a rule of its own resets even where the others never do.
  const inherited = ofType && session.reset?.mode === "none" ? { ...session.reset, mode: undefined } : session.reset;
  const rule = ofChannel ?? { idleMinutes: session.idleMinutes, ...inherited, ...ofType };
  // The legacy setting, on its own, has always meant "only when idle".
  const onlyLegacy = !ofChannel && !session.reset && Object.keys(session.resetByType).length === 0;
  const mode = rule.mode ?? (onlyLegacy && rule.idleMinutes !== undefined ? "idle" : "daily");
  return {
    atHour: mode === "daily" ? (rule.atHour ?? DEFAULT_HOUR) : undefined,
    idleMinutes: rule.idleMinutes || undefined,
  };
}

/** Whichever rule expires first. */
export function nextReset(
  policy: ResetPolicy,
  startedAt: number,
  lastInteractionAt = startedAt,
): NextReset | undefined {
  const resets: NextReset[] = [];
  if (policy.atHour !== undefined) resets.push({ at: nextLocalHour(startedAt, policy.atHour), reason: "daily" });
  if (policy.idleMinutes) resets.push({ at: lastInteractionAt + policy.idleMinutes * 60_000, reason: "idle" });
  return resets.sort((a, b) => a.at - b.at)[0];
}

export async function checkFreshness(
  core: Pick<Core, "config" | "sessions">,
  session: Session,
  via?: string,
): Promise<Freshness> {
  const { key, row } = session;
  const policy = resetPolicyFor(core.config.forBrowsing(), key, row, via);
  const startedAt = timeIn(row.sessionStartedAt) ?? (await core.sessions.transcriptOf(session).header())?.time;
  const lastInteractionAt = timeIn(row.lastInteractionAt);
  const since = startedAt ?? lastInteractionAt;
  return { policy, startedAt, next: since === undefined ? undefined : nextReset(policy, since, lastInteractionAt) };
}

export function isDue(next: NextReset | undefined, now: number): next is NextReset {
  return next !== undefined && next.at <= now;
}

/** By the calendar, not by adding 24 hours: a day on which the clocks change has 23 or 25. */
function nextLocalHour(after: number, hour: number): number {
  const day = new Date(after);
  const on = (days: number): number =>
    new Date(day.getFullYear(), day.getMonth(), day.getDate() + days, hour).getTime();
  return on(0) > after ? on(0) : on(1);
}
