import { readFileSync } from "node:fs";
import fs from "node:fs/promises";
import { expect, test } from "vitest";
import { spyOnBuiltIn } from "../../gateway/testing/built-ins.ts";
import { user } from "../../gateway/testing/entries.ts";
import { TestHome } from "../../gateway/testing/home.ts";

// A disk that fills halfway through a write, on Windows, where a file opened for appending cannot be cut.
function fillDisk() {
  const { open } = fs;
  const fail = (code: string) => Promise.reject(Object.assign(new Error(code), { code }));
  spyOnBuiltIn(fs, "open").mockImplementation(async (path, flags, mode) => {
    const file = await open(path, flags, mode);
    if (!String(flags).startsWith("a")) return file;
    return Object.assign(file, {
      appendFile: (text: string) => file.write(text.slice(0, 20)).then(() => fail("ENOSPC")),
      truncate: () => fail("EPERM"),
    });
  });
}

test("a failed append is taken back where the appending handle cannot truncate", async () => {
  const home = new TestHome();
  const file = home.addSession("agent:main:main", [user("first")]);
  const before = readFileSync(file, "utf8");
  const { core } = await home.open();
  fillDisk();
  await expect(core.writer.append("agent:main:main", [user("second")])).rejects.toThrow("ENOSPC");
  expect(readFileSync(file, "utf8")).toBe(before);
});
