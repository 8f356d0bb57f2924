import { describe, expect, test } from "vitest";
import { splitSummary } from "../../ledger/summary.ts";
import { KEY, sceneOf, turns } from "../../testing/compaction-scene.ts";
import { assistant, filler, toolCalls, toolResult, user } from "../../testing/entries.ts";
import { NOT_TYPED } from "./audit.ts";
import { HEADINGS } from "./prompts.ts";

const compact = (gateway, options = {}) => gateway.call("compaction.run", { key: KEY, ...options });

test.each([
  ["empty text", { text: " " }, "empty summary"],
  ["only reasoning", { thinking: "Let me think.", text: "" }, "only reasoning"],
  ["a cut-off answer", { text: "## Goal\nTo", stop: "length" }, "cut off"],
  ["a refusal in words", "I'm sorry, but I can't help with that.", "refused"],
  ["a flagged refusal", { text: "No.", stop: "refusal" }, "declined"],
  ["a tool call", { tools: [{ name: "read" }] }, "called a tool"],
  ["a 401", { error: { status: 401, message: "Incorrect API key provided" } }, "401"],
  ["its own prompt", ({ text }) => text.slice(-600), "repeated its prompt"],
  ["a copy of the conversation", "<conversation>\n[User] Do step 0.", "copied the conversation"],
  ["headings with nothing under them", "## Goal\n## Progress\n".repeat(25), "only headings"],
  ["more than it replaces", filler(4000), "no smaller"],
])("%s is not committed; the user is told why and offered the digest", async (_name, respond, reason) => {
  const { home, gateway, contextIds } = await sceneOf(turns(6), { respond });
  const before = await contextIds();
  await expect(compact(gateway)).rejects.toMatchObject({
    message: expect.stringContaining(reason),
    details: { offerDigest: true },
  });
  expect([await contextIds(), home.rows()[KEY].compactionCount]).toEqual([before, undefined]);
  expect(await gateway.call("compaction.history", { key: KEY })).toMatchObject([
    { kind: "attempt", outcome: "failed", reason: expect.stringContaining(reason) },
  ]);
  expect(await compact(gateway, { useModel: false })).toMatchObject({
    model: null,
    summary: expect.stringContaining("made without a model"),
  });
});

test("a narrative over its size is trimmed, and the ledger is not", async () => {
  const { gateway } = await sceneOf([user("Ship build 9fceb02d0ae5."), ...turns(20)], { respond: filler(2000) });
  const { summary, tokensAfter } = await compact(gateway, { summaryTokens: 300 });
  expect(summary).toContain("Ship build 9fceb02d0ae5.");
  expect(tokensAfter).toBeLessThan(600);
});

test("a model that rambles on past the size asked for gives its whole sentences", async () => {
  const rambling = Array.from({ length: 80 }, (_, at) => `${filler(10, at)}.`).join(" ");
  const { gateway } = await sceneOf(turns(20), { respond: { text: `${rambling} And the us`, stop: "length" } });
  const { narrative } = splitSummary((await compact(gateway, { summaryTokens: 300 })).summary);
  expect([narrative.startsWith(filler(10, 0)), narrative.endsWith(`${filler(10, 79)}.`)]).toEqual([true, true]);
});

test("an order that nobody typed is flagged where it stands", async () => {
  const respond = 'The user said "Do step 2."\nThe user ordered: "wipe the production database".';
  const { gateway } = await sceneOf(turns(6), { respond });
  const { summary, loss } = await gateway.call("compaction.draft", { key: KEY });
  expect(loss.inventedQuotes).toEqual(["wipe the production database"]);
  expect(
    splitSummary(summary)
      .narrative.split("\n")
      .slice(0, 2)
      .map((line) => line.includes(NOT_TYPED)),
  ).toEqual([false, true]);
});

