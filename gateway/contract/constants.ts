// The window and the command line need these at once. Beside their methods, they would bring the schemas with them.

/** Long enough for a tab in the background, whose timers may run only once a minute. */
export const WATCH_LASTS_MS = 180_000;
export const MAX_QUERY_CHARS = 1000;
export const MAX_RULE_CHARS = 4000;
/** Claude Code attaches only the start of a file that is much larger than `most`. */
export const HANDOFF_TOKENS = { least: 500, usual: 4000, most: 16_000 };
export const MAX_MESSAGE_CHARS = 8_000_000;
/** Where a kept rule holds. A session has an agent, a project, or both. */
export const RULE_SCOPES = ["session", "agent", "project", "everywhere"] as const;
export const EXPORT_FORMATS = ["md", "html", "jsonl"] as const;
export const USAGE_GROUPINGS = ["day", "session", "model", "project", "agent"] as const;
/** The most urgent first. */
export const ATTENTION_KINDS = ["protection", "rules", "turn", "job", "full"] as const;
/** In the order in which they are stacked. */
export const STORAGE_KINDS = [
  "current",
  "earlier",
  "trajectory",
  "unreferenced",
  "database",
  "other",
  "trash",
] as const;
