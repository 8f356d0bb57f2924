import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { TestHome } from "../../testing/home.ts";
import { NEEDS_SAMPLES, NO_SAMPLES, SAMPLES } from "../../testing/samples.ts";

const FOLDERS = { "claude-code": "CLAUDE_CONFIG_DIR", codex: "CODEX_HOME", pi: "PI_CODING_AGENT_DIR" };
const CODING_SESSION = join(SAMPLES, "pi-coding-session.jsonl");

async function countTokens(gateway) {
  const { totals } = await gateway.call("usage.report", { wait: true });
  return [totals.inputTokens, totals.outputTokens, totals.cacheReadTokens, totals.cacheWriteTokens];
}

/** The totals are those of ccusage 20.0.24, but for its errors, which docs/usage.md lists. */
describe.skipIf(NO_SAMPLES)(`usage of what the real programs wrote ${NEEDS_SAMPLES}`, () => {
  test.each([
    ["claude-code/v2.1.50", [150, 15, 445_422, 1350]],
    ["claude-code/plain", [160, 400, 376_725, 1440]],
    ["codex/plain", [1900, 475, 700_901, 0]],
    ["codex/legacy-history", [1500, 375, 628_768, 0]],
    ["codex/encrypted-compaction", [1300, 325, 655_123, 0]],
    ["pi/plain", [250, 625, 405_424, 2250]],
  ])("%s", async (name, tokens) => {
    const home = new TestHome();
    home.env[FOLDERS[name.split("/")[0]]] = join(SAMPLES, name);
    expect(await countTokens(await home.open({ withPrograms: true }))).toEqual(tokens);
  });

  test.each([
    ["state-2026.7", [394_617, 25_062, 3000, 0]],
    ["state-2026.9", [66_069, 450, 0, 0]],
  ])("%s", async (name, tokens) => {
    const home = new TestHome();
    cpSync(join(SAMPLES, name), home.path, { recursive: true });
    expect(await countTokens(await home.open())).toEqual(tokens);
  });

  test("a real coding session: its cost, and the file that was read 27 times", async () => {
    const home = new TestHome();
    cpSync(CODING_SESSION, join(home.root, ".pi/agent/sessions/--work--/2025-12-09T00-00-00-000Z_a.jsonl"));
    const gateway = await home.open({ withPrograms: true });
    expect(await countTokens(gateway)).toEqual([3689, 187_895, 54_693_675, 1_685_320]);
    expect((await gateway.call("usage.session", { key: "pi:a" })).totals).toMatchObject({
      cost: 42.5959075,
      estimated: false,
    });
    const [largest] = (await gateway.call("context.fill", { key: "pi:a" })).subjects;
    expect(largest).toMatchObject({ name: expect.stringMatching(/interactive-mode\.ts$/), reads: { count: 27 } });
    expect(Math.abs(largest.reads.tokens - 36_000)).toBeLessThan(3000);
  });
});
