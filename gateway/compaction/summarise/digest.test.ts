import { expect, test } from "vitest";
import { KEY as key, sceneOf, turns } from "../../testing/compaction-scene.ts";
import { assistant, filler, toolCalls, toolResult, user } from "../../testing/entries.ts";

const digest = async (gateway, options) =>
  (await gateway.call("compaction.run", { key, useModel: false, ...options })).summary.replace(
    /^# Ledger[\s\S]*?(?=^# Digest)/m,
    "",
  );

test("after five digests it still tells each round's outcome, in order", async () => {
  const { gateway } = await sceneOf([]);
  let text = "";
  for (const round of [1, 2, 3, 4, 5]) {
    const work = [0, 1, 2].flatMap((step) => [
      user(`Survey bay ${round}${step}.`),
      toolCalls([`c${round}${step}`, "read", { path: "chart.txt" }]),
      toolResult(`c${round}${step}`, filler(2000)),
      assistant(`Bay ${round}${step} is safe. ${filler(60, step)}`),
    ]);
    await gateway.core.writer.append(key, work);
    text = await digest(gateway, { summaryTokens: 2000 });
  }
  expect(text.match(/\d\d(?= is safe)/g).join(" ")).toBe("10 11 12 20 21 22 30 31 32 40 41 42 50 51 52");
  expect(text.match(/Where things stand|Earlier summary/g)).toHaveLength(2);
});

test("idle heartbeats do not take the conversation's place", async () => {
  const idle = Array.from({ length: 200 }, () => [user("[OpenClaw heartbeat poll]"), assistant("HEARTBEAT_OK")]).flat();
  const { gateway } = await sceneOf([...turns(3), ...idle]);
  expect(await digest(gateway)).toMatch(/reply-0[\s\S]*Last request: Do step 2\.\n- Last reply: reply-2/);
});

test("a long reply in a script without spaces keeps its two ends", async () => {
  const reply = `結論は延期です。${"潮の流れを調べました。".repeat(400)}次は船の予約です。`;
  const { gateway } = await sceneOf([user("どうする？"), assistant(reply), ...turns(2)]);
  expect(await digest(gateway, { summaryTokens: 400 })).toMatch(/結論は延期です。.*次は船の予約です。/);
});

test("exclamations, announcements and an earlier summary's next steps are left out", async () => {
  const earlier =
    "## Goal\nMove house.\n## Next Steps\n1. Book the van.\n### Details\nBy Friday.\n## Decisions\nNo piano.";
  const theirs = { type: "compaction", id: "theirs", summary: earlier, firstKeptEntryId: "theirs" };
  const replies = ["Perfect!", "Done! The van is booked for the 9th.", "Now let me check the list:"];
  const said = replies.flatMap((reply) => [user("What is next on it?"), assistant(reply)]);
  const { gateway } = await sceneOf([theirs, ...said, ...turns(4)]);
  const text = await digest(gateway);
  expect(text).toMatch(/Move house\.\n### Decisions\nNo piano\.[\s\S]*: The van is booked for the 9th\.\n- reply-0/);
  expect(text).not.toMatch(/Perfect|Done!|let me check|Book the van|By Friday/);
});

test("no part of a secret reaches the digest, the summariser or the loss report, wherever a text is cut", async () => {
  const line = "Zq3vT8xw1LmN5pR7sK2dF9hJ4bC6gY0aEuWi";
  const pem = `-----BEGIN PRIVATE KEY-----\n${`${line}\n`.repeat(90)}-----END PRIVATE KEY-----`;
  const read = [toolCalls(["c", "write", { path: "site.pem", content: pem }]), toolResult("c", pem)];
  const { gateway, server } = await sceneOf([...turns(3), user(pem), ...read, assistant(`${filler(500)}\n${pem}`)]);
  const drafts = [
    await gateway.call("compaction.draft", { key }),
    await gateway.call("compaction.draft", { key, useModel: false, summaryTokens: 600, focus: line.slice(0, 5) }),
  ];
  const shown = JSON.stringify([drafts, server.requests[0].text]);
  expect(shown).not.toContain(line.slice(0, 12));
});
