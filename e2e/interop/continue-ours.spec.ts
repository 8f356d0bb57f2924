import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { type Gateway, openGateway } from "../../gateway/gateway.ts";
import { startModelServer } from "../support/model-server.ts";
import { Peer } from "./peers.ts";

const KEY = "agent:main:main";

test("OpenClaw 2026.7.1 continues a conversation that we wrote, and we continue after it", async () => {
  const root = mkdtempSync(join(tmpdir(), "tidemark-continue-"));
  const home = join(root, "home");
  mkdirSync(join(home, "workspace"), { recursive: true });
  writeFileSync(join(home, "workspace", "boat.txt"), "The boat is called Maré.");
  const model = await startModelServer();
  const peer = await Peer.create({ version: "2026.7.1", home, model });

  async function withOurGateway(work: (gateway: Gateway) => Promise<unknown>): Promise<void> {
    const gateway = await openGateway({ home, env: { HOME: root, TIDEMARK_USER_DIR: join(root, "user") } });
    await work(gateway).finally(() => gateway.close());
  }

  try {
    model.script(
      { thinking: "Look it up.", tools: [{ name: "read", arguments: { path: "boat.txt" } }] },
      "It is Maré.",
      { error: { status: 402, message: "No credit" } },
      "NO_REPLY",
      "Moored in Cascais.",
    );
    await withOurGateway(async (gateway) => {
      for (const text of ["What is the boat called?", "This one fails.", "No need to answer.", "Where is it?"]) {
        await gateway.call("chat.send", { key: KEY, text, wait: true });
      }
    });

    model.respond("Answered through OpenClaw.");
    await peer.start();
    const asked = await peer.cli("agent", "--agent", "main", "--message", "And its colour?");
    expect(asked.stdout, asked.stderr).toContain("Answered through OpenClaw.");
    expect(model.requests.at(-1)?.text).toMatch(/boat called\?[\s\S]*is called Maré[\s\S]*Cascais[\s\S]*its colour/);
    await peer.stop();

    await withOurGateway((gateway) => gateway.call("chat.send", { key: KEY, text: "Thanks.", wait: true }));
    expect(model.requests.at(-1)?.text).toMatch(/Cascais[\s\S]*Answered through OpenClaw[\s\S]*Thanks\./);
    expect(model.rejections()).toEqual([]);
  } finally {
    await Promise.all([peer.dispose(), model.close()]);
    rmSync(root, { recursive: true, force: true });
  }
});
