import { z } from "zod";
import type { CompactionTrigger } from "../../../contract/compaction.ts";
import { messageOf } from "../../../contract/errors.ts";
import { FLUSH } from "../../../conversation/marks.ts";
import { passingNote, SILENT_TOKEN } from "../../../conversation/message.ts";
import { ModelError } from "../../../models/model-error.ts";
import { addTokenCounts, type TokenCounts } from "../../../models/token-counts.ts";
import type { ModelInfo, ModelRequest } from "../../../models/types.ts";
import { maskSecrets } from "../../../secrets.ts";
import { parseKey } from "../../../sessions/keys.ts";
import { asString } from "../../../shared/json.ts";
import { sumOf } from "../../../shared/units.ts";
import { customEntry } from "../../../sources/session-format/stored-entry.ts";
import { applyHygiene } from "../../../views/context/hygiene.ts";
import { appendMemory, dailyMemory, localDay } from "../tools/memory.ts";
import { defineTool, runToolCall } from "../tools/tool.ts";
import type { Workspace } from "../tools/workspace.ts";
import { type Prompt, toRequest } from "./prompt.ts";
import type { Turn } from "./turn.ts";

const MAX_STEPS = 4;
/** The rest of the window is for the notes. */
const PROMPT_SHARE = 0.88;
const ALLOWED_TOOLS = new Set(["read", "memory_search", "memory_append"]);
const DEFAULT_PROMPT = `This conversation will soon be compacted. Use memory_append to save whatever should outlast it to memory/YYYY-MM-DD.md: decisions, preferences, facts and open tasks. Nobody reads this turn, so end it with ${SILENT_TOKEN}.`;

interface FlushRecord {
  outcome: "done" | "failed" | "skipped" | "cancelled";
  reason?: string;
  model?: string;
  cost?: number;
  usage?: TokenCounts;
}

/** The flush's request: as much of the newest conversation as fits `maxTokens`, then its instruction. */
function requestWithin(turn: Turn, prompt: Prompt, model: ModelInfo, maxTokens: number): ModelRequest {
  const { core, instructions } = turn;
  const settings = core.config.get().agents.defaults.compaction.memoryFlush;
  const dated = (text: string): string => text.replaceAll("YYYY-MM-DD", localDay(core.now()));
  const instruction = passingNote(dated(settings.prompt || DEFAULT_PROMPT));
  let tokens = prompt.fixedTokens + sumOf(prompt.sizes);
  let start = 0;
  while (start < prompt.sizes.length && tokens > maxTokens) tokens -= prompt.sizes[start++] ?? 0;
  if (start === prompt.sizes.length) throw new Error(`None of the conversation fits ${model.ref}.`);
  const messages = [...applyHygiene(prompt.messages.slice(start)).messages, instruction];
  // With the turn's own system prompt and tools, the provider's cache pays for most of this request.
  const systemPrompt = [instructions.systemPrompt, settings.systemPrompt && dated(settings.systemPrompt)]
    .filter(Boolean)
    .join("\n\n");
  return { ...toRequest(turn, model, { ...prompt, messages, tokens }), systemPrompt };
}

async function askForNotes(
  turn: Turn,
  workspace: Workspace,
  model: ModelInfo,
  request: ModelRequest,
  record: FlushRecord,
): Promise<void> {
  const { core, signal } = turn;
  // Whatever path the model names, a flush only ever adds to today's notes.
  const write = defineTool("write", "", z.object({ content: z.string() }), ({ content }) =>
    appendMemory(workspace, dailyMemory(core.now()), content),
  );
  const tools = [...turn.tools.filter(({ name }) => ALLOWED_TOOLS.has(name)), write];
  for (let step = 0; step < MAX_STEPS; step++) {
    const { message } = await core.models.complete([model.ref], request, { signal, retries: 1 });
    record.cost = (record.cost ?? 0) + message.usage.cost.total;
    record.usage = addTokenCounts(record.usage, message.usage);
    const calls = message.content.filter((block) => block.type === "toolCall");
    request.messages.push(message);
    let saved = true;
    for (const call of calls) {
      const result = await runToolCall(call, {
        tools,
        window: model.window / 4,
        signal,
        now: core.now,
        cutOff: message.stopReason === "length",
      });
      request.messages.push(result);
      saved &&= !result.isError && ["write", "memory_append"].includes(call.name);
    }
    // Once the notes are saved, another call would send the whole context again only to hear "done".
    if (saved) return;
  }
  throw new Error(`No notes were saved in ${MAX_STEPS} steps.`);
}

async function run(turn: Turn, prompt: Prompt, trigger: CompactionTrigger): Promise<FlushRecord> {
  const { core, key, signal, workspace } = turn;
  const { row } = prompt.session;
  if (!workspace?.writable) return { outcome: "skipped", reason: "The agent may not write to its workspace." };
  if (parseKey(key).kind === "acp" || row.acp || row.cliSessionIds)
    return { outcome: "skipped", reason: "Another runtime drives this session." };

  const ref = core.config.get().agents.defaults.compaction.memoryFlush.model || turn.models.current.ref;
  const record: FlushRecord = { outcome: "done", model: ref };
  const attempt = async (refusedTokens: number): Promise<void> => {
    const model = await core.models.prepare(ref, signal, asString(row.authProfileOverride));
    const maxTokens = Math.min(
      model.window * PROMPT_SHARE,
      prompt.fixedTokens + (refusedTokens - prompt.fixedTokens) / 2,
    );
    await askForNotes(turn, workspace, model, requestWithin(turn, prompt, model, maxTokens), record);
  };
  turn.live.update({ phase: "Saving notes to memory", typing: false });
  try {
    await core.activities.track({ kind: "flush", key, phase: "Saving notes to memory" }, () =>
      attempt(trigger === "overflow" ? prompt.estimatedTokens : Number.POSITIVE_INFINITY).catch((error) => {
        if (!(error instanceof ModelError && error.failure.kind === "overflow")) throw error;
        return attempt(Math.min(prompt.estimatedTokens, error.failure.limit ?? Number.POSITIVE_INFINITY) * 0.75);
      }),
    );
    return record;
  } catch (error) {
    return signal.aborted
      ? { ...record, outcome: "cancelled" }
      : { ...record, outcome: "failed", reason: maskSecrets(messageOf(error)) };
  }
}

/**
 * Once per compaction cycle, asks the agent to save lasting notes. None of it is delivered or enters the context,
 * and its failure never fails the turn.
 */
export async function flushMemory(turn: Turn, prompt: Prompt, trigger: CompactionTrigger): Promise<void> {
  const { core, key, signal } = turn;
  const { row } = await core.sessions.get(key);
  const cycle = row.compactionCount ?? 0;
  if (!core.config.get().agents.defaults.compaction.memoryFlush.enabled || row.memoryFlushCompactionCount === cycle)
    return;
  const startedAt = core.now();
  const record = await run(turn, prompt, trigger);
  await core.writer.append(key, [customEntry(FLUSH, { ...record, trigger, durationMs: core.now() - startedAt })]);
  core.log.info("memory flush", { key, outcome: record.outcome, model: record.model });
  signal.throwIfAborted();
  await core.writer.update(key, () => ({
    memoryFlushCompactionCount: cycle,
    ...(record.outcome === "done" && { memoryFlushAt: core.now() }),
  }));
}
