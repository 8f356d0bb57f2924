// @module-tag slow
import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { assistant, user, withId } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";
import { startStandIn, TOKEN, writeGatewayLock } from "../../testing/openclaw-gateway.ts";
import { createShell } from "../../testing/shell.ts";

async function setUp() {
  const [standIn, home, shell] = [await startStandIn(), new TestHome(), createShell()];
  home.write("openclaw.json", JSON.stringify({ gateway: { auth: { token: TOKEN } } }));
  return { standIn, home, run: (...args) => shell.run("--home", home.path, ...args) };
}

test("cron lists every page of OpenClaw's jobs, and never says that there are none when it cannot know", async () => {
  const { standIn, home, run } = await setUp();
  home.write("state/openclaw.sqlite", "never read");
  const stopped = await run("cron");
  expect(stopped.stdout).not.toContain("No jobs.");
  expect(stopped.stderr).toContain("Start OpenClaw's gateway");

  writeGatewayLock(home, standIn.port);
  const jobs = [
    { id: "a", name: "Watering", enabled: true, schedule: { kind: "cron", expr: "0 7 * * *", tz: "UTC" } },
    { id: "b", name: "Watcher", enabled: false, schedule: { kind: "on-exit" }, state: { lastRunStatus: "ok" } },
  ];
  standIn.answers["cron.list"] = ({ offset }) => ({ jobs: [jobs[offset]], hasMore: offset === 0 });
  expect((await run("cron")).stdout).toMatch(/Watering .*07:00 \(UTC\).*\n.*Watcher +On an event +paused +ok/);
});

test("compact promises no undo for what OpenClaw compacted", async () => {
  const { standIn, home, run } = await setUp();
  const file = home.addSession("agent:main:main", [user("Hello"), withId("end", assistant("Fine."))]);
  writeGatewayLock(home, standIn.port);
  standIn.answers["sessions.compact"] = () => {
    const entry = { type: "compaction", id: "c", parentId: "end", summary: "A greeting.", firstKeptEntryId: "end" };
    appendFileSync(file, `${JSON.stringify(entry)}\n`);
    return { ok: true, compacted: true };
  };
  const { stdout, stderr } = await run("compact", "main");
  expect(stdout, stderr).toContain("Compacted");
  expect(stdout).not.toContain("undo");
});
