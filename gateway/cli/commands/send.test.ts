// @module-tag slow
import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../../../e2e/support/model-server.ts";
import { createShell } from "../../testing/shell.ts";

async function setUp() {
  const server = await startModelServer();
  onTestFinished(() => server.close());
  const shell = createShell();
  shell.put("tidemark.json", server.config());
  return { server, shell };
}

test("streams only the delivered reply to stdout, and routes by origin", async () => {
  const { server, shell } = await setUp();
  server.script({ thinking: "Hidden", text: "Looking.", tools: [{ name: "list" }] }, "Nothing there. NO_REPLY", {
    text: ["NO", "_REPLY"],
  });
  expect(await shell.run("send", "main", "Look")).toEqual({
    code: 0,
    stdout: "Looking.\nNothing there.\n",
    stderr: "",
  });
  expect(await shell.json("send", "--channel", "telegram", "--group", "42", "Hello")).toEqual({
    key: "agent:main:telegram:group:42",
    status: "silent",
    reply: "",
  });
});

test("a failed turn names its cause on stderr", async () => {
  const { server, shell } = await setUp();
  server.script({ error: { status: 401, message: "Incorrect API key" } });
  expect(await shell.run("send", "main", "Hi")).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("Incorrect API key"),
  });
});

test("an error is followed by the command that cures it", async () => {
  const { shell } = await setUp();
  await shell.run("send", "agent:main:notes", "Hi");
  await shell.run("sessions", "archive", "agent:main:notes");
  const { stderr } = await shell.run("send", "agent:main:notes", "Again");
  const [, command] = /: tidemark (.+)/.exec(stderr);
  await shell.run(...command.split(" "));
  expect(await shell.run("send", "agent:main:notes", "Again")).toMatchObject({ code: 0, stdout: "OK\n" });
});

test.skipIf(process.platform === "win32").each([
  ["SIGINT", 130],
  ["SIGKILL", null],
])("after %s mid-reply the message is kept, and the next one is answered", async (signal, code) => {
  const { server, shell } = await setUp();
  server.script({ text: "Half", hang: true });
  const running = shell.start("send", "main", "First");
  await expect.poll(() => running.output.stdout, { timeout: 30_000 }).toBe("Half");
  running.child.kill(signal);
  expect((await running.finished).code).toBe(code);
  expect((await shell.run("send", "main", "Second")).stdout).toBe("OK\n");
  // A stop keeps what had been said, and a crash cannot.
  const sent = server.requests[1].messages.map(({ text }) => text);
  expect(sent).toEqual(signal === "SIGINT" ? ["First", expect.stringContaining("Half"), "Second"] : ["First\nSecond"]);
});

test.each(["main", "--channel telegram --group 42"])("Ctrl-C before the turn begins stops it: send %s", async (to) => {
  const { server, shell } = await setUp();
  server.respond({ hang: true });
  const interruptAtOnce = `process.on("newListener", (name) => name === "SIGINT" && setImmediate(() => process.emit(name)))`;
  shell.env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(interruptAtOnce)}`;
  expect(await shell.run("send", ...to.split(" "), "Hello")).toMatchObject({ code: 130, stdout: "" });
});
