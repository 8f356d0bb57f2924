import type { AssistantMessage, Message, Tool } from "@earendil-works/pi-ai";
import type { ModelView } from "../contract/models.ts";

/** A model's name everywhere in the gateway: "provider/id". The id may hold slashes of its own. */
export type ModelRef = string;

export type ThinkingLevel = "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

export interface ModelInfo extends ModelView {
  /** The wire protocol, such as "anthropic-messages". */
  api: string;
  /** Served from this machine or its network, where requests are usually handled one at a time. */
  local: boolean;
}

export interface ModelRequest {
  systemPrompt?: string;
  messages: Message[];
  tools?: Tool[];
  /** The size of all of the above. With it, the output allowance is lowered to fit and silent truncation is noticed. */
  promptTokens?: number;
  /** The most that the answer may take. Default: as much as the model allows. */
  maxOutput?: number;
  thinking?: ThinkingLevel;
  /** Lets the provider cache the prompt between the calls of one conversation. Leave unset for one-off requests. */
  sessionId?: string;
  /** A stored key named "provider:profile" to use in place of the provider's usual one. */
  authProfile?: string;
}

export type ModelProgress =
  /** An attempt begins. Whatever an earlier attempt streamed is void. */
  | { type: "start"; model: ModelInfo }
  | { type: "text" | "thinking" | "toolCall"; delta: string }
  | { type: "retry"; error: ModelFailure; attempt: number; delayMs: number }
  | { type: "fallback"; error: ModelFailure; from: ModelRef; to: ModelRef };

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (progress: ModelProgress) => void;
  /** How often each model is tried again after a passing failure. Default 3. */
  retries?: number;
}

export interface Completion {
  /** `stopReason` is "stop", "toolUse" or "length". All-zero usage means that the provider reported none. */
  message: AssistantMessage;
  model: ModelInfo;
  /** Set when the server counted far fewer tokens than were sent, and so must have dropped part of the prompt. */
  truncation?: { sent: number; counted: number };
  /** The provider rejected replayed thinking, and this answer came from a retry without it. */
  droppedThinking?: boolean;
  /** The model takes no tools, and this answer came from a retry without them. */
  droppedTools?: boolean;
}

export type FailureKind =
  /** The prompt does not fit the window. */
  | "overflow"
  /** The requested output allowance is above the model's cap. */
  | "output-limit"
  /** Waiting helps. */
  | "rate-limit"
  /** This one request exceeds a per-minute allowance, so only a smaller request helps. */
  | "request-over-rate"
  /** Credit, or an allowance that lasts hours or more, is used up. */
  | "quota"
  | "auth"
  | "not-found"
  /** The server is overloaded, broken, silent or unreachable. */
  | "unavailable"
  /** The server's certificate is not trusted, or it does not speak TLS. */
  | "certificate"
  /** A proxy refused to pass the request on. */
  | "proxy"
  /** A firewall, a sign-in page or a web site answered. */
  | "web-page"
  /** A local server cannot load the model. */
  | "memory"
  /** Replayed thinking was rejected. */
  | "signature"
  /** An image or other attachment was rejected. */
  | "media"
  /** The model, or its server as it is set up, takes no tools. */
  | "no-tools"
  | "refusal"
  | "invalid-request"
  /** No such model or key is set up, or the user has yet to allow its address. Nothing was sent. */
  | "setup";

export interface ModelFailure {
  kind: FailureKind;
  /** The provider's own words, out of their JSON wrapping. */
  message: string;
  status?: number;
  /** The request's size as the provider counted it, including the output allowance where the message adds it. */
  tokens?: number;
  /** The part of `tokens` that is the output allowance. */
  outputTokens?: number;
  /** The window for "overflow", the output cap for "output-limit", the allowance for "request-over-rate",
   * and for "quota" the longest answer that the credit pays for. */
  limit?: number;
  /** The request was too many bytes, whatever its token count. */
  tooManyBytes?: boolean;
  retryAfterMs?: number;
  /** We gave up after hearing nothing for this long. */
  silentSeconds?: number;
}

/** The row fields that choose a session's model. */
export interface ModelChoice {
  providerOverride?: string;
  modelOverride?: string;
}

export interface Models {
  /** What is known of a model, without the network. Undefined when neither config nor the catalogue knows its provider. */
  describe(ref: ModelRef): Promise<ModelInfo | undefined>;
  /** Like `describe`, but first asks a local server for its real window. Call it before sizing a request. Throws `ModelError`. */
  prepare(ref: ModelRef, signal?: AbortSignal, authProfile?: string): Promise<ModelInfo>;
  /** Throws `needs-trust` if calling this model would. It sends nothing, and leaves other faults for the call. */
  requireTrust(ref: ModelRef, authProfile?: string): Promise<void>;
  /** The names of the user's stored keys. */
  storedKeys(): string[];
  /** The models that the user or config chose, in the order to try them. Empty when there is none. */
  chainFor(agentId: string, row?: ModelChoice): ModelRef[];
  /**
   * Streams one answer, retrying with back-off and falling back along `refs`. A list of one is exact.
   * Rejects with `signal.reason` as soon as it is aborted, and otherwise with a `ModelError`.
   */
  complete(refs: readonly ModelRef[], request: ModelRequest, options?: CallOptions): Promise<Completion>;
}
