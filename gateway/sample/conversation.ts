import { randomBytes } from "node:crypto";

export interface SampleModel {
  provider: string;
  model: string;
  api: string;
  window: number;
}

export interface SampleEntry {
  type: string;
  id: string;
  parentId: string | null;
  /** Milliseconds since the conversation began. */
  at: number;
  message?: object;
}

export interface Remarks {
  thinking?: string;
  text?: string;
}

export type CountTokens = (text: string) => number;

/** What a provider counts beyond the text: the system prompt and tools, each message's wrapping, a small image. */
const SYSTEM_TOKENS = 2900;
const MESSAGE_TOKENS = 4;
const IMAGE_TOKENS = 260;

/** Writes a transcript as an agent would have, with usage counted from the text that is really in context. */
export class SampleConversation {
  readonly entries: SampleEntry[] = [];
  model: SampleModel;
  compactionCount = 0;
  elapsed = 0;
  lastCall = { inputTokens: 0, outputTokens: 0 };
  readonly #count: CountTokens;
  /** The size of the context before and after each entry. */
  readonly #sizes = new Map<string, { before: number; after: number }>();
  #leafId: string | null = null;
  #cached = 0;

  constructor(model: SampleModel, count: CountTokens) {
    this.model = model;
    this.#count = count;
  }

  get tokens(): number {
    return this.#sizes.get(this.#leafId ?? "")?.after ?? SYSTEM_TOKENS;
  }

  pause(minutes: number): void {
    this.elapsed += minutes * 60_000;
    this.#cached = 0;
  }

  switchModel(model: SampleModel): void {
    this.model = model;
    this.#cached = 0;
  }

  user(text: string, { sender, png }: { sender?: string; png?: Buffer } = {}): string {
    this.elapsed += 20_000 + 400 * text.length;
    const image = png && { type: "image", mimeType: "image/png", data: png.toString("base64") };
    const message = {
      role: "user",
      content: image ? [{ type: "text", text }, image] : text,
      __openclaw: sender && { senderName: sender },
    };
    return this.#add("message", { message }, this.#size(text) + (image ? IMAGE_TOKENS : 0));
  }

  reply(text: string, thinking?: string): string {
    return this.#assistant({ text, thinking });
  }

  /** A call that the provider refused. */
  fail(errorMessage: string): void {
    const { provider, model, api } = this.model;
    const message = { role: "assistant", content: [], api, provider, model, stopReason: "error", errorMessage };
    this.#add("message", { message }, 0);
  }

  /** A tool call and its result. Returns the id of the call. */
  tool(name: string, input: object, result: string, remarks: Remarks & { isError?: boolean } = {}): string {
    const toolCallId = `call_${randomBytes(8).toString("hex")}`;
    const callId = this.#assistant(remarks, { type: "toolCall", id: toolCallId, name, arguments: input });
    this.elapsed += 1500;
    const content = [{ type: "text", text: result }];
    const message = { role: "toolResult", toolCallId, toolName: name, content, isError: remarks.isError ?? false };
    this.#add("message", { message }, this.#size(result));
    return callId;
  }

  edit(path: string, oldText: string, newText: string, remarks?: Remarks): void {
    const marked = (text: string, mark: string): string => text.replace(/^/gm, mark);
    const diff = `--- a/${path}\n+++ b/${path}\n${marked(oldText, "-")}\n${marked(newText, "+")}`;
    this.tool("edit", { path, oldText, newText }, diff, remarks);
  }

  /** As OpenClaw compacts: a model's summary, and nothing verbatim. */
  compact(summary: string, firstKeptEntryId: string): void {
    const tokensBefore = this.tokens;
    const summarised = (this.#sizes.get(firstKeptEntryId)?.before ?? tokensBefore) - SYSTEM_TOKENS;
    this.pause(0.5);
    this.#add("compaction", { summary, firstKeptEntryId, tokensBefore }, this.#size(summary) - summarised);
    this.compactionCount++;
  }

  /** Goes back to an earlier entry. What came after it stays in the file as a side branch. */
  branchFrom(entryId: string, summary?: string): void {
    const fromId = this.#leafId;
    this.#leafId = entryId;
    this.pause(2);
    if (summary) this.#add("branch_summary", { fromId, summary }, this.#size(summary));
  }

  #assistant(
    { thinking, text }: Remarks,
    call?: { type: "toolCall"; id: string; name: string; arguments: object },
  ): string {
    const content = [thinking && { type: "thinking", thinking }, text && { type: "text", text }, call].filter(Boolean);
    const output = this.#size([thinking, text, call?.name, JSON.stringify(call?.arguments)].join("\n"));
    const { provider, model, api } = this.model;
    const cacheRead = this.#cached;
    // Anthropic bills what it stores for the next call apart from other input.
    const cacheWrite = provider === "anthropic" ? this.tokens - cacheRead - MESSAGE_TOKENS : 0;
    const usage = {
      input: this.tokens - cacheRead - cacheWrite,
      output,
      cacheRead,
      cacheWrite,
      totalTokens: this.tokens + output,
    };
    const message = { role: "assistant", content, api, provider, model, usage, stopReason: call ? "toolUse" : "stop" };
    this.lastCall = { inputTokens: usage.input, outputTokens: output };
    this.#cached = this.tokens;
    this.elapsed += 2000 + 20 * output;
    return this.#add("message", { message }, output);
  }

  #size(text: string): number {
    return this.#count(text) + MESSAGE_TOKENS;
  }

  #add(type: string, fields: object, growth: number): string {
    const id = randomBytes(4).toString("hex");
    this.entries.push({ type, id, parentId: this.#leafId, at: this.elapsed, ...fields });
    this.#sizes.set(id, { before: this.tokens, after: this.tokens + growth });
    this.#leafId = id;
    return id;
  }
}
