import { expect, test } from "./story.ts";

test("OpenClaw 2026.7.1 goes on from our branch, our fork and a transcript that we continued", async ({
  model,
  createPeer,
  openOurs,
}) => {
  const peer = await createPeer({ version: "2026.7.1" });
  const gateway = await openOurs();
  const say = (key: string, text: string) => gateway.call("chat.send", { key, text, wait: true });

  async function sentByOpenClaw(key: string) {
    const asked = await peer.cli("agent", "--session-key", key, "--message", "Go on.");
    expect(asked.stdout, asked.stderr).toContain("OK");
    return model.requests.at(-1)?.messages ?? [];
  }

  const [branched, continued] = ["agent:main:branched", "agent:main:continued"];
  await say(branched, "Plan the trip.");
  const entryId = String((await gateway.call("transcript.page", { key: branched })).leafId);
  await say(branched, "By air.");
  const fork = await gateway.call("sessions.fork", { key: branched });
  await gateway.call("sessions.branch", { key: branched, entryId });
  await say(continued, "The code is 4711.");
  await say(continued, "/reset");
  const [earlier] = await gateway.call("sessions.timeline", { key: continued });
  await gateway.call("sessions.continue", { key: continued, transcriptId: String(earlier?.transcriptId) });
  await gateway.close();

  await peer.start();
  const afterBranch = await sentByOpenClaw(branched);
  expect(JSON.stringify(afterBranch)).toMatch(/Plan the trip.*left a branch of 2 messages/);
  expect(afterBranch.filter(({ role }) => role === "assistant")).toHaveLength(1);
  expect(JSON.stringify(await sentByOpenClaw(fork.key))).toMatch(/Plan the trip.*By air/);
  expect(JSON.stringify(await sentByOpenClaw(continued))).toContain("4711");
});
