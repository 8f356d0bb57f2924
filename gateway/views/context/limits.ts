import { budgetFor, DEFAULT_KEEP_RECENT } from "../../config/budget.ts";
import type { CompactionConfig } from "../../config/schema.ts";
import type { Limits } from "../../contract/context.ts";

/** OpenClaw's reserve, which releases after 2026.7 no longer let config change. */
const OPENCLAW_RESERVE = 20_000;
const OPENCLAW_FLUSH_MARGIN = 4000;
const OPENCLAW_LEAST_PROMPT = 8000;

/** Tidemark's budget, less what is turned off. The flush needs a workspace that the agent can write to. */
export function ownLimits(
  settings: CompactionConfig,
  window: number,
  { fixedTokens = 0, canWrite = true }: { fixedTokens?: number; canWrite?: boolean } = {},
): Limits {
  const budget = budgetFor(settings, window, fixedTokens);
  return {
    ...budget,
    compactAt: settings.enabled ? budget.compactAt : null,
    flushAt: settings.enabled && settings.memoryFlush.enabled && canWrite ? budget.flushAt : null,
  };
}

/** Where a release of OpenClaw, such as "2026.9.6", flushes and compacts. It has no ledger. */
export function openClawLimits(settings: CompactionConfig, window: number, release: string): Limits {
  const isBefore = (other: string): boolean => release.localeCompare(other, "en", { numeric: true }) < 0;
  const roomyReserve = window - Math.min(OPENCLAW_LEAST_PROMPT, Math.floor(window / 2));
  const keepRecent = settings.keepRecentTokens || DEFAULT_KEEP_RECENT;
  const { compactAt, flushAt } = isBefore("2026.8")
    ? thresholdsOfJuly(settings, window, roomyReserve)
    : laterThresholds(settings, window, isBefore("2026.9") ? roomyReserve : Math.floor(window / 4));
  return {
    program: "OpenClaw",
    window,
    reserve: window - compactAt,
    keepRecent,
    manualKeepRecent: isBefore("2026.8") && settings.keepRecentTokens === undefined ? 0 : keepRecent,
    summary: null,
    ledger: null,
    compactAt,
    flushAt: settings.memoryFlush.enabled ? flushAt : null,
    scaled: false,
  };
}

type Thresholds = { compactAt: number; flushAt: number | null };

/** 2026.7 flushes and compacts at one threshold before a turn, and compacts with no flush where the reserve begins. */
function thresholdsOfJuly(settings: CompactionConfig, window: number, mostReserve: number): Thresholds {
  const { reserveTokens, reserveTokensFloor, memoryFlush } = settings;
  const margin = memoryFlush.enabled ? memoryFlush.softThresholdTokens : OPENCLAW_FLUSH_MARGIN;
  const beforeTurn = window - reserveTokensFloor - margin;
  const atReserve = window - Math.min(Math.max(reserveTokens, reserveTokensFloor), mostReserve);
  return beforeTurn > 0 && beforeTurn <= atReserve
    ? { compactAt: beforeTurn, flushAt: beforeTurn }
    : { compactAt: atReserve, flushAt: null };
}

/** The check before a reply does not read `enabled`, so these hold whatever that says. */
function laterThresholds({ memoryFlush }: CompactionConfig, window: number, mostReserve: number): Thresholds {
  const compactAt = window - Math.min(OPENCLAW_RESERVE, mostReserve);
  return { compactAt, flushAt: compactAt - Math.min(memoryFlush.softThresholdTokens, Math.floor(compactAt / 2)) };
}
