import { z } from "zod";
import type { CompactionTrigger } from "./compaction.ts";
import type { TokenSource } from "./context.ts";
import { identifier, method, returns, transcriptParams } from "./method.ts";

/** Text is untrusted, has recognisable secrets masked, and is cut where `omittedChars` says so. */
export type BlockView =
  | { type: "text" | "thinking"; text: string; omittedChars?: number }
  | { type: "toolCall"; id: string; name: string; headline: string; text: string; omittedChars?: number }
  /** Fetch it with `transcript.image`. */
  | { type: "image"; index: number; mimeType: string; bytes: number }
  | { type: "unknown"; text: string; omittedChars?: number };

export type EntryBody =
  | {
      kind: "user";
      blocks: BlockView[];
      origin: "owner" | "other" | "command" | "system";
      sender?: string;
      /** Where a program added text to the person's: their own words, and what they attached. */
      typed?: BlockView[];
    }
  | {
      kind: "assistant";
      blocks: BlockView[];
      model?: string;
      stopReason?: string;
      error?: string;
      /** The reply was the token that means "deliver nothing". */
      silent: boolean;
      /** The gateway wrote it, not a model. */
      injected: boolean;
      usage?: { prompt: number; output: number; cost?: number };
    }
  | { kind: "toolResult"; blocks: BlockView[]; toolCallId: string; toolName: string; isError: boolean }
  | { kind: "bash"; blocks: BlockView[]; command: string; exitCode?: number }
  | { kind: "note"; blocks: BlockView[]; customType: string; hidden: boolean }
  | {
      kind: "compaction";
      blocks: BlockView[];
      trigger?: CompactionTrigger;
      tokensBefore?: number;
      tokensAfter?: number;
      /** Only the provider can read its summary. */
      encrypted?: boolean;
    }
  | { kind: "branchSummary"; blocks: BlockView[] }
  | { kind: "reset"; reason?: string }
  /** Bookkeeping in one line: a model change, a label, a pin, a memory flush. */
  | { kind: "event"; text: string }
  | { kind: "unknown"; blocks: BlockView[] };

export type EntryKind = EntryBody["kind"];

/** Where an entry stands to the session's next request, whichever transcript or branch it is shown in. */
export interface EntryState {
  /** Whether the model gets it, gets only a summary of it, or gets nothing of it. */
  state: "context" | "summarised" | "outside";
  /** Why it is outside, although the messages around it are sent. */
  omitted?: string;
  firstKept?: boolean;
}

export type EntryView = EntryBody &
  EntryState & {
    id: string;
    /** The stored `type`. */
    type: string;
    time?: number;
    pinned?: boolean;
    /** Its parent is missing, so the entries shown before it are those that precede it in the file. */
    gapBefore?: boolean;
  };

export interface TranscriptPage {
  transcriptId: string;
  /** The end of the branch shown: the active leaf, unless another branch was asked for. */
  leafId: string | null;
  /** False when this is a branch that the session has left. */
  active: boolean;
  /** Oldest first. */
  entries: EntryView[];
  hasEarlier: boolean;
  hasLater: boolean;
  /** What is wrong in the part of the file read so far. */
  problems: string[];
}

export interface TranscriptInfo {
  /** On the gateway's host. */
  location: string;
  bytes: number;
  version: number;
  entryCount: number;
  problems: string[];
}

/**
 * A row of the tree, oldest first. At a fork the side branches come first, one deeper, and the main line
 * then goes on at its own depth; so a line passes the row at every smaller depth.
 */
export interface TreeRow {
  id: string;
  /** Over 1: a folded straight run that starts at `id`. Pass `id` in `expanded` to open it. */
  count: number;
  depth: number;
  /** The first row of a branch, joined to the line one depth up. */
  opens: boolean;
  /** The last row of its line. */
  closes: boolean;
  active: boolean;
  isLeaf: boolean;
  kind: EntryKind;
  preview: string;
  time?: number;
}

export interface UsagePoint {
  entryId: string;
  /** From 0 to 1 along the active branch. */
  position: number;
  time?: number;
  tokens: number;
  source: TokenSource;
  compaction?: boolean;
}

const entryParams = transcriptParams.extend({ entryId: identifier });

export const transcriptMethods = {
  /**
   * With no anchor, the end of the branch, from a tail read. `around` an entry off the active branch shows that
   * entry's branch; pass the page's `leafId` to keep paging along it.
   */
  "transcript.page": method(
    () =>
      transcriptParams.extend({
        leafId: identifier.optional(),
        before: identifier.optional(),
        after: identifier.optional(),
        around: identifier.optional(),
        /** Gives the entries' states as they stood at this entry. */
        at: identifier.optional(),
        limit: z.int().min(1).max(500).default(60),
      }),
    returns<TranscriptPage>(),
  ),
  /** Estimated tokens by entry id. Apart from the page, which never waits for the tokenizer. */
  "transcript.tokens": method(
    () => transcriptParams.extend({ entryIds: z.array(identifier).max(1000) }),
    returns<Record<string, number>>(),
  ),
  /** One entry with far more of its text than a page gives, and its stored JSON. */
  "transcript.entry": method(
    () => entryParams,
    returns<{ entry: EntryView; parentId: string | null; bytes: number; json: string; omittedChars: number }>(),
  ),
  "transcript.image": method(() => entryParams.extend({ index: z.int().min(0) }), returns<{ dataUrl: string }>()),
  /** Reads the whole file, as do `tree` and `usage`. */
  "transcript.info": method(() => transcriptParams, returns<TranscriptInfo>()),
  "transcript.tree": method(
    () =>
      transcriptParams.extend({
        expanded: z.array(identifier).max(1000).default([]),
        /** Also unfolds this entry, and answers with its row. */
        reveal: identifier.optional(),
        offset: z.int().min(0).default(0),
        limit: z.int().min(0).max(1000).default(200),
      }),
    returns<{ rows: TreeRow[]; total: number; leafRow?: number; revealedRow?: number }>(),
  ),
  /** Context size along the active branch, thinned to a few hundred points. */
  "transcript.usage": method(() => transcriptParams, returns<UsagePoint[]>()),
  /** A pinned message is carried verbatim through every later compaction. */
  "transcript.pin": method(() => entryParams.extend({ pinned: z.boolean() }), returns<void>()),
};

export type TranscriptEvent = { type: "transcript.changed"; key: string };
