import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createShell } from "../../testing/shell.ts";
import { BUNDLE } from "../protector.ts";
import { SESSIONS } from "../runtime/files.ts";
import { LOADER, LOADER_SOURCE } from "./launcher.ts";

test("the loader runs the installed code, whether its cache is missing, current, damaged or of an earlier release", () => {
  const { folder, env } = createShell();
  const run = () => execFileSync(process.execPath, [join(folder, LOADER)], { env, encoding: "utf8" });
  function install(word, time) {
    writeFileSync(join(folder, BUNDLE), `process.stdout.write("${word}") // no line break`);
    utimesSync(join(folder, BUNDLE), time, time);
  }
  writeFileSync(join(folder, LOADER), LOADER_SOURCE);
  install("one", 1000);
  expect(run()).toBe("one");

  mkdirSync(join(folder, SESSIONS));
  expect(run()).toBe("one");
  const cache = join(folder, SESSIONS, readdirSync(join(folder, SESSIONS))[0]);
  utimesSync(cache, 1, 1);
  expect([run(), statSync(cache).mtimeMs]).toEqual(["one", 1000]);

  writeFileSync(cache, "damaged");
  expect(run()).toBe("one");
  expect(statSync(cache).size).toBeGreaterThan(100);

  install("two", 2000);
  expect(run()).toBe("two");
});
