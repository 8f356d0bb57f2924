import { chmodSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { TestHome } from "../../testing/home.ts";
import { askAppServer } from "./app-server.ts";

/** Asks a stand-in for Codex, which is this shell script. Without one, there is no Codex. */
function ask(script?: string, mode = 0o755) {
  const home = new TestHome();
  const program = home.write(script ? "bin/codex" : "bin/other", `#!/bin/sh\n${script}\n`);
  chmodSync(program, mode);
  return askAppServer("thread/archive", {}, { folder: home.root, env: { HOME: home.root, PATH: dirname(program) } });
}
const answering = (answer) =>
  `read -r _; echo '{"id":"start","result":{}}'; read -r _; read -r _; echo '{"method":"news"}'; echo '${JSON.stringify({ id: "call", ...answer })}'`;

// On macOS the machine's own Codex could be found, and Windows runs no shell script.
describe.skipIf(process.platform !== "linux")("Codex's app-server", () => {
  test("answers a call", async () => {
    expect(await ask(answering({ result: { done: true } }))).toEqual({ done: true });
  });

  test.each([
    ["is not installed", undefined, /`codex` command was not found/],
    ["is too old", "echo 'error: no such subcommand' >&2; exit 2", /did not answer\. error: no such subcommand/],
    ["refuses", answering({ error: { message: "no rollout found" } }), /Codex refused: no rollout found/],
    ["has the thread open", answering({ error: { message: "has an active writer" } }), /open in Codex/],
  ])("that %s gives the reason", async (_name, script, reason) => {
    await expect(ask(script)).rejects.toThrow(reason);
  });

  test("that cannot be started gives the reason", async () => {
    await expect(ask("true", 0o644)).rejects.toThrow(/EACCES/);
  });
});
