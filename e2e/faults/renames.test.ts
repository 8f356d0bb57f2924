import fs, { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { AgedHome } from "../../gateway/testing/aged-home.ts";
import { spyOnBuiltIn } from "../../gateway/testing/built-ins.ts";

const key = "agent:main:notes";

// Only Windows, or a disk without hard links, fails in these ways by itself.
function refuse(): never {
  throw Object.assign(new Error("EPERM: operation not permitted"), { code: "EPERM", syscall: "rename" });
}

async function openHome() {
  const home = new AgedHome();
  const file = home.add("notes", 1);
  const gateway = await home.open();
  await gateway.core.ownership.claim();
  return { home, file, call: gateway.call };
}

test("a rename that fails twice is tried again, and keeps what its holder saved meanwhile", async () => {
  const { home, call } = await openHome();
  spyOnBuiltIn(fs, "renameSync")
    .mockImplementationOnce(refuse)
    .mockImplementationOnce(() => {
      writeFileSync(home.storePath(), JSON.stringify({ [key]: { ...home.rows()[key], label: "Theirs" } }));
      refuse();
    });
  await call("sessions.patch", { key, pinned: true });
  expect(home.rows()[key]).toMatchObject({ label: "Theirs", pinnedAt: expect.any(Number) });
});

test("if it always fails, the error shows, the old files stay and no temporary one does", async () => {
  const { home, call } = await openHome();
  const before = home.snapshot();
  spyOnBuiltIn(fs, "renameSync").mockImplementation(refuse);
  await expect(call("sessions.patch", { key, pinned: true })).rejects.toMatchObject({ code: "storage" });
  await expect(call("sessions.delete", { key })).rejects.toThrow("EPERM");
  expect(home.snapshot()).toEqual(before);
  expect(await call("sessions.get", { key })).toMatchObject({ pinned: false });
});

test("the Trash works on a disk without hard links", async () => {
  const { home, file, call } = await openHome();
  spyOnBuiltIn(fs, "linkSync").mockImplementation(refuse);
  await call("sessions.delete", { key });
  expect(home.files()).toEqual([]);
  await call("trash.restore", { id: key });
  expect(readFileSync(file, "utf8")).toContain("In notes");
});
