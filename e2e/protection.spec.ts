import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { BUNDLE } from "../gateway/protect/protector.ts";
import { expectAccessible } from "./support/accessibility.ts";
import { expect, test } from "./support/app.ts";
import { gatewayLock, listenAsOpenClaw, TOKEN } from "./support/openclaw-stand-in.ts";
import { MainWindow } from "./support/pages.ts";
import { messageLine, sessionsFolder, writePlainHome } from "./support/plain-home.ts";

const KEY = "agent:main:s0";
const RULES = ["Never restart the database.", "Always write dates as YYYY-MM-DD."];
const ADDED = "Invoices go to Dana first.";

test("protects an agent from where a rule was lost, and shows the evidence @packaged", async ({ app }) => {
  const compaction = { type: "compaction", id: "c", parentId: "end", summary: "Upkeep.", firstKeptEntryId: "end" };
  const lines = [
    messageLine("rules", null, "user", RULES.join(" ")),
    messageLine("end", "rules", "assistant", "Understood."),
    `${JSON.stringify({ ...compaction, timestamp: new Date().toISOString() })}\n`,
  ];
  await writePlainHome(app.home, [{ label: "Night shift", lines: lines.join("") }]);
  const standIn = await listenAsOpenClaw();
  const settingsFile = join(app.home, "openclaw.json");
  const settings = { gateway: { auth: { token: TOKEN } } };
  writeFileSync(settingsFile, JSON.stringify(settings));
  standIn.answers["config.patch"] = ({ raw }) => {
    writeFileSync(
      settingsFile,
      JSON.stringify({ ...settings, ...JSON.parse(raw) }, (_key, value) => value ?? undefined),
    );
    return {};
  };
  const [lock, held] = gatewayLock(standIn.port, app.home);
  mkdirSync(dirname(join(app.home, lock)), { recursive: true });
  writeFileSync(join(app.home, lock), held);
  for (const folder of [".claude", ".codex"]) mkdirSync(join(app.env.HOME!, folder));

  const page = await app.launch();
  const window = new MainWindow(page);
  const dialog = page.getByRole("dialog");
  const rules = window.inspector.getByRole("region", { name: "Rules" });
  /** Loads the installed plugin as a starting OpenClaw does, and gives what it adds to a turn. */
  async function takeTurn(): Promise<string> {
    const require = createRequire(import.meta.url);
    const folder = JSON.parse(readFileSync(settingsFile, "utf8")).plugins.load.paths[0];
    const entry = join(folder, "index.cjs");
    const hooks: Record<string, any> = {};
    for (const file of [entry, join(folder, "..", BUNDLE)]) delete require.cache[file];
    require(entry).register({ on: (name: string, handle: unknown) => (hooks[name] = handle) });
    return (await hooks.before_prompt_build({}, { sessionKey: KEY, sessionId: "s0" }))?.appendSystemContext;
  }

  await test.step("it is offered at first launch, in the loss report, before Compact and beside the rules", async () => {
    await page.getByRole("button", { name: "Connect", exact: true }).click();
    await expect(page.getByText("When OpenClaw, Claude Code, or Codex compacts")).toBeVisible();
    await window.showTab("Compactions");
    await window.inspector
      .getByRole("button", { name: /OpenClaw/ })
      .first()
      .click();
    await expect(window.inspector.getByRole("region", { name: "Loss report" })).toContainText("Protect OpenClaw…");
    await page.getByRole("button", { name: "Compact", exact: true }).click();
    await expect(dialog).toContainText("This can't be undone.");
    await expect(dialog.getByRole("list", { name: "At risk" })).toContainText(RULES[0]!);
    await dialog.getByRole("button", { name: "Cancel" }).click();
    expect(standIn.paramsOf("sessions.compact")).toEqual([]);
    await window.showTab("Rules");
    await expect(rules).toContainText("The model lacks both rules.");
    await rules.getByRole("button", { name: "Protect OpenClaw…" }).click();
  });

  await test.step("the dialog shows the very change that is then made", async () => {
    const shown = await dialog.getByRole("figure", { name: "Added" }).innerText();
    await expect(dialog).toContainText("can read your conversations");
    await expectAccessible(app);
    expect(standIn.paramsOf("config.patch")).toEqual([]);
    await dialog.getByRole("button", { name: "Protect", exact: true }).click();
    await expect(rules).toContainText("has not run in this session yet");
    await expect(rules).toContainText("The model lacks both rules.");
    expect(standIn.paramsOf("config.patch").map(({ raw }) => JSON.parse(raw))).toEqual([JSON.parse(shown)]);
  });

  await test.step("it says Protected only once it has run, and with which rules", async () => {
    await takeTurn();
    await expect(rules).toContainText("The model has both rules.");
    await expect(rules).toContainText(/Protected\..*gave the model 2 rules/);
    expect((await app.cli("rules", "add", KEY, ADDED)).code).toBe(0);
    const given = await takeTurn();
    await expect(rules).toContainText("The model has all 3 rules.");
    expect(standIn.paramsOf("chat.send")).toEqual([]);
    await rules.getByRole("button", { name: "Show the text" }).click();
    await expect(dialog.getByRole("figure")).toHaveText(given, { useInnerText: true });
    await dialog.getByRole("button", { name: "Done" }).click();
    await page.getByRole("button", { name: "Compact", exact: true }).click();
    await expect(dialog.getByRole("list", { name: "To be carried" })).toContainText(ADDED);
    await dialog.getByRole("button", { name: "Cancel" }).click();
  });

  await test.step("a failure is reported, and the rules are no longer claimed", async () => {
    const store = join(sessionsFolder(app.home), "sessions.json");
    const rows = readFileSync(store);
    writeFileSync(store, "{ torn");
    expect(await takeTurn()).toBeUndefined();
    writeFileSync(store, rows);
    await expect(page.getByRole("alert").filter({ hasText: "OpenClaw is not protected now." })).toBeVisible();
    await expect(rules).toContainText("The model lacks all 3 rules.");
    await page.getByRole("button", { name: "Details" }).click();
    await takeTurn();
  });

  await test.step("Codex needs its own approval, and the window says where", async () => {
    await page.getByRole("switch", { name: "Codex" }).click();
    await expect(dialog.getByRole("list", { name: "Changes" })).toContainText("hooks.json");
    await dialog.getByRole("button", { name: "Protect", exact: true }).click();
    await expect(page.getByRole("dialog", { name: "One more step, in Codex" })).toContainText("/hooks");
    await dialog.getByRole("button", { name: "Done" }).click();
    await expect(page.locator("[data-setting=Codex]")).toContainText("Needs you");
    await expect(page.locator("[data-setting=OpenClaw]")).toContainText("Protected");
    await expectAccessible(app);
  });

  await test.step("Off leaves OpenClaw's settings as they were", async () => {
    await page.getByRole("switch", { name: "OpenClaw" }).click();
    await dialog.getByRole("button", { name: "Switch off" }).click();
    await expect(page.getByRole("switch", { name: "OpenClaw" })).not.toBeChecked();
    expect(JSON.parse(readFileSync(settingsFile, "utf8"))).toEqual(settings);
  });
  await app.quit();
  standIn.close();
});
