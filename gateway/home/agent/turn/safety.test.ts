import { statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KEY, openChat } from "../../../testing/chat.ts";
import { assistant, filler, user } from "../../../testing/entries.ts";
import { transcriptText } from "../../../testing/home.ts";

test("a transcript locked while the model answers fails the turn as busy, and no fallback is tried", async () => {
  const { say, server, row } = await openChat({
    provider: { ids: ["a", "b"] },
    defaults: { model: { primary: "mock/a", fallbacks: ["mock/b"] } },
    config: { session: { writeLock: { acquireTimeoutMs: 30 } } },
  });
  server.script(() => {
    writeFileSync(`${row().sessionFile}.lock`, JSON.stringify({ pid: process.ppid }));
    return "Too late";
  });
  expect(await say("Hello")).toMatchObject({ status: "failed", error: { code: "busy" } });
  expect(server.requests.map(({ model }) => model)).toEqual(["a"]);
});

test("a row holds no copy of the prompt, so 500 stay under 1 MB", async () => {
  const { say, server, home } = await openChat();
  home.write("workspace/AGENTS.md", filler(5000));
  await say(filler(5000));
  expect(server.requests[0].system.length).toBeGreaterThan(5000);
  expect(statSync(home.storePath()).size * 500).toBeLessThan(1_000_000);
});

test("a version in quotes and a chat type typed by hand read as the clean ones do", async () => {
  const { say, server, home, gateway, row } = await openChat();
  home.write("workspace/MEMORY.md", "Likes figs.");
  const text = transcriptText([user("one"), assistant("two")]).replace('"version":3', '"version":"3"');
  const file = home.addSession(KEY, text, { chatType: " Direct " });
  await say("three");
  expect(row().sessionFile).toBe(file);
  expect(server.requests[0].system).toContain("Likes figs.");
  expect((await gateway.call("sessions.records", {})).sessions).toMatchObject([{ kind: "direct" }]);
});
