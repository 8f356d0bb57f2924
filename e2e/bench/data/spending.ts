import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MINUTE, sumOf } from "../../../gateway/shared/units.ts";
import { EPOCH } from "./conversation.ts";
import { times, Writer } from "./writer.ts";

export interface SpendingPlan {
  name: string;
  sessions: number;
  bytes: number;
}

/** What the generator itself counted, each call once. */
export interface Spent {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

const MODELS = ["claude-sonnet-4-6", "claude-opus-4-6", "claude-haiku-4-5-20251001"];
const PROJECTS = 12;
const DAYS = 60;
const FIRST_TOKENS = 18_000;
const COMPACT_AT = 160_000;
/** Every so many sessions, one is a fork of the one before, and one a sub-agent of it. */
const FAMILY = 10;

/** Claude Code's sessions with the fields of the real ones: split replies, tool results stored twice, forks and sub-agents. */
export function writeSpending(userDir: string, plan: SpendingPlan): Spent {
  const writer = new Writer(plan.name);
  const outputs = times(300, (at) =>
    at % 2 ? writer.code(writer.between(2, 60)) : writer.log(writer.between(2, 150)),
  );
  const signatures = times(50, () => writer.hex(writer.between(300, 1500)));
  const weights = times(plan.sessions, () => 100 ** writer.random());
  const spent: Spent = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  const perWeight = plan.bytes / sumOf(weights);
  let last = { sessionId: "", cwd: "", lines: [] as string[], time: 0 };

  for (const [index, weight] of weights.entries()) {
    const [isFork, isSubagent] = [index % FAMILY === 4, index % FAMILY === 8];
    const sessionId = isSubagent ? last.sessionId : writer.uuid();
    const cwd = isFork || isSubagent ? last.cwd : `/work/project-${writer.between(1, PROJECTS)}`;
    const agentId = isSubagent ? writer.hex(17) : undefined;
    const model = writer.pick(MODELS);
    const copied = isFork ? last.lines.slice(0, Math.min(60, last.lines.length / 2)) : [];
    const lines = copied.map((line) => line.replaceAll(last.sessionId, sessionId));
    let time = isFork || isSubagent ? last.time : EPOCH - writer.between(0, DAYS * 24 * 60) * MINUTE;
    let [parentUuid, bytes, cached, prompt] = [null as string | null, 0, 0, FIRST_TOKENS];

    const add = (fields: object): void => {
      const uuid = writer.uuid();
      time += writer.between(200, 9000);
      const timestamp = new Date(time).toISOString();
      const place = { userType: "external", entrypoint: "cli", cwd, sessionId, version: "2.1.358", gitBranch: "main" };
      const line = JSON.stringify({
        parentUuid,
        isSidechain: isSubagent,
        agentId,
        ...fields,
        uuid,
        timestamp,
        ...place,
      });
      bytes += line.length + 1;
      lines.push(line);
      parentUuid = uuid;
    };
    const reply = (blocks: object[]): void => {
      const [id, requestId, output] = [`msg_${writer.hex(24)}`, `req_${writer.hex(24)}`, writer.between(40, 900)];
      const written = prompt - cached - 3;
      for (const block of blocks) {
        const usage = {
          input_tokens: 3,
          cache_creation_input_tokens: written,
          cache_read_input_tokens: cached,
          output_tokens: block === blocks.at(-1) ? output : 3,
          server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
          service_tier: "standard",
          cache_creation: { ephemeral_1h_input_tokens: written, ephemeral_5m_input_tokens: 0 },
          speed: "standard",
        };
        add({
          message: { id, type: "message", role: "assistant", model, content: [block], usage },
          requestId,
          type: "assistant",
        });
      }
      spent.inputTokens += 3;
      spent.outputTokens += output;
      spent.cacheReadTokens += cached;
      spent.cacheWriteTokens += written;
      [cached, prompt] = [prompt - 3, prompt + output];
    };

    while (bytes < weight * perWeight) {
      if (prompt > COMPACT_AT) {
        add({ type: "system", subtype: "compact_boundary", compactMetadata: { trigger: "auto", preTokens: prompt } });
        add({ type: "user", message: { role: "user", content: writer.prose(60) }, isCompactSummary: true });
        [cached, prompt] = [FIRST_TOKENS - 3, FIRST_TOKENS + 6000];
      } else if (writer.random() < 0.1) [time, cached] = [time + writer.between(70, 600) * MINUTE, 0];
      add({ type: "user", message: { role: "user", content: writer.prose(2) } });
      for (let steps = writer.between(1, 12); steps > 0; steps--) {
        const isEdit = writer.random() < 0.25;
        const [output, id] = [writer.pick(outputs), `toolu_${writer.hex(24)}`];
        const input = {
          file_path: `${cwd}/src/part-${writer.between(1, 20)}.ts`,
          new_string: isEdit ? writer.code(3) : undefined,
        };
        const thinking = { type: "thinking", thinking: writer.prose(2), signature: writer.pick(signatures) };
        reply([...(steps % 3 ? [] : [thinking]), { type: "tool_use", id, name: isEdit ? "Edit" : "Read", input }]);
        const content = isEdit ? "The file has been updated." : output;
        const message = { role: "user", content: [{ tool_use_id: id, type: "tool_result", content }] };
        add({ type: "user", message, toolUseResult: { type: "text", file: { content: output } } });
        prompt += Math.ceil(content.length / 4);
      }
      reply([{ type: "text", text: writer.prose(5) }]);
    }
    const name = agentId ? `${sessionId}/subagents/agent-${agentId}` : sessionId;
    const path = join(userDir, ".claude/projects", cwd.replaceAll("/", "-"), `${name}.jsonl`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${lines.join("\n")}\n`);
    last = { sessionId, cwd, lines, time };
  }
  return spent;
}
