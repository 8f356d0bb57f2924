import { createHash } from "node:crypto";
import type { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { GatewayError } from "../../contract/errors.ts";
import type { Message } from "../../conversation/message.ts";
import { ModelError } from "../../models/model-error.ts";
import { addTokenCounts, type TokenCounts } from "../../models/token-counts.ts";
import type { ModelInfo, Models } from "../../models/types.ts";
import { elide, headOf } from "../../text.ts";
import { possibleCuts } from "../plan.ts";
import { faultOfAnswer, missingHeadings, textOfAnswer } from "./audit.ts";
import { promptFor, SYSTEM_PROMPT, transcribe } from "./prompts.ts";

/** Our count of a prompt is an estimate, so requests fill only this much of a window. */
const WINDOW_SHARE = 0.85;
/** A summariser is asked for at most this share of what it may write. */
const ASKED_SHARE = 0.7;
const CONCURRENT_CHUNKS = 4;
const MIN_CAPACITY = 128;
const MAX_RESIZES = 4;
const WORDS_PER_TOKEN = 0.5;
const PART_TOKENS = 1500;

/** What a summariser wrote. */
export interface Narrative {
  text: string;
  /** Every answer, the parts' too. Any of them may quote rules. */
  answers: string[];
  model: string;
  cost: number;
  usage?: TokenCounts;
}

type CountTexts = (texts: readonly string[]) => Promise<number[]>;

/** Text for the summariser that should stay together. */
interface TextBlock {
  text: string;
  /** A tool call with its results: if it is too large it is shortened, never parted. */
  indivisible: boolean;
}

/** What lets a second attempt pay only for what the first did not finish. */
export interface SummaryCache {
  /** Summaries of parts, by their prompts. */
  parts: LRUCache<string, string>;
  /** The request size that each model turned out to take, so that the parts come out the same. */
  rooms: LRUCache<string, number>;
}

interface SummaryJob {
  models: Models;
  /** Exactly one model, or a session's chain. */
  refs: readonly string[];
  /** The key that the session is set to use. */
  authProfile?: string;
  blocks: readonly TextBlock[];
  instructions: string;
  maxTokens: number;
  count: CountTexts;
  /** Further tries after an answer that cannot be used. */
  retries: number;
  /** Further tries after a final answer that lacks a heading. The last is accepted as it is. */
  auditRetries: number;
  cache: SummaryCache;
  signal: AbortSignal;
  onProgress(progress?: { done: number; total: number }): void;
}

interface Sizes {
  maxOutput: number;
  room: number;
}

/** The request was larger than the model or its rate allows; `share` of it would do. */
class TooLarge extends Error {
  readonly share: number;

  constructor(cause: Error, share: number) {
    super(cause.message, { cause });
    this.share = Math.min(0.8, share);
  }
}

/** Summarises any amount of text in requests that each fit the model: parts side by side, then merges of those. */
export async function summariseInStages(job: SummaryJob): Promise<Narrative> {
  const result: Narrative = { text: "", answers: [], model: job.refs[0] ?? "", cost: 0 };
  let room = job.cache.rooms.get(String(job.refs)) ?? Number.POSITIVE_INFINITY;
  for (let resizes = 0; ; resizes++) {
    const model = await firstUsable(job);
    room = Math.min(room, model.window * WINDOW_SHARE);
    try {
      // A local server that told us its window has one context for all requests.
      const concurrency = resizes > 0 || (model.local && model.windowSource === "server") ? 1 : CONCURRENT_CHUNKS;
      result.text = await reduce(job, model, room, concurrency, result);
      return result;
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      if (resizes >= MAX_RESIZES) throw error.cause;
      room *= error.share;
      job.cache.rooms.set(String(job.refs), room);
    }
  }
}

async function firstUsable({ models, refs, signal, authProfile }: SummaryJob): Promise<ModelInfo> {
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
  job: SummaryJob,
  model: ModelInfo,
  room: number,
  concurrency: number,
  result: Narrative,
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

async function writePart(job: SummaryJob, prompt: string, sizes: Sizes, result: Narrative): Promise<string> {
  const key = createHash("sha256").update(`${job.refs}\n${prompt}`).digest("base64");
  const part = job.cache.parts.get(key) ?? (await ask(job, prompt, sizes, result));
  job.cache.parts.set(key, part);
  result.answers.push(part);
  return part;
}

async function writeFinal(job: SummaryJob, prompt: string, sizes: Sizes, result: Narrative): Promise<string> {
  let narrative = await ask(job, prompt, sizes, result);
  for (let retry = 0; retry < job.auditRetries && missingHeadings(narrative).length > 0; retry++) {
    const again = await ask(job, `${prompt}\nUse every heading, even if empty.`, sizes, result).catch((error) => {
      job.signal.throwIfAborted();
      if (error instanceof GatewayError || error instanceof TooLarge) return narrative;
      throw error;
    });
    if (missingHeadings(again).length <= missingHeadings(narrative).length) narrative = again;
  }
  result.answers.push(narrative);
  return narrative;
}

async function ask(job: SummaryJob, prompt: string, { maxOutput, room }: Sizes, result: Narrative): Promise<string> {
  const [promptTokens = 0] = await job.count([SYSTEM_PROMPT + prompt]);
  const request = {
    systemPrompt: SYSTEM_PROMPT,
    messages: [{ role: "user" as const, content: prompt, timestamp: 0 }],
    maxOutput,
    promptTokens,
    authProfile: job.authProfile,
  };
  const sent = (promptTokens + maxOutput) / room;
  for (let attempt = 0; ; attempt++) {
    const { message, model, truncation } = await job.models
      .complete(job.refs, request, { signal: job.signal, onProgress: () => job.onProgress() })
      .catch((error) => {
        const { kind, limit, tokens } =
          error instanceof ModelError ? error.failure : { kind: undefined, limit: 0, tokens: 0 };
        if (kind !== "overflow" && kind !== "request-over-rate") throw error;
        const counted = tokens ?? promptTokens + maxOutput;
        throw new TooLarge(error, sent * (limit && counted > limit ? (limit / counted) * WINDOW_SHARE : 0.5));
      });
    result.cost += message.usage.cost.total;
    result.usage = addTokenCounts(result.usage, message.usage);
    result.model = model.ref;
    if (truncation && model.local) {
      const cause = new GatewayError(
        "model",
        `${model.ref} read only ${truncation.counted} of the ${truncation.sent} tokens sent.`,
      );
      throw new TooLarge(cause, (sent * truncation.counted) / truncation.sent);
    }
    const fault = faultOfAnswer(message, Math.min(job.maxTokens, maxOutput * ASKED_SHARE));
    if (!fault) return textOfAnswer(message);
    if (attempt >= job.retries) throw new GatewayError("model", `${model.ref} ${fault}.`);
  }
}

export function toTextBlocks(messages: readonly Message[]): TextBlock[] {
  const bounds = [...new Set([0, ...possibleCuts(messages), messages.length])];
  return bounds.slice(1).map((end, at) => {
    const members = messages.slice(bounds[at], end);
    return { text: members.map(transcribe).join("\n"), indivisible: members.length > 1 };
  });
}

/** Packs blocks, in order, into as few texts as will each stay within `capacity` tokens. */
export async function packChunks(blocks: readonly TextBlock[], capacity: number, count: CountTexts): Promise<string[]> {
  const chunks: string[] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const { text, tokens } of await fitBlocks(blocks, capacity, count)) {
    if (used + tokens > capacity) {
      chunks.push(text);
      used = tokens;
    } else {
      chunks[chunks.length - 1] += `\n${text}`;
      used += tokens;
    }
  }
  return chunks;
}

async function fitBlocks(
  blocks: readonly TextBlock[],
  capacity: number,
  count: CountTexts,
): Promise<{ text: string; tokens: number }[]> {
  const counts = await count(blocks.map(({ text }) => `${text}\n`));
  const fitted: { text: string; tokens: number }[] = [];
  for (const [at, { text, indivisible }] of blocks.entries()) {
    const tokens = counts[at] ?? 0;
    const chars = Math.max(16, Math.floor((text.length * capacity * 0.85) / tokens));
    if (tokens <= capacity || text.length <= 128) fitted.push({ text, tokens });
    else {
      const pieces = indivisible ? [elide(text, Math.max(16, chars - 50))] : split(text, chars);
      fitted.push(
        ...(await fitBlocks(
          pieces.map((piece) => ({ text: piece, indivisible })),
          capacity,
          count,
        )),
      );
    }
  }
  return fitted;
}

function split(text: string, chars: number): string[] {
  const pieces: string[] = [];
  for (let rest = text; rest; rest = rest.slice(pieces.at(-1)?.length)) pieces.push(headOf(rest, chars));
  return pieces;
}
