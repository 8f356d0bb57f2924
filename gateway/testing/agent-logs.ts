/** Transcripts as Claude Code and Codex write them, built line by line. */
type Fields = Record<string, unknown>;

class Log {
  readonly records: Fields[] = [];
  #taken = 0;

  get text(): string {
    return this.records.map((record) => `${JSON.stringify(record)}\n`).join("");
  }

  /** The lines added since the last call, which are then forgotten, so that a log can outgrow memory. */
  takeText(): string {
    const { text } = this;
    this.#taken += this.records.splice(0).length;
    return text;
  }

  protected get lineCount(): number {
    return this.#taken + this.records.length;
  }

  protected get timestamp(): string {
    return new Date(Date.UTC(2027, 0, 1, 9, 0, this.lineCount)).toISOString();
  }
}

export class ClaudeCodeLog extends Log {
  readonly sessionId: string;
  readonly cwd: string;
  /** What the next line hangs from. Set it to rewind. */
  leaf: string | null = null;

  constructor(sessionId = "11111111-1111-4111-8111-111111111111", cwd = "/work/shop") {
    super();
    this.sessionId = sessionId;
    this.cwd = cwd;
  }

  /** Adds a line of the tree, and returns its id. */
  add(type: string, fields: Fields): string {
    const { sessionId, cwd, timestamp } = this;
    const uuid = `line-${this.lineCount}`;
    this.records.push({ parentUuid: this.leaf, type, uuid, timestamp, sessionId, cwd, ...fields });
    this.leaf = uuid;
    return uuid;
  }

  user(content: unknown, fields: Fields = {}): string {
    return this.add("user", { message: { role: "user", content }, ...fields });
  }

  /** A line for each block. Only the last has the true output. */
  reply(blocks: (string | Fields)[], prompt = 1000): string[] {
    const id = `msg-${this.sessionId}-${this.lineCount}`;
    return blocks.map((block, at) => {
      const usage = {
        input_tokens: 10,
        cache_read_input_tokens: prompt - 10,
        output_tokens: at < blocks.length - 1 ? 3 : 50,
      };
      const content = [typeof block === "string" ? { type: "text", text: block } : block];
      return this.add("assistant", { message: { id, role: "assistant", model: "claude-sonnet-4-6", content, usage } });
    });
  }

  result(callId: string, content: string, fields: Fields = {}): string {
    return this.user([{ type: "tool_result", tool_use_id: callId, content }], fields);
  }

  /** Keeps these lines after the summary, or with `head`, before it. */
  compact(summary: string, uuids: string[] = [], head = false): string {
    const anchorUuid = `line-${this.lineCount + (head ? 0 : 1)}`;
    const messagesSummarized = head ? 1 : undefined;
    this.add("system", {
      parentUuid: null,
      logicalParentUuid: head ? uuids.at(-1) : this.leaf,
      subtype: "compact_boundary",
      compactMetadata: {
        trigger: "auto",
        preTokens: 9000,
        messagesSummarized,
        preservedMessages: { anchorUuid, uuids },
      },
    });
    return this.user(summary, { isCompactSummary: true });
  }
}

export class CodexLog extends Log {
  readonly id: string;
  readonly #firstOrdinal: number;

  constructor(id = "01a2d692-0000-7000-8000-000000000001", meta: Fields = {}, firstOrdinal = 0) {
    super();
    this.id = id;
    this.#firstOrdinal = firstOrdinal;
    this.add("session_meta", { id, timestamp: this.timestamp, cwd: "/work/shop", ...meta });
  }

  static message(role: string, text: string): Fields {
    return { type: "message", role, content: [{ type: role === "assistant" ? "output_text" : "input_text", text }] };
  }

  /** What a fork or a revert from here would name as its `history_base`. */
  get base(): { thread_id: string; end_ordinal_exclusive: number; end_byte_offset: number } {
    const end = this.#firstOrdinal + this.lineCount;
    return { thread_id: this.id, end_ordinal_exclusive: end, end_byte_offset: Buffer.byteLength(this.text) };
  }

  add(type: string, payload: Fields): void {
    this.records.push({ timestamp: this.timestamp, ordinal: this.#firstOrdinal + this.lineCount, type, payload });
  }

  user(text: string): void {
    this.add("event_msg", { type: "task_started", model_context_window: 258_400 });
    this.add("turn_context", { model: "gpt-5.5" });
    this.add("response_item", CodexLog.message("user", text));
    this.add("event_msg", { type: "user_message", message: text });
  }

  reply(item: string | Fields, prompt = 1000): void {
    const usage = {
      input_tokens: prompt,
      cached_input_tokens: prompt - 10,
      output_tokens: 50,
      total_tokens: prompt + 50,
    };
    this.add("response_item", typeof item === "string" ? CodexLog.message("assistant", item) : item);
    this.add("token_usage_record", { response_id: `resp-${this.id}-${this.lineCount}`, model: "gpt-5.5", usage });
    this.add("event_msg", { type: "token_count", info: { last_token_usage: usage, model_context_window: 258_400 } });
  }

  /** With no summary, an encrypted one. */
  compact(summary: string | undefined, keptRequests: string[] = []): void {
    const last = summary ? CodexLog.message("user", summary) : { type: "compaction", encrypted_content: "b3BhcXVl" };
    const history = [...keptRequests.map((text) => CodexLog.message("user", text)), last];
    this.add("compacted", { message: summary ?? "", replacement_history: history });
  }
}
