import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { gatewayLock } from "../../../e2e/support/openclaw-stand-in.ts";
import { budgetFor } from "../../config/budget.ts";
import { configSchema } from "../../config/schema.ts";
import { KEY, openChat } from "../../testing/chat.ts";
import { assistant, filler, usage, user } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";
import { openClawLimits, ownLimits } from "./limits.ts";

const settings = (compaction = {}) =>
  configSchema.parse({ agents: { defaults: { compaction } } }).agents.defaults.compaction;
const budget = (window, compaction = {}, fixed = 0) => budgetFor(settings(compaction), window, fixed);

describe("our budget", () => {
  test("raises the reserve to its floor, and never lowers it", () => {
    expect(budget(200_000)).toMatchObject({
      reserve: 20_000,
      keepRecent: 20_000,
      compactAt: 180_000,
      flushAt: 176_000,
      ledger: 20_000,
      scaled: false,
    });
    expect(budget(200_000, { reserveTokensFloor: 0 }).reserve).toBe(16_384);
    expect(budget(200_000, { reserveTokens: 90_000 }).reserve).toBe(90_000);
  });

  test("honours a large reserve, with or without a system prompt", () => {
    for (const fixed of [0, 9000]) {
      expect(budget(200_000, { reserveTokens: 97_000, keepRecentTokens: 50_000 }, fixed).compactAt).toBe(103_000);
      expect(budget(200_000, { reserveTokens: 137_000 }, fixed).compactAt).toBe(63_000);
      expect(budget(200_000, { reserveTokens: 138_000 }, fixed).compactAt).toBe(62_000);
    }
  });

  test("honours a tail that fits a small window, and Compact keeps one only if it is set", () => {
    expect(budget(8192, { keepRecentTokens: 2000 }, 1000)).toMatchObject({ keepRecent: 2000, manualKeepRecent: 2000 });
    expect(budget(200_000).manualKeepRecent).toBe(0);
  });

  test("leaves a compacted context room to grow, and moves no further than the reserve does", () => {
    const tokens = fc.integer({ min: 0, max: 300_000 });
    const windows = fc.oneof(fc.integer({ min: 2048, max: 70_000 }), fc.integer({ min: 70_000, max: 2_000_000 }));
    fc.assert(
      fc.property(windows, fc.nat(90), tokens, fc.option(tokens, { nil: undefined }), tokens, (window, ...drawn) => {
        const [fixedPercent, reserveTokens, keepRecentTokens, softThresholdTokens] = drawn;
        const fixed = Math.floor((window * fixedPercent) / 100);
        const given = { reserveTokens, reserveTokensFloor: 0, keepRecentTokens, memoryFlush: { softThresholdTokens } };
        const { keepRecent, summary, ledger, flushAt, compactAt } = budget(window, given, fixed);
        expect(keepRecent + summary + ledger).toBeLessThanOrEqual((flushAt - fixed) * 0.75);
        expect(flushAt).toBeLessThanOrEqual(compactAt);
        if (fixedPercent <= 33) expect(ledger).toBe(Math.floor(window * 0.1));
        const sooner = compactAt - budget(window, { ...given, reserveTokens: reserveTokens + 1000 }, fixed).compactAt;
        expect(sooner).toBeGreaterThanOrEqual(0);
        expect(sooner).toBeLessThanOrEqual(1000);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test("shows no threshold that is turned off", () => {
    expect(ownLimits(settings({ enabled: false }), 200_000)).toMatchObject({ compactAt: null, flushAt: null });
    const noFlush = { compactAt: 180_000, flushAt: null };
    expect(ownLimits(settings({ memoryFlush: { enabled: false } }), 200_000)).toMatchObject(noFlush);
    expect(ownLimits(settings(), 200_000, { canWrite: false })).toMatchObject(noFlush);
  });
});

test.each([0, 1])("a turn that ends %i tokens above the gauge's threshold compacts that many times", async (over) => {
  const defaults = { compaction: { reserveTokens: 137_000, keepRecentTokens: 500, memoryFlush: { enabled: false } } };
  const { gateway, server, say, row } = await openChat({ defaults });
  server.script({ text: [filler(44_000)] });
  await say("Tell me all of it.");
  const { compactAt } = (await gateway.call("context.gauge", { key: KEY })).budget;
  expect(compactAt).toBe(63_000);
  server.script({ text: "OK", usage: { input: compactAt - 1, output: 1 + over } });
  await say("Thanks.");
  expect(row().compactionCount ?? 0).toBe(over);
});

describe("OpenClaw's limits", () => {
  test.each([
    ["2026.7.1", 200_000, {}, 176_000, 176_000],
    ["2026.7.1", 32_000, {}, 8000, 8000],
    ["2026.7.1", 8192, {}, 4096, null],
    ["2026.7.1", 200_000, { reserveTokens: 50_000 }, 150_000, null],
    ["2026.8.2", 32_000, {}, 12_000, 8000],
    ["2026.9.6", 200_000, { reserveTokens: 50_000 }, 180_000, 176_000],
    ["2026.9.6", 32_000, {}, 24_000, 20_000],
    ["2026.9.6", 8192, {}, 6144, 3072],
    ["2026.11.12", 32_000, { memoryFlush: { enabled: false } }, 24_000, null],
  ])("%s on %i with %j", (release, window, given, compactAt, flushAt) => {
    expect(openClawLimits(settings(given), window, release)).toMatchObject({ compactAt, flushAt, ledger: null });
  });

  test("are on the gauge and in Settings while OpenClaw runs, whatever tidemark.json says", async () => {
    const home = new TestHome({ agents: { defaults: { compaction: { keepRecentTokens: 700 } } } });
    home.write("openclaw.json", "{ agents: { defaults: { compaction: { reserveTokensFloor: 15000 } } } }");
    home.addSession("agent:main:main", [user("go"), assistant("done", usage(900))], { contextTokens: 64_000 });
    const gateway = await home.open();
    const shown = async () => (await gateway.call("context.gauge", { key: "main" })).budget;
    expect(await shown()).toMatchObject({ keepRecent: 700, ledger: 6400 });

    home.write(...gatewayLock(9, home.path));
    expect(await shown()).toMatchObject({ program: "OpenClaw", compactAt: 45_000, keepRecent: 20_000, ledger: null });
    expect(await gateway.call("context.budget", { window: 64_000 })).toEqual(await shown());
  });
});
