import type { Budget } from "../contract/context.ts";
import type { CompactionConfig } from "./schema.ts";

const DEFAULT_KEEP_RECENT = 20_000;
const NARRATIVE_TOKENS = 4000;
const LEDGER_SHARE = 0.1;
/** The part of the usable window that reserve, tail, narrative and flush margin may claim between them. */
const CLAIMED_SHARE = 0.5;

/**
 * The limits in effect on a window, of which `fixedTokens` go to the system prompt and tools.
 * On a small window all shrink by one factor, so a compacted context always sits well below the flush threshold.
 */
export function budgetFor(settings: CompactionConfig, window: number, fixedTokens = 0): Budget {
  const usable = Math.max(0, window - fixedTokens);
  const reserve = Math.max(settings.reserveTokens, settings.reserveTokensFloor);
  const keepRecent = settings.keepRecentTokens ?? DEFAULT_KEEP_RECENT;
  const flushMargin = settings.memoryFlush.softThresholdTokens;
  const ledger = Math.floor(Math.min(window, usable * 1.5) * LEDGER_SHARE);
  const claimed = reserve + keepRecent + NARRATIVE_TOKENS + flushMargin;
  // A large reserve is a way to compact early; honour it as long as a compacted context still has room to grow.
  const compacted = keepRecent + NARRATIVE_TOKENS + ledger;
  const fits = compacted <= (usable - reserve - flushMargin) * 0.75;
  const factor = fits ? 1 : Math.min(1, (usable * CLAIMED_SHARE) / claimed);
  const scale = (tokens: number): number => Math.floor(tokens * factor);
  return {
    window,
    reserve: scale(reserve),
    keepRecent: scale(keepRecent),
    summary: scale(NARRATIVE_TOKENS),
    ledger,
    compactAt: window - scale(reserve),
    flushAt: window - scale(reserve) - scale(flushMargin),
    scaled: factor < 1,
  };
}
