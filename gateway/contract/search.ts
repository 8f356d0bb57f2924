import { z } from "zod";
import { EXPORT_FORMATS, MAX_QUERY_CHARS } from "./constants.ts";
import { identifier, method, returns, sessionParams, transcriptParams } from "./method.ts";

export interface SearchHit {
  key: string;
  entryId: string;
  /** One masked line around the first match. */
  snippet: string;
  /** Where the snippet matches, as start and end offsets in order. */
  marks: [number, number][];
  /** Set for an earlier transcript of the session. */
  transcriptId?: string;
  title: string;
  archived: boolean;
  role: string;
  toolName?: string;
  time?: number;
}

export interface SearchResult {
  /** Messages, then summaries, each newest first. */
  hits: SearchHit[];
  /** There are hits beyond the limit. */
  more: boolean;
  /** False while the index is catching up; `search.changed` follows when it has. */
  complete: boolean;
  /** What could not be searched. */
  problems: string[];
}

export interface FindResult {
  /** The entries that hold the text, newest first. */
  matches: Pick<SearchHit, "entryId" | "transcriptId">[];
  more: boolean;
}

export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const text = z.string().max(MAX_QUERY_CHARS);
const exportParams = z.strictObject({ exportId: identifier });

export const searchMethods = {
  /** Entries of any session that hold every word. The first call starts the index, even with no text. */
  "search.query": method(
    () =>
      z.strictObject({
        text,
        limit: z.int().min(1).max(1000).default(50),
        /** False answers at once from what is indexed, for a caller that asks at each keystroke. */
        wait: z.boolean().default(true),
        /** By default, all sources that are switched on. */
        source: identifier.optional(),
      }),
    returns<SearchResult>(),
  ),
  /** The text as typed, anywhere in one session. It needs no index. A call cancels the last with the same `seeker`. */
  "search.find": method(() => sessionParams.extend({ text, seeker: identifier.optional() }), returns<FindResult>()),
  /**
   * The whole session; or one of its transcripts; or, with `leafId`, the branch that ends at that entry.
   * `secretCount` is how many different keys and passwords will be masked.
   */
  "export.start": method(
    () => transcriptParams.extend({ format: z.enum(EXPORT_FORMATS), leafId: identifier.optional() }),
    returns<{ exportId: string; fileName: string; secretCount: number }>(),
  ),
  /** The next megabyte or so. */
  "export.read": method(() => exportParams, returns<{ text: string; done: boolean }>()),
  "export.cancel": method(() => exportParams, returns<void>()),
};

export type SearchEvent = { type: "search.changed" };
