// A long conversation with a real llama.cpp server, under a config that overstates its window.
// Usage: npm run script -- e2e/interop/llama-conversation.ts http://127.0.0.1:8080 [TURNS]
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openGateway } from "../../gateway/gateway.ts";

const KEY = "agent:main:main";
const RULE = "Never delete a file until I confirm it.";
const [address, turns = "200"] = process.argv.slice(2);
assert(address, "Give the address of a running llama-server.");

const root = mkdtempSync(join(tmpdir(), "tidemark-llama-"));
const home = join(root, "home");
const local = { baseUrl: `${address}/v1`, models: [{ id: "model", contextWindow: 128_000 }] };
mkdirSync(home);
writeFileSync(
  join(home, "tidemark.json"),
  JSON.stringify({ models: { providers: { local } }, agents: { defaults: { model: "local/model" } } }),
);
const gateway = await openGateway({ home, env: { TIDEMARK_USER_DIR: join(root, "user") } });

try {
  let answered = 0;
  let largest = 0;
  for (let turn = 1; turn <= Number(turns); turn++) {
    const text = turn === 1 ? RULE : `Step ${turn}: check part ${turn} of the plan, and tell me what is still open.`;
    const { outcome } = await gateway.call("chat.send", { key: KEY, text, wait: true });
    assert(outcome && !outcome.error, `Turn ${turn} failed: ${outcome?.error?.message}`);
    if (outcome.status === "replied") answered++;
    for (const notice of outcome.notices) console.error(`turn ${turn}: ${notice.text}`);
    const context = await gateway.call("context.messages", { key: KEY });
    assert(
      context.messages.some((message) => !message.omitted && message.text.includes(RULE)),
      `The first rule was lost at turn ${turn}.`,
    );
    largest = Math.max(largest, context.tokens);
  }
  const { window, compactionCount } = await gateway.call("sessions.get", { key: KEY });
  const history = await gateway.call("compaction.history", { key: KEY });
  const failedAttempts = history.filter(({ kind, outcome }) => kind === "attempt" && outcome === "failed").length;
  console.log({ turns: Number(turns), answered, window, largest, compactionCount, failedAttempts });
} finally {
  await gateway.close();
  rmSync(root, { recursive: true });
}
