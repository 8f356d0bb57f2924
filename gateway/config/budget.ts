import type { Budget } from "../contract/context.ts";
import type { CompactionConfig } from "./schema.ts";

export const DEFAULT_KEEP_RECENT = 20_000;
const NARRATIVE_TOKENS = 4000;
const LEDGER_SHARE = 0.1;
/** However large the reserve, a context may grow to this, if that is no more than three quarters of its window. */
const EARLIEST_COMPACTION = 48_000;
/** The flush may still start this much of the way to the earliest compaction. */
const EARLIEST_FLUSH_SHARE = 11 / 12;
/** The most of the room below the flush that a context takes right after a compaction. */
const COMPACTED_SHARE = 0.75;

/**
 * Where Tidemark flushes and compacts on a window, of which `fixedTokens` go to the system prompt and tools.
 * Each setting holds as far as it leaves a compacted context room to grow, so a larger reserve never compacts later.
 */
export function budgetFor(settings: CompactionConfig, window: number, fixedTokens = 0): Budget {
  const usable = Math.max(0, window - fixedTokens);
  const ledger = Math.floor(Math.min(window, usable * 1.5) * LEDGER_SHARE);
  const reserve = Math.max(settings.reserveTokens, settings.reserveTokensFloor);
  const flushMargin = settings.memoryFlush.softThresholdTokens;

  const byWindow = Math.min(window * 0.75, Math.max(EARLIEST_COMPACTION, 2 * ledger));
  // Only a system prompt that takes much of the window moves the thresholds.
  const besidePrompt = Math.min(usable / 2, Math.max(EARLIEST_COMPACTION / 2, 2 * ledger));
  const earliest = (share: number): number =>
    Math.min(window, Math.round(Math.max(byWindow * share, fixedTokens + besidePrompt * share)));
  const compactAt = Math.max(window - reserve, earliest(1));
  const flushAt = Math.max(compactAt - flushMargin, earliest(EARLIEST_FLUSH_SHARE));

  const room = Math.max(0, Math.floor((flushAt - fixedTokens) * COMPACTED_SHARE) - ledger);
  const summary = Math.min(NARRATIVE_TOKENS, Math.floor(usable / 24));
  const wantedTail = settings.keepRecentTokens ?? Math.min(DEFAULT_KEEP_RECENT, Math.floor(usable / 5));
  const keepRecent = Math.min(wantedTail, Math.max(0, room - summary));
  return {
    window,
    reserve: window - compactAt,
    keepRecent,
    manualKeepRecent: settings.keepRecentTokens === undefined ? 0 : keepRecent,
    summary,
    ledger,
    compactAt,
    flushAt,
    scaled: window - flushAt < reserve + flushMargin || keepRecent < (settings.keepRecentTokens ?? DEFAULT_KEEP_RECENT),
  };
}
