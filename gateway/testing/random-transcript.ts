import fc from "fast-check";
import type { StoredEntry } from "../sources/session-format/stored-entry.ts";
import { assistant, toolCalls, toolResult, user } from "./entries.ts";

const step = fc.record({
  kind: fc.constantFrom(
    ...["user", "user", "reply", "reply", "call", "result", "result", "aborted", "note", "custom"],
    ...["compaction", "checkpoint", "branchSummary", "leaf", "sideLeaf", "side", "unknown", "noParentKey"],
  ),
  /** Mostly the previous entry, so that lines grow long. */
  link: fc.oneof({ weight: 6, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: fc.nat() }),
  pick: fc.nat(),
  words: fc.integer({ min: 1, max: 60 }),
});

/** The text of a transcript with branches, leaf rows, side entries, unknown types and compactions anywhere. */
export const randomTranscript = fc.array(step, { minLength: 1, maxLength: 60, size: "max" }).map((steps) => {
  const entries: StoredEntry[] = [];
  const calls: string[] = [];
  steps.forEach(({ kind, link, pick, words }, at) => {
    const id = `e${at}`;
    const earlier = (choice: number): string | null => entries[choice % (entries.length || 1)]?.id ?? null;
    const keepable = entries.filter(({ type }) => type !== "leaf");
    const text = `${id} ${"word ".repeat(words)}`;
    const parentId = link === undefined ? (entries.at(-1)?.id ?? null) : earlier(link);
    const ids = Array.from({ length: 1 + (pick % 3) }, (_, call) => `${id}-${call}`);
    if (kind === "call" || kind === "aborted") calls.push(...ids);
    const call = toolCalls(...ids.map((callId): [string, string] => [callId, "read"]));
    const bodies: Record<string, () => Record<string, unknown>> = {
      user: () => user(text),
      noParentKey: () => user(text),
      reply: () => assistant(text),
      call: () => call,
      aborted: () => ({ ...call, message: { ...(call.message as object), stopReason: "aborted" } }),
      result: () => toolResult(calls.splice(-1 - (pick % 2), 1)[0] ?? "nobody", text),
      note: () => ({ type: "custom_message", customType: "note", content: text, display: true }),
      custom: () => ({ type: "custom", customType: "other", data: {} }),
      compaction: () => ({
        type: "compaction",
        summary: text,
        firstKeptEntryId: keepable[pick % (keepable.length || 1)]?.id ?? id,
        tokensBefore: 1,
      }),
      checkpoint: () => ({ type: "compaction", summary: text, firstKeptEntryId: id, tokensBefore: 1 }),
      branchSummary: () => ({ type: "branch_summary", fromId: earlier(pick) ?? "root", summary: text }),
      leaf: () => ({ type: "leaf", targetId: earlier(pick) }),
      sideLeaf: () => ({ type: "leaf", targetId: earlier(pick), appendParentId: parentId, appendMode: "side" }),
      side: () => ({ ...assistant(text), appendMode: "side" }),
      unknown: () => ({ type: "hologram" }),
    };
    const timestamp = new Date(1_700_000_000_000 + at * 1000).toISOString();
    entries.push({ type: "", id, ...(kind !== "noParentKey" && { parentId }), timestamp, ...bodies[kind]?.() });
  });
  const header = {
    type: "session",
    version: 3,
    id: "random",
    timestamp: "2023-11-14T00:00:00.000Z",
    cwd: "/workspace",
  };
  return [header, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join("");
});
