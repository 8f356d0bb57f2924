import type { EntryKind } from "../../gateway/contract/transcript.ts";

/** `short` is for a narrow column. */
export const KINDS: Record<EntryKind, { title: string; short: string }> = {
  user: { title: "User message", short: "User" },
  assistant: { title: "Agent message", short: "Agent" },
  toolResult: { title: "Tool result", short: "Tool" },
  bash: { title: "Shell command", short: "Shell" },
  note: { title: "Note", short: "Note" },
  compaction: { title: "Compaction", short: "Compaction" },
  branchSummary: { title: "Summary of a branch", short: "Summary" },
  reset: { title: "Reset", short: "Reset" },
  event: { title: "Event", short: "Event" },
  unknown: { title: "Unknown entry", short: "Unknown" },
};
