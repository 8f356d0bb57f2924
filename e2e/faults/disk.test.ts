import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, chmodSync, readdirSync, readFileSync, statfsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { AgedHome } from "../../gateway/testing/aged-home.ts";
import { filler, user } from "../../gateway/testing/entries.ts";
import { TestHome } from "../../gateway/testing/home.ts";
import { BUILT_COMMAND, createShell } from "../../gateway/testing/shell.ts";

const key = "agent:main:notes";

/** A home on a disk of its own, of one megabyte. */
function homeOnSmallDisk({ skip }: TestContext): AgedHome {
  const home = new AgedHome();
  const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=1m", "tmpfs", home.path]).status === 0;
  skip(!mounted, "This user may not mount a tmpfs.");
  onTestFinished(() => void execFileSync("umount", ["--lazy", home.path]));
  return home;
}

function fillDisk(home: AgedHome) {
  const { bavail, bsize } = statfsSync(home.path);
  appendFileSync(join(home.path, "ballast"), Buffer.alloc(bavail * bsize, 1));
}

test("on a full disk every write fails whole, and emptying the Trash makes room", async (context) => {
  const home = homeOnSmallDisk(context);
  home.add("notes", 1);
  appendFileSync(home.add("large", 1), " ".repeat(300_000));
  const { call, core, close } = await home.open();
  const { id } = await call("sessions.delete", { key: "large" });
  const before = home.snapshot(join(home.path, "agents"));
  await expect(core.writer.append(key, [user(filler(200_000))])).rejects.toThrow("no space left");
  fillDisk(home);
  await expect(core.writer.append(key, [user("short")])).rejects.toThrow("no space left");
  await expect(call("sessions.patch", { key, pinned: true })).rejects.toThrow("no space left");
  await expect(call("sessions.reset", { key })).rejects.toThrow("no space left");
  await expect(call("sessions.delete", { key })).rejects.toThrow("no space left");
  expect(home.snapshot(join(home.path, "agents"))).toEqual(before);

  await close();
  fillDisk(home);
  const next = await home.open();
  expect(await next.call("trash.erase", { ids: [id] })).toMatchObject({ count: 1 });
  await next.core.writer.append(key, [user("again")]);
  expect(await next.call("doctor.run", {})).toMatchObject({ findings: [] });
});

test.skipIf(process.platform === "win32")("a write cut off by a file-size limit leaves the old store", () => {
  const shell = createShell();
  const store = shell.put("agents/main/sessions/sessions.json", { [key]: { sessionId: "a", note: filler(20_000) } });
  const before = readFileSync(store, "utf8");
  const command = [process.execPath, BUILT_COMMAND, "sessions", "pin", key];
  const { stderr } = spawnSync("sh", ["-c", 'ulimit -f 40; exec "$@"', "sh", ...command], { env: shell.env });
  expect(String(stderr)).toContain("file too large");
  expect(readFileSync(store, "utf8")).toBe(before);
});

test.skipIf(process.platform === "win32")("an agent's write that is cut off leaves the old file", () => {
  const folder = dirname(new TestHome().write("workspace/notes.md", "Old notes"));
  const script = `
    import { Workspace } from "${new URL("../../gateway/home/agent/tools/workspace.ts", import.meta.url)}";
    await new Workspace(".", { writable: true, offLimits: [] }).write("notes.md", "x".repeat(100_000));`;
  const command = [process.execPath, "--input-type=module", "--eval", script];
  const { stderr } = spawnSync("sh", ["-c", 'ulimit -f 40; exec "$@"', "sh", ...command], { cwd: folder });
  expect(String(stderr)).toContain("file too large");
  expect([readdirSync(folder), readFileSync(join(folder, "notes.md"), "utf8")]).toEqual([["notes.md"], "Old notes"]);
});

test("a read-only home is browsed, and a change is refused with the cause", async (context) => {
  // Permissions don't bind root, but a read-only disk does.
  const isRoot = process.getuid?.() === 0;
  context.skip(process.platform === "win32", "A folder's mode does not make it read-only on Windows.");
  const home = isRoot ? homeOnSmallDisk(context) : new AgedHome();
  const folder = dirname(home.add("notes", 40));
  const before = home.snapshot();
  if (isRoot) execFileSync("mount", ["-o", "remount,ro", home.path]);
  else chmodSync(folder, 0o500);
  onTestFinished(() => void (isRoot || chmodSync(folder, 0o700)));
  const { call, core } = await home.open();
  expect((await call("cleanup.preview", {})).items).toHaveLength(1);
  const cause = /is read-only|permission (?:was )?denied/i;
  await expect(call("cleanup.run", { enforce: true })).rejects.toThrow(cause);
  await expect(core.writer.append(key, [user("more")])).rejects.toThrow(cause);
  expect(home.snapshot()).toMatchObject(before);
  expect(await call("trash.list", {})).toEqual([]);
});
