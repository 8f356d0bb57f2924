import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { NEEDS_SAMPLES, NO_SAMPLES, SAMPLES } from "../testing/samples.ts";
import { applyHygiene } from "../views/context/hygiene.ts";
import { rebuildContext } from "../views/context/rebuild.ts";
import { claudeCodeFormat } from "./claude-code/format.ts";
import { codexFormat } from "./codex/format.ts";
import { RolloutSource } from "./codex/rollout.ts";
import { piFormat } from "./pi/format.ts";
import { FileSource } from "./reader/file-source.ts";
import { Transcript } from "./reader/transcript.ts";

const recorded = globSync(join(SAMPLES, "{claude-code,codex,pi}/*/expected.json")).flatMap((list) =>
  Object.entries(JSON.parse(readFileSync(list, "utf8"))).map(([name, request]) => ({
    home: dirname(list),
    name,
    request,
  })),
);

/** Each program wraps or joins what it injects, so both sides are compared as one text, less those wrappers. */
const WRAPPERS =
  /<\/?(?:system-reminder|summary)>|The (?:conversation history before|following is a summary of a branch)[^\n]*/g;
const plain = (text) => text.replace(WRAPPERS, "").replace(/\s+/g, " ").trim();
/** What is said of calls, thinking and encrypted items differs in form, so only their place is compared. */
function piecesOfRequest(request) {
  return request.flatMap(({ role, texts }) =>
    texts.map((text) => {
      if (role.endsWith("_call") || text.startsWith("[tool_use")) return "[call]";
      if (role === "reasoning" || text.startsWith("[thinking]")) return "[thinking]";
      return ["compaction", "additional_tools", "configuration_update", "agent_message"].includes(role)
        ? `[${role}]`
        : plain(text.replace("[tool_result] ", ""));
    }),
  );
}
function piecesOfMessage(message, encrypted) {
  if (message.role === "compactionSummary" && encrypted) return ["[compaction]"];
  if (/^(?:additional_tools|configuration_update|agent message)$/.test(message.customType))
    return [`[${message.customType.replace(" ", "_")}]`];
  return message.blocks.map(
    (block) => ({ toolCall: "[call]", thinking: "[thinking]" })[block.type] ?? plain(block.text),
  );
}

describe.skipIf(NO_SAMPLES)(`the programs' own sessions ${NEEDS_SAMPLES}`, () => {
  test.each(recorded)(
    "the context before the last answer is the last request: $home $name",
    async ({ home, name, request }) => {
      const file = join(home, name);
      const format = [claudeCodeFormat, codexFormat, piFormat].find(({ id }) => home.includes(`/${id}/`));
      const locate = async (id) => globSync(join(home, `**/*${id}.jsonl`))[0];
      const transcript = new Transcript(
        format === codexFormat ? new RolloutSource(file, locate) : new FileSource(file, undefined, format),
      );
      const { messages } = await rebuildContext(transcript);
      const { omitted } = applyHygiene(messages);
      const asked = messages
        .slice(
          0,
          messages.findLastIndex(({ role }) => role === "assistant"),
        )
        .filter(({ entryId }) => !omitted.has(entryId));
      const ours = asked.map((message) => ({ message, pieces: piecesOfMessage(message, home.includes("encrypted")) }));
      const theirs = piecesOfRequest(request).filter((piece) => piece !== "aborted");
      // Instructions that are sent apart from the items, and reminders that 2.1.50 does not store.
      const isUnstored = (piece) => /legacy|2\.1\.50/.test(home) && piece === "[vendor text removed]";
      let rest = theirs.filter((piece) => !isUnstored(piece)).join(" ");
      // Claude Code moves its reminders about; all else must be in order.
      const isMoved = ({ message }) => format === claudeCodeFormat && message.role === "custom";
      for (const piece of ours.filter(isMoved).flatMap(({ pieces }) => pieces)) {
        expect(rest).toContain(piece);
        rest = rest.replace(piece, "");
      }
      expect(plain(ours.flatMap((each) => (isMoved(each) ? [] : each.pieces)).join(" "))).toBe(plain(rest));
      await transcript.whole();
      expect(await transcript.problems()).toEqual([]);
    },
  );
});
