import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KEY, sceneOf, turns } from "../../testing/compaction-scene.ts";

const EXAMPLE = readFileSync(new URL("../../../docs/examples/outline-plugin.js", import.meta.url), "utf8");

async function withPlugin(source, compaction = {}) {
  const scene = await sceneOf(turns(12), { compaction, config: { plugins: { modules: ["plugin.mjs"] } } });
  const subject = scene.home.write("plugin.mjs", source);
  const compact = () => scene.gateway.call("compaction.run", { key: KEY, focus: "knots" });
  await expect(compact()).rejects.toMatchObject({
    code: "needs-trust",
    details: { trust: { kind: "plugin", subject } },
  });
  await scene.gateway.call("home.trust", { kind: "plugin", subject });
  return { ...scene, compact };
}

const provider = (body) =>
  `export default (api) => api.registerCompactionProvider({ id: "p", summarize: async (input) => { ${body} } });`;

test("the example's provider writes the narrative, after the ledger and before safeguard's ending", async () => {
  const { compact, server } = await withPlugin(EXAMPLE, { provider: "outline" });
  const { summary, model } = await compact();
  expect(summary).toMatch(/^# Ledger[\s\S]*\n## Outline\n\* reply-0[\s\S]*## Recent turns/);
  expect([model, server.requests]).toEqual(["plugin/outline", []]);
});

test("a provider gets the built-in summariser's instructions and policy", async () => {
  const { compact } = await withPlugin(provider("return input.identifierPolicy + input.instructions;"), {
    provider: "p",
  });
  expect((await compact()).summary).toMatch(/# Summary\nstrict[\s\S]*Focus on: knots/);
});

test.each(["throw new Error('broken');", "return '';"])("after %s the built-in summariser runs", async (body) => {
  const { compact } = await withPlugin(provider(body), { provider: "p" });
  expect((await compact()).model).toBe("mock/model");
});

test.each([
  ["await new Promise(() => {});", "no progress"],
  ["throw new DOMException('', 'AbortError');", "Cancelled"],
  ["throw new DOMException('', 'TimeoutError');", "timed out"],
])("after %s nothing else is tried", async (body, message) => {
  const { compact, server } = await withPlugin(provider(body), { provider: "p", timeoutSeconds: 1 });
  await expect(compact()).rejects.toThrow(message);
  expect(server.requests).toEqual([]);
});

test("hooks run in order around a compaction, can supply or cancel it, and may fail", async () => {
  const source = `import { appendFileSync } from "node:fs";
    const note = (text) => appendFileSync(new URL("hooks.txt", import.meta.url), text + "\\n");
    let calls = 0;
    export default (api) => {
      api.on("session_before_compact", () => (calls++ === 0 ? { cancel: true } : { summary: "From a hook." }));
      api.on("before_compaction", (event) => { note("before " + event.messageCount); throw new Error("ignored"); });
      api.on("after_compaction", (event) => note("after " + (event.tokensAfter < event.tokensBefore)));
    };`;
  const { home, compact } = await withPlugin(source);
  await expect(compact()).rejects.toThrow("A plugin cancelled");
  expect((await compact()).summary).toMatch(/# Summary\nFrom a hook\./);
  expect(readFileSync(`${home.path}/hooks.txt`, "utf8")).toBe("before 24\nafter true\n");
});

test("a broken plugin is named", async () => {
  const { compact } = await withPlugin("export default 3;");
  await expect(compact()).rejects.toThrow(/plugin\.mjs could not be loaded: its default export/);
});
