import fs, { readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spyOnBuiltIn } from "../../../testing/built-ins.ts";
import { TestHome } from "../../../testing/home.ts";
import { Workspace } from "./workspace.ts";

function setUp() {
  const home = new TestHome();
  const [folder, outside] = [join(home.path, "workspace/notes"), join(home.path, "outside")];
  home.write("workspace/notes/a.md", "Ours");
  home.write("outside/a.md", "Private");
  function swap(): undefined {
    renameSync(folder, `${folder}-moved`);
    symlinkSync(outside, folder, "junction");
  }
  const workspace = new Workspace(join(home.path, "workspace"), { writable: true, offLimits: [] });
  const outsideNow = () => [readdirSync(outside), readFileSync(join(outside, "a.md"), "utf8")];
  return { workspace, swap, outsideNow };
}

test.each<[string, (workspace: Workspace) => Promise<unknown>]>([
  ["read", (workspace) => workspace.read("notes/a.md")],
  ["list", (workspace) => workspace.list("notes")],
  ["write", (workspace) => workspace.write("notes/a.md", "x")],
  ["append", (workspace) => workspace.write("notes/a.md", "x", "append")],
  ["make a folder", (workspace) => workspace.write("notes/new/a.md", "x")],
])("a folder swapped for a link after its check does not %s outside", async (_name, use) => {
  const { workspace, swap, outsideNow } = setUp();
  // The last look at a located path is the moment at which another process would have to strike.
  spyOnBuiltIn(fs, "lstatSync").mockImplementationOnce(swap);
  await expect(use(workspace)).rejects.toThrow("notes was moved");
  expect(outsideNow()).toEqual([["a.md"], "Private"]);
});

test.runIf(process.platform === "linux")("nor does one swapped while it is in use", async () => {
  const { workspace, swap } = setUp();
  const reading = workspace.readText("notes/a.md");
  swap();
  expect(await reading).toBe("Ours");
});
