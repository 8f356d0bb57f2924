import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./story.ts";

const KEY = "agent:main:main";

test("OpenClaw 2026.7.1 continues a conversation that we wrote, and we continue after it", async ({
  app,
  model,
  createPeer,
  openOurs,
}) => {
  const peer = await createPeer({ version: "2026.7.1" });
  mkdirSync(join(app.home, "workspace"));
  writeFileSync(join(app.home, "workspace", "boat.txt"), "The boat is called Maré.");
  async function say(...texts: string[]): Promise<void> {
    const gateway = await openOurs();
    for (const text of texts) await gateway.call("chat.send", { key: KEY, text, wait: true });
    await gateway.close();
  }

  model.script(
    { thinking: "Look it up.", tools: [{ name: "read", arguments: { path: "boat.txt" } }] },
    "It is Maré.",
    { error: { status: 402, message: "No credit" } },
    "NO_REPLY",
    "Moored in Cascais.",
  );
  await say("What is the boat called?", "This one fails.", "No need to answer.", "Where is it?");

  model.respond("Answered through OpenClaw.");
  await peer.start();
  const asked = await peer.cli("agent", "--agent", "main", "--message", "And its colour?");
  expect(asked.stdout, asked.stderr).toContain("Answered through OpenClaw.");
  expect(model.requests.at(-1)?.text).toMatch(/boat called\?[\s\S]*is called Maré[\s\S]*Cascais[\s\S]*its colour/);
  await peer.stop();

  await say("Thanks.");
  expect(model.requests.at(-1)?.text).toMatch(/Cascais[\s\S]*Answered through OpenClaw[\s\S]*Thanks\./);
  expect(model.rejections()).toEqual([]);
});
