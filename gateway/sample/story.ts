import type { SampleConversation, SampleModel } from "./conversation.ts";

/** One session of the sample home. */
export interface Story {
  key: string;
  model: SampleModel;
  /** How long ago its last message was. */
  minutesAgo: number;
  /** Further fields of its row in the store. */
  row?: Record<string, unknown>;
  state?: "pinned" | "archived";
  /** The conversation that a reset ended. */
  tellEarlier?(chat: SampleConversation): void;
  tell(chat: SampleConversation): void;
}

export const LARGE_MODEL: SampleModel = {
  provider: "anthropic",
  model: "claude-opus-4-5",
  api: "anthropic-messages",
  window: 200_000,
};
export const MEDIUM_MODEL: SampleModel = {
  provider: "openai",
  model: "gpt-4o",
  api: "openai-responses",
  window: 128_000,
};
export const LOCAL_MODEL: SampleModel = {
  provider: "ollama",
  model: "qwen3:14b",
  api: "openai-completions",
  window: 32_768,
};
