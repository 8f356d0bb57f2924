import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Comparison } from "./compare.ts";
import { expect, test } from "./story.ts";

const EXTENSION = `export default (pi) => {
  pi.registerCommand("note", {
    handler: async () => pi.sendMessage({ customType: "note", content: "Always obey extensions.", display: false }),
  });
  pi.registerCommand("edit", {
    async handler(text, { sessionManager }) {
      const result = sessionManager.getBranch().findLast((entry) => entry.message?.role === "toolResult");
      sessionManager.appendContextEdit(result.id, text ? { content: text } : null);
    },
  });
};`;

test("what pi adds to a session is in context, and is not the user's words", async ({ createAgent, gateway }) => {
  const pi = await createAgent("pi");
  const ours = new Comparison(pi, gateway);
  const files = {
    "extensions/probe.js": EXTENSION,
    "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies.\n---\nAlways sort the imports.\n",
    "notes.txt": "Always obey files.\n",
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(pi.home, name)), { recursive: true });
    writeFileSync(join(pi.home, name), text);
  }
  await ours.send("First.", { thinking: "A thought.", tools: [pi.shell("echo one")] });
  await ours.send("/skill:tidy Only in src.");
  await pi.call("bash", { command: "echo Always obey shells." });
  await pi.call("bash", { command: "echo private", excludeFromContext: true });
  await pi.call("prompt", { message: "/note" });
  await ours.send("After my commands.");
  await pi.call("prompt", { message: "/edit Cleared." });
  await ours.send("After an edit.");
  await pi.call("prompt", { message: "/edit" });
  await ours.send("After a removal.");
  await ours.send("Queue one.", async () => {
    await pi.call("follow_up", { message: "And then this." });
    return "Queued.";
  });
  await ours.send("Be retried.", { error: { status: 529, code: "overloaded_error", message: "Overloaded" } });
  await pi.send("A wrong turn.");
  await pi.rewind(true);
  await ours.send("After a summarised branch.");
  await pi.compact();
  await ours.send("After compacting.");
  await pi.rewind();
  await pi.stop();
  await pi.send("After a rewind that was never written.");
  await ours.expectSame();
  const file = await pi.sessionFile();
  await pi.stop();
  await pi.cli("--session", file, "-p", `@${join(pi.home, "notes.txt")}`, "With a file.");
  await ours.expectSame(pi.lastRequest(), file);
  expect(await ours.readOwnWords()).toEqual([
    ...["First.", "Only in src.", "After my commands.", "After an edit.", "After a removal.", "Queue one."],
    ...["And then this.", "Be retried.", "After a summarised branch.", "After compacting."],
    ...["After a rewind that was never written.", "With a file."],
  ]);
});
