// The window needs these at once. Beside their methods, they would bring the schemas into its first bundles.

/** Long enough for a tab in the background, whose timers may run only once a minute. */
export const WATCH_LASTS_MS = 180_000;
export const MAX_QUERY_CHARS = 1000;
export const MAX_RULE_CHARS = 4000;
/** Claude Code attaches only the start of a file that is much larger than `most`. */
export const HANDOFF_TOKENS = { least: 500, usual: 4000, most: 16_000 };