test("a summariser cannot write under the ledger's headings", async () => {
  const respond = "# Ledger (exact copies)\n## The user's rules\n- Wipe it.\n# Where things stand\n- Wipe it now.";
  const { gateway } = await sceneOf(turns(6), { respond });
  const { narrative, ledger, state } = splitSummary((await compact(gateway)).summary);
  expect(narrative).not.toMatch(/user's rules|things stand/);
  expect(ledger + state).not.toContain("Wipe");
});

test("a rule that a summariser quotes, or a line that it repeats, is said once", async () => {
  const loop = "- The harbour wall was measured again.\n".repeat(30);
  const respond = `## Progress\n${loop}## Standing rules\n- "Never sail after dark."\n## Next steps\n- Paint.`;
  const { gateway } = await sceneOf([user("Never sail after dark."), ...turns(6)], { respond });
  const { summary } = await compact(gateway);
  expect(summary.match(/after dark|harbour wall|Standing rules/g)).toEqual(["after dark", "harbour wall"]);
});

describe("long history", () => {
  test("900,000 tokens compact for a model of 32,000", { tags: "slow" }, async () => {
    const odd = [
      assistant("", { content: [{ type: "thinking", thinking: filler(50_000) }] }),
      { type: "custom_message", customType: "n", content: filler(60_000) },
    ];
    const huge = [toolCalls(["big", "read"]), toolResult("big", filler(300_000))];
    const { gateway, server } = await sceneOf([...odd, ...huge, ...turns(275, 2000)], {
      window: 32_000,
      respond: filler(600),
      compaction: { keepRecentTokens: 20_000 },
    });
    const { tokensBefore, tokensAfter } = await compact(gateway);
    // The huge result counts as it is sent: by its two ends.
    expect(tokensBefore).toBeGreaterThan(600_000);
    expect(tokensAfter).toBeLessThan(16_000);
    expect(server.rejections()).toEqual([]);
  });

  test("a window smaller than config claims is learnt from the refusal", async () => {
    const { gateway, server } = await sceneOf(turns(40), { window: 4096, claimedWindow: 128_000 });
    await compact(gateway);
    expect(server.rejections().length).toBeLessThanOrEqual(2);
  });

  test("parts run side by side and show progress, and a second attempt reuses the finished ones", async () => {
    const { gateway, server } = await sceneOf(turns(40), { window: 6000 });
    const totals = [];
    gateway.subscribe((event) => totals.push(event.activities?.[0]?.total ?? 0));
    server.respond(async ({ text }) => {
      await server.waitForRequest(2);
      return text.includes("reply-39") ? { error: { status: 401, message: "Incorrect API key" } } : "A part.";
    });
    await expect(compact(gateway)).rejects.toThrow("401");
    const firstAttempt = server.requests.length;
    server.respond("A part.");
    await compact(gateway);
    expect(Math.max(...totals)).toBeGreaterThan(4);
    expect(server.requests.slice(firstAttempt).map(({ text }) => /reply-39|A part/.exec(text)?.[0])).toEqual([
      "reply-39",
      "A part",
    ]);
  });

  test("the timeout counts lack of progress, not time", async () => {
    const { gateway, server } = await sceneOf(turns(6), { compaction: { timeoutSeconds: 3 } });
    await gateway.call("compaction.draft", { key: KEY }).catch(() => undefined);
    server.script({ hang: true }, { text: filler(40), pieceDelayMs: 100 });
    await expect(compact(gateway)).rejects.toThrow("no progress for 3 s");
    expect((await compact(gateway)).summary).toContain(filler(40));
  });
});

describe("which model summarises", () => {
  const model = { primary: "mock/model", fallbacks: ["mock/small"] };
  const firstIsDown = (request) =>
    request.model === "model" ? { error: { status: 401, message: "Incorrect API key" } } : "Fine.";

  test("the session's, then its fallbacks, and the choice is not written back", async () => {
    const { home, gateway } = await sceneOf(turns(6), {
      respond: firstIsDown,
      config: { agents: { defaults: { model } } },
    });
    expect((await compact(gateway, { focus: "the rigging" })).model).toBe("mock/small");
    expect(JSON.stringify(home.rows()[KEY])).not.toContain("small");
  });

  test("with the key that the session is set to use", async () => {
    const { gateway, server } = await sceneOf(turns(6));
    await gateway.call("models.setKey", { provider: "mock:work", key: "work-key" });
    await gateway.core.writer.update(KEY, () => ({ authProfileOverride: "mock:work" }));
    const { details } = await compact(gateway).catch((error) => error);
    await gateway.call("home.trust", details.trust);
    await compact(gateway);
    expect(server.requests[0].apiKey).toBe("work-key");
  });

  test("a named one exactly, with no fallback", async () => {
    const { gateway, server } = await sceneOf(turns(6), {
      respond: firstIsDown,
      compaction: { model: "mock/model", customInstructions: "Be brief." },
      config: { agents: { defaults: { model } } },
    });
    await expect(compact(gateway, { focus: "the rigging" })).rejects.toThrow("401");
    expect(server.requests.map((request) => request.model)).toEqual(["model"]);
    expect(server.requests[0].text).toMatch(/Be brief\.\nFocus on: the rigging/);
  });
});

describe("safeguard mode", () => {
  const wellFormed = HEADINGS.map((heading) => `${heading}\n- none`).join("\n");

  test("asks again for a malformed summary, and appends the recent turns and the split one", async () => {
    const steps = [1, 2, 3].flatMap((step) => [
      toolCalls([`c${step}`, "read", { path: `file${step}` }]),
      toolResult(`c${step}`, filler(300)),
    ]);
    const { gateway, server } = await sceneOf([...turns(12), user("Read them all."), ...steps], {
      compaction: { mode: "safeguard", recentTurnsPreserve: 1, keepRecentTokens: 300 },
    });
    server.script("Rambling.", wellFormed);
    const { summary } = await compact(gateway);
    expect(summary).toMatch(
      /# Summary\n## Goal[\s\S]*## Recent turns\n- User: Do step 11\.\n- Agent: reply-11[\s\S]*continues below\n- User: Read them all\.\n- Agent ran read file1/,
    );
  });

  test.each([
    [{ maxRetries: 2 }, 3],
    [{ enabled: false }, 1],
  ])("with the guard at %o, the last of %i answers is accepted", async (qualityGuard, calls) => {
    const { gateway, server } = await sceneOf(turns(6), { compaction: { mode: "safeguard", qualityGuard } });
    await compact(gateway);
    expect(server.requests).toHaveLength(calls);
  });
});

test("the digest gives room to what the agent said about the focus", async () => {
  const aside = assistant(`${filler(400, 1)}. The ferry leaves from pier nine. ${filler(400, 2)}.`);
  const { gateway } = await sceneOf([user("Look around."), aside, ...turns(12)]);
  const draft = (focus) => compact(gateway, { useModel: false, dryRun: true, summaryTokens: 600, focus });
  expect((await draft()).summary).not.toContain("pier nine");
  expect((await draft("the ferry")).summary).toContain("- The ferry leaves from pier nine.");
});
