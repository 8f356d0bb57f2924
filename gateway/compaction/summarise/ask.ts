import { createHash } from "node:crypto";
import type { LRUCache } from "lru-cache";
import { GatewayError } from "../../contract/errors.ts";
import { ModelError } from "../../models/model-error.ts";
import type { Models } from "../../models/types.ts";
import type { CountTexts } from "../plan/prepare.ts";
import { faultOfAnswer, missingHeadings, textOfAnswer } from "./audit.ts";
import type { Block } from "./chunks.ts";
import { SYSTEM_PROMPT } from "./prompts.ts";

/** Our count of a prompt is an estimate, so requests fill only this much of a window. */
export const WINDOW_SHARE = 0.85;
/** A summariser is asked for at most this share of what it may write. */
export const ASKED_SHARE = 0.7;

/** What lets a second attempt pay only for what the first did not finish. */
export interface StagesMemory {
  /** Summaries of parts, by their prompts. */
  parts: LRUCache<string, string>;
  /** The request size that each model turned out to take, so that the parts come out the same. */
  rooms: LRUCache<string, number>;
}

export interface StagesJob {
  models: Models;
  /** Exactly one model, or a session's chain. */
  refs: readonly string[];
  /** The key that the session is set to use. */
  authProfile?: string;
  blocks: readonly Block[];
  instructions: string;
  maxTokens: number;
  count: CountTexts;
  /** Further tries after an answer that cannot be used. */
  retries: number;
  /** Further tries after a final answer that lacks a heading. The last is accepted as it is. */
  auditRetries: number;
  memory: StagesMemory;
  signal: AbortSignal;
  onProgress(progress?: { done: number; total: number }): void;
}

export interface StagesResult {
  narrative: string;
  /** Every answer, the parts' too. */
  answers: string[];
  model: string;
  cost: number;
}

/** The request was larger than the model or its rate allows; `share` of it would do. */
export class TooLarge extends Error {
  readonly share: number;

  constructor(cause: Error, share: number) {
    super(cause.message, { cause });
    this.share = Math.min(0.8, share);
  }
}

interface Sizes {
  maxOutput: number;
  room: number;
}

export async function writePart(job: StagesJob, prompt: string, sizes: Sizes, result: StagesResult): Promise<string> {
  const key = createHash("sha256").update(`${job.refs}\n${prompt}`).digest("base64");
  const part = job.memory.parts.get(key) ?? (await ask(job, prompt, sizes, result));
  job.memory.parts.set(key, part);
  result.answers.push(part);
  return part;
}

export async function writeFinal(job: StagesJob, prompt: string, sizes: Sizes, result: StagesResult): Promise<string> {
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

async function ask(job: StagesJob, prompt: string, { maxOutput, room }: Sizes, result: StagesResult): Promise<string> {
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
