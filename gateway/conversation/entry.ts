import { type Block, type FileChange, type Message, proseOf, type Usage } from "./message.ts";

/** The `customType` of text that a hook added to the context. What is ours among it must never be collected again. */
export const HOOK_CONTEXT = "hook-context";

interface Base {
  id: string;
  time?: number;
  /** What the entry gives the model, if anything. */
  message?: Message;
}

/** A call to a model that left no reply, such as the one that wrote a summary. */
interface Call {
  usage?: Usage;
  model?: string;
}

export interface Compaction extends Base, Call {
  type: "compaction";
  message: Message;
  trigger?: string;
  tokensBefore?: number;
  tokensAfter?: number;
  /** Only the provider can read the summary, so nothing can be said of what it holds. */
  encrypted?: boolean;
  /** What we store with a compaction of our own. */
  ours?: Record<string, unknown>;
}

/** Data that a program or we keep in the transcript. */
export interface CustomEntry extends Base {
  type: "custom";
  customType: string;
  data: Record<string, unknown>;
}

/** One step of a conversation, in one shape whichever program stored it. */
export type Entry =
  | (Base & Call & { type: "message"; message: Message })
  | Compaction
  | (Base & { type: "reset"; reason?: string })
  /** From here on the model gets these blocks in place of an earlier message's, or with null, not that message. */
  | (Base & { type: "edit"; targetId: string; blocks: Block[] | null })
  | CustomEntry
  /** Bookkeeping that can be told in a line, such as a change of model. `error`: why the turn that it ends failed. */
  | (Base & Call & { type: "event"; name: string; text: string; error?: string })
  | (Base & { type: "unknown"; name: string; value: unknown });

/** What a program stops sending of the messages before some entry. They stay whole in its transcript. */
export type Clearing =
  /** By call id, the text that is sent in a result's place. */
  | { kind: "results"; standIns: ReadonlyMap<string, string> }
  /** Each image that the user sent is only named. */
  | { kind: "images" }
  /** That entry's images were refused, and are left out. */
  | { kind: "refusedImages"; id: string }
  | { kind: "entries"; ids: ReadonlySet<string>; standIn?: string }
  /** From that entry on, or without one, all of it. */
  | { kind: "thinking"; fromId?: string }
  /** Of the calls that share an id, and of their results, all but the first in the context. */
  | { kind: "repeatedCalls" }
  /** The thinking of every other model, until the next change of model. */
  | { kind: "model"; model: string };

/** What other lines of a transcript say about an entry. */
export interface Facts {
  /** Null: a later part of the same reply has it. */
  usage?: Usage | null;
  model?: string;
  toolName?: string;
  changes?: FileChange[];
  /** A reply that its program no longer sends. */
  excluded?: boolean;
  clears?: Clearing[];
  trigger?: string;
  tokensBefore?: number;
  tokensAfter?: number;
}

export function entryOfMessage(message: Message): Entry {
  return { type: "message", id: message.entryId, time: message.time, message };
}

export function withFacts(entry: Entry, facts: Facts | undefined): Entry {
  if (!facts) return entry;
  const { usage, model, toolName, changes, excluded, clears: _clears, ...ofCompaction } = facts;
  if (entry.type === "compaction") return { ...entry, ...ofCompaction, usage: usage ?? entry.usage, model };
  if (entry.type === "event") return { ...entry, model: entry.model ?? model };
  if (entry.type !== "message") return entry;
  const { message } = entry;
  if (message.role === "assistant") {
    const counted = usage === null ? undefined : (usage ?? message.usage);
    return {
      ...entry,
      message: {
        ...message,
        ...(excluded && { excluded }),
        usage: counted,
        model: model ?? message.model,
        changes: changes ?? message.changes,
      },
    };
  }
  if (message.role !== "toolResult") return entry;
  return {
    ...entry,
    message: { ...message, toolName: toolName ?? message.toolName, changes: changes ?? message.changes },
  };
}

/** If the entry says that a turn failed: why, in its program's words, which may be none. */
export function findFailure(entry: Entry): string | undefined {
  if (entry.type === "event") return entry.error;
  const { message } = entry;
  return message?.role === "assistant" && message.outcome === "error" ? (message.error ?? proseOf(message)) : undefined;
}

/** The call to a model that an entry accounts for. Copies of a call, as in a fork, share `usage.callId`. */
export function findModelCall(entry: Entry): { usage: Usage; model?: string } | undefined {
  const { usage, model } = (entry.message?.role === "assistant" ? entry.message : entry) as Call;
  return usage && { usage, model };
}
