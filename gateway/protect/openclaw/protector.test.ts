import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TestHome } from "../../testing/home.ts";

const id = "openclaw";

async function open(settings: object | undefined, env = {}) {
  const home = new TestHome();
  if (settings) home.write("openclaw.json", JSON.stringify(settings));
  const gateway = await home.open({ env: { ...home.env, ...env } });
  const protector = gateway.core.additions.protectors.find((each) => each.id === id)!;
  return { home, protector };
}

test.each([
  [undefined, "not OpenClaw's"],
  [{ plugins: { enabled: false } }, "plugins are switched off"],
  [{ plugins: { deny: ["tidemark"] } }, "plugins.deny"],
  [{ meta: { lastTouchedVersion: "2026.6.11" } }, "2026.7 or later"],
  [{ meta: { lastTouchedVersion: "2026.11.2" } }, "command was not found"],
])("with the settings %j, the switch is refused: %s", async (settings, reason) => {
  const { protector } = await open(settings);
  expect(await protector.plan(true)).toMatchObject({ changes: [], obstacle: expect.stringContaining(reason) });
});

test.skipIf(process.platform === "win32")(
  "a refusal by OpenClaw's command is passed on, and nothing is written",
  async () => {
    const { home, protector } = await open({ meta: { lastTouchedVersion: "2026.7.1" } });
    mkdirSync(join(home.root, ".local/bin"), { recursive: true });
    writeFileSync(
      join(home.root, ".local/bin/openclaw"),
      '#!/bin/sh\necho "Nix manages $OPENCLAW_STATE_DIR" >&2; exit 1',
      { mode: 0o755 },
    );
    const before = readFileSync(join(home.path, "openclaw.json"));
    expect((await protector.plan(true)).changes[0]?.added).toContain("safeguard");
    await expect(protector.apply(true)).rejects.toThrow(`Nix manages ${home.path}`);
    expect(readFileSync(join(home.path, "openclaw.json"))).toEqual(before);
    home.write("openclaw.json", JSON.stringify({ meta: { lastTouchedVersion: "2026.9.6" } }));
    expect((await protector.plan(true)).changes[0]?.added).not.toContain("safeguard");
  },
);

test("a turn that OpenClaw took without the plugin is reported, and so is a plugin that was disabled", async () => {
  const { home, protector } = await open({});
  const path = join(protector.folder, "plugin");
  mkdirSync(path, { recursive: true });
  const install = (enabled: boolean) => {
    const entries = { tidemark: { enabled, hooks: { allowConversationAccess: true } } };
    home.write("openclaw.json", JSON.stringify({ plugins: { load: { paths: [path] }, entries } }));
  };
  const answerAt = (key: string, generatedAt: number) =>
    home.addSession(key, [], { systemPromptReport: { source: "run", generatedAt } });
  install(true);
  answerAt("agent:main:before", Date.now());
  expect(await protector.inspect()).toEqual({ found: true, installed: true, action: undefined });
  answerAt("agent:main:after", Date.now() + 120_000);
  expect((await protector.inspect()).action).toContain("has answered without it");
  install(false);
  expect((await protector.inspect()).action).toContain("no longer let it run");
});
