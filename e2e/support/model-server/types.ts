export type WireFormat = "openai" | "anthropic" | "responses";

export interface SentMessage {
  /** "system" is for instructions that stand among the messages. */
  role: "user" | "assistant" | "tool" | "system";
  text: string;
  images: number;
  thinking: { text: string; signature: string }[];
  toolCalls: { id: string; name: string; arguments: unknown }[];
  /** For the role "tool": the call that this message answers. */
  toolCallId?: string;
}

/** One request, in the same shape for every wire format. */
export interface SentRequest {
  format: WireFormat;
  model: string;
  system: string;
  messages: SentMessage[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The system prompt and every message's text and tool arguments, for `toContain`. */
  text: string;
  /** The text of the last message. */
  last: string;
  promptTokens: number;
  maxOutput: number | undefined;
  apiKey: string | undefined;
  // biome-ignore lint/suspicious/noExplicitAny: tests look into the raw JSON freely.
  body: any;
  /** Why the server refused the request, if it did. */
  rejected?: string;
  /** The client hung up before the reply ended. */
  aborted: boolean;
}

export interface Reply {
  /** An array is streamed piece by piece exactly; a string is streamed word by word, or 50 at a time if it is long. */
  text?: string | string[];
  thinking?: string;
  /** In the Responses API, a string of `arguments` calls a free-form tool, and a `name` may be "namespace.tool". */
  tools?: { name: string; arguments?: unknown; id?: string }[];
  /** A summary that the Responses API hands over encrypted. */
  compaction?: string;
  stop?: "length" | "refusal";
  /** With `inStream`, the error follows any text inside an HTTP 200 stream. */
  error?: { status?: number; message: string; code?: string; headers?: Record<string, string>; inStream?: boolean };
  /** `input` is the whole prompt, `cached` the part of it read from cache. `false` reports no usage. */
  usage?: { input?: number; output?: number; cached?: number } | false;
  /** Waits this long before the first byte. */
  delayMs?: number;
  /** Waits this long after each piece of text or thinking. */
  pieceDelayMs?: number;
  /** Streams the content, then waits for this promise before finishing. */
  hold?: Promise<unknown>;
  /** Streams the content and never finishes. */
  hang?: boolean;
  /** Streams the content, then drops the connection. */
  disconnect?: boolean;
}

/** A string stands for `{ text }`. */
export type Responder = (request: SentRequest) => Reply | string | Promise<Reply | string>;
export type Step = Reply | string | Responder;

export interface Usage {
  input: number;
  output: number;
  cached: number;
}

/** Writes one reply in a provider's streaming format. */
export interface StreamWriter {
  start(usage: Usage | undefined): void;
  thinking(piece: string): void;
  sign(signature: string): void;
  text(piece: string): void;
  toolCall(id: string, name: string, json: string): void;
  compaction?(summary: string): void;
  finish(stop: "stop" | "tools" | "length" | "refusal", usage: Usage | undefined): void;
  error(body: object): void;
}

export interface Wire {
  // biome-ignore lint/suspicious/noExplicitAny: a request body is whatever the client sent.
  parse(body: any): Pick<SentRequest, "system" | "messages" | "tools" | "maxOutput">;
  errorBody(message: string, code?: string): object;
  overflowMessage(prompt: number, output: number, window: number): string;
  writer(write: (chunk: string) => void, model: string): StreamWriter;
}
