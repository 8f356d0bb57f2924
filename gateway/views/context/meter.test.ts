import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { decodeUsage } from "../../sources/session-format/message.ts";
import { assistant, filler, toolCalls, toolResult, usage, user, withId } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";
import { NEEDS_SAMPLES, NO_SAMPLES, SAMPLES } from "../../testing/samples.ts";

const KEY = "agent:main:notes";

async function gaugeOf(entries, at) {
  const home = new TestHome();
  home.addSession(KEY, entries, { contextTokens: 200_000 });
  return (await home.open()).call("context.gauge", { key: KEY, at });
}

describe("the gauge", () => {
  test("is the last call's size, not the sum of a turn's calls", async () => {
    const calls = Array.from({ length: 12 }, () => assistant("step", usage(2000, 10, 150_000)));
    expect(await gaugeOf([user("go"), ...calls])).toMatchObject({
      tokens: 152_010,
      tokensSource: "reported",
      window: 200_000,
    });
  });

  test("adds an estimate of what follows the last call, and its categories add up", async () => {
    const gauge = await gaugeOf([user("go"), assistant("done", usage(5000, 10)), user(filler(1000))]);
    expect(gauge.tokensSource).toBe("estimated");
    expect(gauge.tokens - 5010).toBeGreaterThan(950);
    expect(gauge.tokens - 5010).toBeLessThan(1200);
    expect(Object.values(gauge.categories).reduce((sum, part) => sum + part)).toBe(gauge.tokens);
    expect(gauge.categories.system).toBeGreaterThan(4900);
  });

  test("never reads absent or zero usage as zero", async () => {
    const gauge = await gaugeOf([user(filler(500)), assistant("done", usage(0))]);
    expect(gauge.tokens).toBeGreaterThan(480);
    expect(gauge.tokensSource).toBe("estimated");
  });

  test("ignores usage on messages kept through a compaction", async () => {
    const kept = withId("kept", assistant("done", usage(181_000)));
    const compaction = { type: "compaction", summary: "short", firstKeptEntryId: "kept" };
    const gauge = await gaugeOf([user("hi"), assistant("hello", usage(100)), user(filler(3000)), kept, compaction]);
    expect(gauge.tokens).toBeLessThan(500);
    expect(gauge.tokensSource).toBe("estimated");
  });

  test("counts Chinese by tokens, and text that names a special token", async () => {
    const { tokens } = await gaugeOf([user(`${"潮水退去之后沙滩上留下了一道清晰的痕迹。".repeat(2000)}<|endoftext|>`)]);
    expect(tokens).toBeGreaterThan(24_000);
    expect(tokens).toBeLessThan(40_000);
  });

  test("shows the context as it stood at any entry", async () => {
    const entries = [user("go"), withId("first", assistant("a", usage(700))), user("more"), assistant("b", usage(900))];
    expect(await gaugeOf(entries, "first")).toMatchObject({ tokens: 700, messageCount: 2, leafId: "first" });
  });

  const summed = (fields = {}) => ({ usage: { input: 12, output: 1500, cacheRead: 409_000, ...fields } });
  const lastCall = { contextUsage: { state: "available", promptTokens: 21_000, totalTokens: 21_400 } };

  test("is the last call's size where a reply's usage is a sum", async () => {
    const gauge = await gaugeOf([user("go"), assistant("done", summed(lastCall))]);
    expect(gauge).toMatchObject({ tokens: 21_400, tokensSource: "reported" });
    expect(gauge.categories.system).toBeLessThan(21_000);
  });

  test.each([
    ["a CLI's", { api: "cli", ...summed() }],
    ["one marked as no context's", summed({ contextUsage: { state: "unavailable" } })],
  ])("estimates past a sum that is %s", async (_, fields) => {
    const gauge = await gaugeOf([user("go"), assistant("a", usage(5000)), user("more"), assistant("b", fields)]);
    expect(gauge.tokensSource).toBe("estimated");
    expect(gauge.tokens).toBeLessThan(5100);
  });

  test("takes no unmarked sum at the first reply for the system prompt", async () => {
    const gauge = await gaugeOf([
      user("go"),
      assistant("a", summed()),
      user(filler(3000)),
      assistant("b", usage(8000)),
    ]);
    expect(gauge.categories.system).toBeGreaterThan(4500);
    expect(gauge.categories.user).toBeGreaterThan(2900);
  });

  test("counts the system prompt at the first message, and gives a message one size everywhere", async () => {
    const home = new TestHome();
    const turns = [1, 2, 3, 4].flatMap((turn) => [assistant("ok", usage(3000 + turn * 420)), user(filler(200, turn))]);
    home.addSession(KEY, [withId("first", user(filler(20))), ...turns]);
    const gateway = await home.open();
    const atFirst = await gateway.call("context.gauge", { key: KEY, at: "first" });
    expect(Math.abs(atFirst.tokens - 3420)).toBeLessThan(30);
    const size = (await gateway.call("transcript.tokens", { key: KEY, entryIds: ["first"] })).first;
    const listed = async (at) => (await gateway.call("context.messages", { key: KEY, at })).messages[0].tokens;
    expect([atFirst.categories.user, atFirst.largest[0].tokens, await listed("first"), await listed()]).toEqual(
      Array(4).fill(size),
    );
    expect((await gateway.call("transcript.usage", { key: KEY }))[0].tokens).toBeGreaterThan(3000);
  });

  test("says what fills it, and which entries are largest", async () => {
    const thought = assistant("", {
      content: [
        { type: "thinking", thinking: filler(200) },
        { type: "text", text: filler(400) },
      ],
    });
    const summary = { type: "compaction", summary: filler(100) };
    const { categories, largest } = await gaugeOf([
      ...[summary, user(filler(300)), toolCalls(["a", "read"]), toolResult("a", filler(800)), thought],
    ]);
    const hundreds = ["summary", "thinking", "user", "assistant", "tools"].map((name) =>
      Math.floor(categories[name] / 100 + 0.25),
    );
    expect(hundreds).toEqual([1, 2, 3, 4, 8]);
    expect(largest.slice(0, 3).map(({ category }) => category)).toEqual(["tools", "assistant", "user"]);
  });

  test("takes the window from the model before the row", async () => {
    const mock = { baseUrl: "http://127.0.0.1:9", contextWindow: 32_000 };
    const home = new TestHome({ models: { providers: { mock } } });
    home.addSession(KEY, [user("go"), assistant("done")], { contextTokens: 200_000 });
    expect((await (await home.open()).call("context.gauge", { key: KEY })).window).toBe(32_000);
  });

  test.each([0.8, 1.4, 4])(
    "learns that a model counts %s times what tiktoken does, for all its sessions",
    async (scale) => {
      let total = 3000;
      const entries = Array.from({ length: 12 }, (_, turn) => {
        const words = 100 + ((turn * 337) % 900);
        total += Math.round(words * scale) + 30;
        return [user(filler(words, turn)), assistant("ok", usage(total))];
      }).flat();
      const home = new TestHome();
      const paste = user(filler(10_000, 99));
      home.addSession(KEY, [...entries, paste]);
      home.addSession("agent:main:unreported", [paste, assistant("ok")]);
      const gateway = await home.open();
      for (const [key, reported] of [
        [KEY, total],
        ["unreported", 0],
      ]) {
        const { tokens } = await gateway.call("context.gauge", { key });
        expect(Math.abs((tokens - reported) / (10_000 * scale) - 1)).toBeLessThan(0.03);
      }
    },
  );
});

