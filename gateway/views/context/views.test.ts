import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { KEY, openChat } from "../../testing/chat.ts";
import { assistant, filler, usage, user, withId } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";
import { NEEDS_SAMPLES, NO_SAMPLES, SAMPLES } from "../../testing/samples.ts";

async function expectListToMatchGauge(gateway) {
  await gateway.call("sessions.records", { recount: true });
  const { sessions } = await gateway.call("sessions.list", {});
  expect(sessions.length).toBeGreaterThan(0);
  for (const { key, ...listed } of sessions) {
    const { tokens, tokensSource, window, messageCount } = await gateway.call("context.gauge", { key });
    if (messageCount === 0) continue;
    const expected = { tokens, tokensSource, window: window ?? undefined };
    // An estimate may rest on what other sessions have taught of the model since, so opening counts it again.
    if (tokensSource === "reported") expect(listed, key).toMatchObject(expected);
    await expect.poll(() => gateway.call("sessions.get", { key }), { timeout: 10_000 }).toMatchObject(expected);
  }
}

test("the list has the gauge's figures where a row has the prompt alone, a sum, or another window", async () => {
  const home = new TestHome({ agents: { defaults: { contextTokens: 32_000 } } });
  const stored = { totalTokens: 3100, inputTokens: 3100, contextTokens: 128_000 };
  home.addSession("agent:main:prompt", [user("go"), assistant("done", usage(3100, 600))], stored);
  const summed = assistant("done", { api: "cli", ...usage(400_000) });
  home.addSession("agent:main:sum", [user(filler(200)), summed], { ...stored, totalTokens: 400_000 });
  await expectListToMatchGauge(await home.open());
});

test.skipIf(NO_SAMPLES).each(["state-2026.7", "state-2026.9"])(`and so it has in %s ${NEEDS_SAMPLES}`, async (name) => {
  const home = new TestHome();
  cpSync(join(SAMPLES, name), home.path, { recursive: true });
  await expectListToMatchGauge(await home.open());
});

test("one summed first reply does not make a compaction grow the context", async () => {
  const home = new TestHome();
  const lastCall = { state: "available", promptTokens: 12_000, totalTokens: 12_500 };
  const first = assistant(filler(480), { usage: { input: 12, cacheRead: 239_000, contextUsage: lastCall } });
  const later = Array.from({ length: 40 }, (_, turn) => [
    user(`Request ${turn}`),
    assistant(filler(480, turn), usage(12_500 + turn * 500, 490)),
  ]);
  home.addSession(KEY, [user("Hello"), first, ...later.flat()], { contextTokens: 200_000 });
  const gateway = await home.open();
  const { tokensBefore, tokensAfter, dropped } = await gateway.call("compaction.run", { key: KEY, useModel: false });
  expect(tokensAfter).toBeLessThan(tokensBefore * 0.6);
  expect(dropped.filter(({ text }) => text.startsWith("Request"))).toEqual([]);
});

test("the gauge counts the system prompt of a server that reports no usage", async () => {
  const { gateway, home, server, say } = await openChat({ server: { respond: { text: "OK", usage: false } } });
  home.write("workspace/AGENTS.md", filler(3000));
  await say("Hello");
  const { tokens, categories } = await gateway.call("context.gauge", { key: KEY });
  expect(categories.system).toBeGreaterThan(3000);
  expect(tokens).toBeLessThan(server.requests[0].promptTokens * 1.1);
});

test("one message of the request can be read whole", async () => {
  const home = new TestHome();
  const summary = filler(9000);
  home.addSession(KEY, [withId("summary", { type: "compaction", summary }), user("go")]);
  const { messages } = await (await home.open()).call("context.messages", { key: KEY, only: "summary" });
  expect(messages.map(({ text }) => text)).toEqual([summary]);
});

test("/status says that automatic compaction is off", async () => {
  const { say } = await openChat({ defaults: { compaction: { enabled: false } } });
  await say("Hello");
  expect((await say("/status")).reply).toContain("Automatic compaction is off");
});
