import { z } from "zod";
import { identifier, method, returns, transcriptParams } from "./method.ts";

export type TokenSource = "reported" | "estimated";

/** "system" is the system prompt and tools: what a provider reports beyond the messages. */
export const CONTEXT_CATEGORIES = ["system", "summary", "user", "assistant", "thinking", "tools", "other"] as const;
export type ContextCategory = (typeof CONTEXT_CATEGORIES)[number];

/** What Tidemark's settings come to on a window, in tokens. */
export interface Budget {
  window: number;
  reserve: number;
  /** The tail that an automatic compaction keeps. */
  keepRecent: number;
  /** The tail that Compact keeps. */
  manualKeepRecent: number;
  /** The most that a model's narrative may take. */
  summary: number;
  ledger: number;
  /** Automatic compaction starts above this. */
  compactAt: number;
  /** The memory flush runs from here. */
  flushAt: number;
  /** The configured values were scaled down to fit a small window. */
  scaled: boolean;
}

type Optional = "summary" | "ledger" | "compactAt" | "flushAt";

/** The limits of the program that runs the session. Null: turned off, or that program has none. */
export interface Limits extends Omit<Budget, Optional>, Record<Optional, number | null> {
  /** The name of that program, where it is not Tidemark. */
  program?: string;
}

export interface ContextGauge {
  leafId: string | null;
  tokens: number;
  /** "reported" only if nothing follows the last call that a provider counted. */
  tokensSource: TokenSource;
  model?: string;
  /** Null when no catalogue, config or store knows it. */
  window: number | null;
  /** Where the window is a guess, or unknown: a sentence that says so. */
  windowNote?: string;
  /** Where the program seems to send less than its transcript shows: a sentence that says so. */
  messagesNote?: string;
  budget: Limits | null;
  /** Those that are sent. */
  messageCount: number;
  /** Estimates that add up to `tokens`. */
  categories: Record<ContextCategory, number>;
  largest: { entryId: string; category: ContextCategory; tokens: number; preview: string }[];
}

export interface ContextMessageView {
  entryId: string;
  /** For a file only: counted from 0 after the header. */
  entryIndex?: number;
  role: string;
  tokens: number;
  text: string;
  /** How much of the text was over `maxChars`. */
  omittedChars?: number;
  /** The request has only this much of it. */
  shortened?: boolean;
  /** Why the message is left out of the request. */
  omitted?: string;
}

export interface ContextListing {
  leafId: string | null;
  tokens: number;
  tokensSource: TokenSource;
  window: number | null;
  /** Where the window is a guess, or unknown: a sentence that says so. */
  windowNote?: string;
  /** Where the program seems to send less than its transcript shows: a sentence that says so. */
  messagesNote?: string;
  messages: ContextMessageView[];
  problems: string[];
}

/** One call with its result, or one note. */
export interface FillUse {
  entryId: string;
  tool: string;
  /** The lines that were read, the whole command, or the call's subject. */
  detail: string;
  tokens: number;
  /** A later read returned the same lines, or the file was written anew. */
  superseded?: boolean;
}

/** All that a context holds of one file, command or tool, or of one kind of note. Tokens are estimates. */
export interface FillItem {
  kind: "file" | "command" | "tool" | "note";
  name: string;
  count: number;
  tokens: number;
  reads: { count: number; tokens: number };
  superseded: { count: number; tokens: number };
  /** Oldest first. Of very many, the largest. */
  uses: FillUse[];
}

export interface PromptPart {
  kind: "section" | "file" | "skill" | "tool";
  name: string;
  tokens: number;
}

/** Each list has the largest first. */
export interface ContextFill {
  /** Tool use by tool. */
  tools: FillItem[];
  /** The same by file or command. */
  subjects: FillItem[];
  /** What the program put among the messages. */
  notes: FillItem[];
  /** The parts of the system prompt that the program recorded, and what the provider counted beyond them. */
  prompt: PromptPart[];
  promptRest: number;
}

const atEntry = { at: identifier.optional(), only: identifier.optional(), maxChars: z.int().min(1).optional() };

export const contextMethods = {
  /** What fills the context at the leaf, or as it stood `at` any entry. */
  "context.gauge": method(() => transcriptParams.extend({ at: identifier.optional() }), returns<ContextGauge>()),
  /** The messages themselves, or `only` that of one entry, each cut to `maxChars` if given. */
  "context.messages": method(() => transcriptParams.extend(atEntry), returns<ContextListing>()),
  /** The same for a transcript file on the gateway's host, which need not be in the home. */
  "context.file": method(
    () => z.strictObject({ file: z.string().min(1).max(4096), ...atEntry }),
    returns<ContextListing>(),
  ),
  /** The gauge's tool use, notes and system prompt, itemised. */
  "context.fill": method(() => transcriptParams.extend({ at: identifier.optional() }), returns<ContextFill>()),
  /** The same for a transcript file. */
  "context.fillOfFile": method(
    () => z.strictObject({ file: z.string().min(1).max(4096), at: identifier.optional() }),
    returns<ContextFill>(),
  ),
  /** What the current settings come to on a window of this size. */
  "context.budget": method(() => z.strictObject({ window: z.int().min(256) }), returns<Limits | null>()),
};
