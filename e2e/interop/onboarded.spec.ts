import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { agentSettings } from "../../gateway/config/agents.ts";
import { expect, test } from "./story.ts";

test("a home that OpenClaw's own onboard and agents add set up reads as it does there", async ({
  app,
  model,
  createPeer,
  openOurs,
}) => {
  test.setTimeout(900_000);
  const peer = await createPeer({ version: "2026.9.6", onboards: true });
  async function openclaw(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await peer.cli(...args);
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }
  const { baseUrl } = Object.values(model.config().models.providers)[0] as { baseUrl: string };
  const skipped = ["bootstrap", "channels", "daemon", "health", "hooks", "search", "skills", "ui"];
  await openclaw(
    ...["onboard", "--non-interactive", "--accept-risk", ...skipped.map((step) => `--skip-${step}`)],
    ...["--gateway-port", new URL(peer.url).port, "--gateway-bind", "loopback", "--gateway-token", peer.token],
    ...["--auth-choice", "custom-api-key", "--custom-base-url", baseUrl, "--custom-api-key", "scripted"],
    ...["--custom-provider-id", "lab", "--custom-model-id", "large"],
  );
  const settings = {
    "models.providers.lab.models[1]": { id: "small", name: "Small", contextWindow: 32_000 },
    'agents.defaults.models["lab/small"]': { alias: "tiny" },
    "session.reset.mode": "none",
    "session.maintenance.maxDiskBytes": false,
    // These keep it off the network.
    "update.checkOnStart": false,
    "models.catalogRefresh.enabled": false,
    "plugins.enabled": false,
  };
  const batch = Object.entries(settings).map(([path, value]) => ({ path, value }));
  await openclaw("config", "set", "--batch-json", JSON.stringify(batch));
  const workspace = join(app.home, "desk");
  await openclaw("agents", "add", "ops", "--non-interactive", "--workspace", workspace, "--model", "tiny");

  await test.step("its agents move to an included file, saved as Notepad would", async () => {
    const path = join(app.home, "openclaw.json");
    const { agents, ...rest } = JSON.parse(readFileSync(path, "utf8"));
    expect(Object.keys(agents.entries)).toEqual(["main", "ops"]);
    const saved = `\uFEFF// My agents\n${JSON.stringify(agents, null, 2)}`.replaceAll("\n", "\r\n");
    writeFileSync(join(app.home, "agents.json5"), saved);
    writeFileSync(path, JSON.stringify({ ...rest, agents: { $include: "./agents.json5" } }));
  });

  const { call, core } = await openOurs();
  expect((await call("home.status", {})).problems).toEqual([]);
  for (const { id, workspace } of JSON.parse(await openclaw("agents", "list", "--json"))) {
    expect(agentSettings(core.config.get(), core.home, id).workspace).toBe(workspace);
  }

  await peer.start();
  const key = "agent:ops:main";
  await call("chat.send", { key, text: "Hello.", wait: true });
  expect(model.requests.at(-1)?.model).toBe("small");
  expect(await call("context.gauge", { key })).toMatchObject({ model: "lab/small", window: 32_000 });

  await openclaw("cron", "add", "--name", "Watering", "--cron", "0 7 1 1 *", "--agent", "ops", "--message", "Water.");
  expect((await app.cli("--home", app.home, "cron")).stdout).toContain("Watering");
});
