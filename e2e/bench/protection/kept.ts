import assert from "node:assert/strict";
import { mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Agent, AgentOptions } from "../../interop/agents/agent.ts";
import { ClaudeCode } from "../../interop/agents/claude-code.ts";
import { Codex } from "../../interop/agents/codex.ts";
import { Pi } from "../../interop/agents/pi.ts";
import { protect } from "../../interop/agents/protection.ts";
import { startModelServer } from "../../support/model-server.ts";
import type { Bench } from "../bench.ts";
import { readChats, UNCOVERED } from "../retention/chats.ts";
import { type Conversation, judgeRule, scoreVerdicts, type Verdict } from "../retention/conversation.ts";
import { COMPACTIONS } from "../retention/play.ts";
import { OpenClawPlayer } from "./openclaw-player.ts";

const LAST_MESSAGE = "Carry on, please.";
/** About 7,000 tokens. */
const LOG = Array.from({ length: 700 }, (_, at) => `GET /orders/${at} 200 OK in ${at % 90} ms, 1 row`).join("\n");

interface Row {
  name: string;
  /** Plays a conversation through its compactions, and gives the text of the next request. */
  play(conversation: Conversation, setting: { scratch: string; isProtected: boolean }): Promise<string>;
  /** Ends whatever outlasts one conversation. */
  stop?(): Promise<void>;
}

const ROWS: Row[] = [
  { name: "OpenClaw", ...playOnOpenClaw({}) },
  // OpenClaw keeps the last 20,000 tokens by itself, and no chat here has that many.
  { name: "OpenClaw, keeping only its last turns", ...playOnOpenClaw({ keepRecentTokens: 200 }) },
  { name: "Claude Code", play: playOn(ClaudeCode) },
  { name: "Codex", play: playOn(Codex) },
  // Codex keeps the user's last 20,000 tokens by itself, and no chat here has that many.
  { name: "Codex, with a log pasted in each fifth", play: playOn(Codex, `What is this?\n\`\`\`\n${LOG}\n\`\`\``) },
  { name: "pi", play: playOn(Pi) },
];

/** How many of the user's rules each real program has after five compactions by a summariser that keeps none. */
export async function benchProtection({ report, scratch, inputs }: Bench): Promise<void> {
  const chats = readChats("test").filter(({ name }) => name !== UNCOVERED);
  const table = [["", "KEPT ALONE", "KEPT PROTECTED", "WITHDRAWN YET STANDING, ALONE", "PROTECTED"]];
  for (const { name, play, stop } of ROWS.filter((row) => new RegExp(inputs.rows ?? "").test(row.name))) {
    const [kept, revived]: [string[], string[]] = [[], []];
    for (const isProtected of [false, true]) {
      const verdicts: Verdict[] = [];
      try {
        for (const chat of chats) {
          const context = await play(chat, { scratch, isProtected });
          verdicts.push(...chat.rules.map((rule) => judgeRule(rule, context)));
        }
      } finally {
        await stop?.();
      }
      const score = scoreVerdicts(verdicts);
      kept.push(`${score.kept}/${score.inForce} (${Math.round((100 * score.kept) / score.inForce)}%)`);
      revived.push(`${score.revived}/${score.withdrawn}`);
    }
    console.log(`${name}: ${kept.join(" alone, ")} protected`);
    table.push([name, ...kept, ...revived]);
  }
  report.table(table);
}

function playOnOpenClaw(compaction: object): Pick<Row, "play" | "stop"> {
  const player = new OpenClawPlayer(compaction);
  return { play: (chat, setting) => player.play(chat, LAST_MESSAGE, setting), stop: () => player.stop() };
}

function playOn(Driver: new (options: AgentOptions) => Agent, paste?: string): Row["play"] {
  return async ({ exchanges }, { scratch, isProtected }) => {
    const userDir = realpathSync(mkdtempSync(join(scratch, "agent-")));
    const agent = new Driver({ userDir, model: await startModelServer({ window: 1_000_000 }) });
    try {
      if (isProtected) await protect(agent);
      for (let part = 0; part < COMPACTIONS; part++) {
        const [start, end] = [part, part + 1].map((edge) => Math.round((exchanges.length * edge) / COMPACTIONS));
        for (const { user, assistant } of exchanges.slice(start, end)) await agent.send(user, assistant);
        if (paste) await agent.send(paste);
        await agent.compact();
      }
      await agent.send(LAST_MESSAGE);
      assert.ok(agent.summaryRequests.length >= COMPACTIONS, `${agent.id} skipped a compaction.`);
      return agent.lastRequest().text;
    } finally {
      await agent.stop();
      await agent.model.close();
    }
  };
}