describe.skipIf(NO_SAMPLES)(`transcripts that other programs wrote ${NEEDS_SAMPLES}`, () => {
  const codingSession = join(SAMPLES, "pi-coding-session.jsonl");

  test("each context equals OpenClaw's", async () => {
    const gateway = await new TestHome().open();
    const expected = readFileSync(join(SAMPLES, "state-2026.7.expected.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((text) => JSON.parse(text));
    expect(expected).toHaveLength(30);
    for (const { file, leafId, contextEntryIds, contextRoles, contextEntryIndexes } of expected) {
      const context = await gateway.call("context.file", { file: join(SAMPLES, "state-2026.7", file) });
      expect(
        [context.leafId, context.messages.map(({ entryId, role, entryIndex }) => [entryId, role, entryIndex])],
        file,
      ).toEqual([leafId, contextEntryIds.map((id, at) => [id, contextRoles[at], contextEntryIndexes[at]])]);
    }
    expect((await gateway.call("context.file", { file: codingSession })).messages).toHaveLength(446);
  });

  test("with later usage hidden, 10,000 tokens of growth are predicted within 5%", async () => {
    const home = new TestHome();
    const gateway = await home.open();
    const lines = readFileSync(codingSession, "utf8")
      .trim()
      .split("\n")
      .map((text) => JSON.parse(text));
    const totals = lines
      .map(({ message }) => decodeUsage(message ?? {}))
      .map((used) => used && used.prompt + used.output);
    const errors = [];
    for (let from = 20; from < lines.length; from += 7) {
      const to = totals.findIndex((total, at) => at > from && total >= totals[from] + 10_000);
      if (to < 0 || lines.slice(from, to).some(({ type }) => type === "compaction")) continue;
      const hidden = lines
        .slice(0, to + 1)
        .map((entry, at) =>
          at > from && entry.message ? { ...entry, message: { ...entry.message, usage: undefined } } : entry,
        );
      const file = home.write("hidden.jsonl", hidden.map((entry) => JSON.stringify(entry)).join("\n"));
      const { tokens } = await gateway.call("context.file", { file, maxChars: 1 });
      errors.push(Math.abs(tokens - totals[to]) / (totals[to] - totals[from]));
    }
    errors.sort((a, b) => a - b);
    expect(errors.length).toBeGreaterThan(40);
    expect(errors[errors.length >> 1]).toBeLessThan(0.05);
  });
});
