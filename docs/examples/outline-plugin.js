/**
 * A compaction provider that needs no model: its narrative is the first line of each of the agent's replies.
 * Tidemark adds the recent turns and the ledger after it.
 *
 * @type {import("../../gateway/compaction/summarise/plugin-api.ts").Plugin}
 */
export default function outline(api) {
  api.registerCompactionProvider({
    id: "outline",
    summarize({ messages, previousSummary }) {
      const earlier = previousSummary?.match(/^\* .*/gm) ?? [];
      const replies = messages.filter(({ role }) => role === "assistant");
      const lines = replies.map(({ text }) => `* ${text.split("\n", 1)[0].slice(0, 80)}`);
      return ["## Outline", ...earlier, ...lines].join("\n");
    },
  });

  // A session whose key ends in ":verbatim" is compacted only by hand.
  api.on("session_before_compact", ({ sessionKey, trigger }) => ({
    cancel: sessionKey.endsWith(":verbatim") && trigger !== "manual",
  }));
}
