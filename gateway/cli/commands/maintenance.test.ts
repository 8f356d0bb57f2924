// @module-tag slow
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createShell } from "../../testing/shell.ts";

const ROWS = {
  "agent:work:old": { sessionId: "old", updatedAt: 1 },
  "agent:work:main": { sessionId: "m", updatedAt: 1 },
};

test("cleanup prints OpenClaw's report, and the Trash empties only when told to", async () => {
  const shell = createShell();
  const storePath = shell.put("agents/work/sessions/sessions.json", ROWS);
  expect(await shell.json("sessions", "cleanup", "--dry-run", "--agent", "work")).toEqual({
    ...{ agentId: "work", storePath, mode: "enforce", dryRun: true, beforeCount: 2, afterCount: 1 },
    ...{ repaired: 0, missing: 0, dmScopeRetired: 0, modelRunPruned: 0, pruned: 1, capped: 0 },
    unreferencedArtifacts: { scannedFiles: 1, removedFiles: 0, freedBytes: 0, olderThanMs: 2_592_000_000 },
    ...{ diskBudget: null, wouldMutate: true },
  });
  expect(await shell.json("sessions", "cleanup", "--enforce", "--all-agents")).toMatchObject({
    allAgents: true,
    stores: [{ agentId: "main" }, { pruned: 1, applied: true, appliedCount: 1 }],
  });
  expect(await shell.run("trash", "empty")).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
  expect(await shell.json("trash", "empty", "--yes")).toMatchObject({ count: 1 });
});

test.each(["--fix-dm-scope", "--limit=1", "--active=5"])(
  "%s is refused by name, and cleans nothing up",
  async (flag) => {
    const shell = createShell();
    const store = shell.put("agents/work/sessions/sessions.json", ROWS);
    const refused = await shell.run("sessions", "cleanup", "--enforce", "--all-agents", flag);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(flag.split("=")[0]) });
    expect(JSON.parse(readFileSync(store, "utf8"))).toEqual(ROWS);
  },
);

test("--store uses the Trash of the home that the store is in", async () => {
  const shell = createShell();
  const store = shell.put("../other/agents/work/sessions/sessions.json", ROWS);
  expect(await shell.json("sessions", "cleanup", "--enforce", "--store", store)).toMatchObject({ pruned: 1 });
  expect([existsSync(join(shell.folder, "other/tidemark/trash")), existsSync(shell.home)]).toEqual([true, false]);
  expect((await shell.run("sessions", "restore", "agent:work:old", "--store", store)).stdout).toContain("Restored");
});

test("with a gateway running, changes go through it, also with --store", async () => {
  const shell = createShell();
  const store = shell.put("agents/work/sessions/sessions.json", ROWS);
  const server = shell.start("serve", "--port", "0", "--json");
  await expect.poll(() => server.output.stdout, { timeout: 45_000 }).toContain('"http://127.0.0.1:');
  expect(server.output.stderr).toBe("");
  const elsewhere = await shell.run("sessions", "cleanup", "--store", store, "--home", shell.folder);
  expect(elsewhere.stderr).toContain("Tidemark is running");
  expect(await shell.json("sessions", "cleanup", "--store", store)).toMatchObject({ agentId: "work", pruned: 1 });
  expect(await shell.json("agents", "delete", "work")).toMatchObject({ sessionCount: 1 });
  expect(JSON.parse(readFileSync(join(shell.home, "tidemark/lock"), "utf8")).pid).toBe(server.child.pid);
});

test("doctor exits with 1 while something is wrong, and with 0 once --fix has mended it", async () => {
  const shell = createShell();
  shell.put("agents/main/sessions/sessions.json", "{");
  expect(await shell.run("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining("cannot be used") });
  expect(await shell.run("doctor", "--fix")).toMatchObject({ code: 0 });
  expect(await shell.json("doctor")).toMatchObject({ ok: true });
});
