import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { user } from "../../gateway/testing/entries.ts";
import { TestHome } from "../../gateway/testing/home.ts";

// A disk that fills halfway through a write, on Windows, where a file opened for appending cannot be cut.
vi.mock("node:fs/promises", async (load) => {
  const real = await load<typeof import("node:fs/promises")>();
  const fail = (code: string) => Promise.reject(Object.assign(new Error(code), { code }));
  const open: typeof real.open = async (path, flags, mode) => {
    const file = await real.open(path, flags, mode);
    if (!String(flags).startsWith("a")) return file;
    return Object.assign(file, {
      appendFile: (text: string) => file.write(text.slice(0, 20)).then(() => fail("ENOSPC")),
      truncate: () => fail("EPERM"),
    });
  };
  return { ...real, open };
});

test("a failed append is taken back where the appending handle cannot truncate", async () => {
  const home = new TestHome();
  const file = home.addSession("agent:main:main", [user("first")]);
  const before = readFileSync(file, "utf8");
  const { core } = await home.open();
  await expect(core.writer.append("agent:main:main", [user("second")])).rejects.toThrow("ENOSPC");
  expect(readFileSync(file, "utf8")).toBe(before);
});
