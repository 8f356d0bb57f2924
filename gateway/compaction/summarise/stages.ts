import pLimit from "p-limit";
import { GatewayError } from "../../contract/errors.ts";
import { ModelError } from "../../models/model-error.ts";
import type { ModelInfo } from "../../models/types.ts";
import { headOf } from "../../text.ts";
import {
  ASKED_SHARE,
  type StagesJob,
  type StagesResult,
  TooLarge,
  WINDOW_SHARE,
  writeFinal,
  writePart,
} from "./ask.ts";
import { packChunks } from "./chunks.ts";
import { promptFor, SYSTEM_PROMPT } from "./prompts.ts";

const CONCURRENT_CHUNKS = 4;
const MIN_CAPACITY = 128;
const MAX_RESIZES = 4;
const WORDS_PER_TOKEN = 0.5;
const PART_TOKENS = 1500;

/** Summarises any amount of text in requests that each fit the model: parts side by side, then merges of those. */
export async function summarizeInStages(job: StagesJob): Promise<StagesResult> {
  const result: StagesResult = { narrative: "", answers: [], model: job.refs[0] ?? "", cost: 0 };
  let room = job.memory.rooms.get(String(job.refs)) ?? Number.POSITIVE_INFINITY;
  for (let resizes = 0; ; resizes++) {
    const model = await firstUsable(job);
    room = Math.min(room, model.window * WINDOW_SHARE);
    try {
      // A local server that told us its window has one context for all requests.
      const concurrency = resizes > 0 || (model.local && model.windowSource === "server") ? 1 : CONCURRENT_CHUNKS;
      result.narrative = await reduce(job, model, room, concurrency, result);
      return result;
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      if (resizes >= MAX_RESIZES) throw error.cause;
      room *= error.share;
      job.memory.rooms.set(String(job.refs), room);
    }
  }
}

async function firstUsable({ models, refs, signal, authProfile }: StagesJob): Promise<ModelInfo> {
  for (const ref of refs.slice(0, -1)) {
    try {
      return await models.prepare(ref, signal, authProfile);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
    }
  }
  return models.prepare(refs.at(-1) ?? "", signal, authProfile);
}

async function reduce(
  job: StagesJob,
  model: ModelInfo,
  room: number,
  concurrency: number,
  result: StagesResult,
): Promise<string> {
  const [overhead = 0] = await job.count([SYSTEM_PROMPT + promptFor("", job.instructions, 1000, true)]);
  // Above the size asked for, since an answer that overshoots can be trimmed and one that is cut off cannot be used.
  const maxOutput = Math.floor(Math.min(job.maxTokens * 2 + (model.reasoning ? 4000 : 500), model.maxOutput, room / 4));
  const capacity = Math.floor(room - maxOutput - overhead);
  if (capacity < MIN_CAPACITY) {
    throw new GatewayError(
      "model",
      `The window of ${model.ref}, ${model.window} tokens, is too small to summarise in.`,
    );
  }
  const limit = pLimit(concurrency);
  let [done, total] = [0, 1];
  let blocks = job.blocks;
  for (let merging = false; ; merging = true) {
    const chunks = await packChunks(blocks, capacity, job.count);
    const isLast = chunks.length <= 1;
    const tokens = Math.min(job.maxTokens, maxOutput * ASKED_SHARE, isLast ? Number.POSITIVE_INFINITY : PART_TOKENS);
    const prompts = chunks.map((chunk) =>
      promptFor(chunk, job.instructions, Math.ceil(tokens * WORDS_PER_TOKEN), merging),
    );
    if (!isLast) total += chunks.length;
    job.onProgress({ done, total });
    if (isLast) return writeFinal(job, prompts[0] ?? "", { maxOutput, room }, result);
    let failure: unknown;
    const parts = await limit.map(prompts, async (prompt) => {
      // Parts under way may finish, and are then kept for the next attempt; no new one starts.
      const part = failure
        ? ""
        : await writePart(job, prompt, { maxOutput, room }, result).catch((error) => {
            failure ??= error;
            return "";
          });
      if (!failure) job.onProgress({ done: ++done, total });
      return part;
    });
    if (failure) throw failure;
    // Three parts must fit in one request, or merging would never end.
    const sizes = await job.count(parts);
    blocks = parts.map((part, at) => ({
      text: headOf(part, Math.floor(part.length * Math.min(1, capacity / 3 / (sizes[at] || 1)))),
      indivisible: true,
    }));
  }
}
