// @module-tag slow
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { createShell } from "../../testing/shell.ts";

test("a piped key is stored, listed by name alone and removed, with no home", async () => {
  const shell = createShell();
  const set = (name: string, key: string) => {
    const { child, finished } = shell.start("keys", "set", name);
    child.stdin.end(key);
    return finished;
  };
  expect(await set("Anthropic:Work", "\uFEFFthe-key\r\n")).toMatchObject({ code: 0, stderr: "" });
  expect((await set("anthropic", " ")).stderr).toContain("Pipe the key in");
  expect(await shell.json("keys")).toEqual({ names: ["anthropic:work"] });
  expect((await shell.run("keys", "remove", "anthropic")).stderr).toContain("no stored key");
  await shell.json("keys", "remove", "anthropic:work");
  expect([(await shell.run("keys")).stdout, existsSync(shell.home)]).toEqual(["No stored keys.\n", false]);
});
