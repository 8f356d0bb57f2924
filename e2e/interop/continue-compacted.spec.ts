import { filler } from "../../gateway/testing/entries.ts";
import { expect, test } from "./story.ts";

const RULE = "Never sail after dark.";
const CASES = [
  { name: "compacted", rotate: false, undo: false },
  { name: "rotated", rotate: true, undo: false },
  { name: "undone", rotate: false, undo: true },
  { name: "rotated-undone", rotate: true, undo: true },
];

test("OpenClaw 2026.7.1 continues our compacted, rotated and undone transcripts", async ({
  model,
  createPeer,
  openOurs,
}) => {
  const peer = await createPeer({ version: "2026.7.1" });
  const gateway = await openOurs();
  for (const { name, rotate, undo } of CASES) {
    const key = `agent:main:${name}`;
    const path = ["agents", "defaults", "compaction", "truncateAfterCompaction"];
    await gateway.call("settings.set", { changes: [{ path, value: rotate }] });
    // A summary quotes the reply before the last request, so another turn follows the early one.
    model.script(`Early reply. ${filler(2000)}`, "At noon.", `Late reply. ${filler(100)}`, "Our narrative.");
    for (const text of [RULE, "When is high tide?", "And the weather?"])
      await gateway.call("chat.send", { key, text, wait: true });
    await gateway.call("compaction.run", { key, keepTokens: 100 });
    if (undo) await gateway.call("compaction.undo", { key });
  }
  await gateway.close();

  model.respond("Answered through OpenClaw.");
  await peer.start();
  for (const { name, undo } of CASES) {
    const asked = await peer.cli("agent", "--session-key", `agent:main:${name}`, "--message", "Go on.");
    expect(asked.stdout, asked.stderr).toContain("Answered through OpenClaw.");
    const sent = model.requests.at(-1)?.text ?? "";
    const holds = [RULE, "Late reply.", "Early reply.", "Our narrative."].map((part) => sent.includes(part));
    expect(holds, name).toEqual([true, true, undo, !undo]);
  }
  expect(model.rejections()).toEqual([]);
});
