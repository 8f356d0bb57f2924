import { crc32 } from "node:zlib";
import { advance, findMatches, fold, type Mark } from "../../shared/text-match.ts";
import { headOf } from "../../text.ts";
import { createMatcher, type Query } from "./query.ts";
import { entriesOfLine, extractSearchableText, type SearchableText, type StoredLine } from "./searchable-text.ts";

/** A matching entry. */
export interface Excerpt extends Omit<SearchableText, "text"> {
  /** The same for an entry's copies in successor transcripts. */
  identity: string;
  /** Where the snippet starts in the passage. */
  offset: number;
  snippet: string;
  marks: Mark[];
}

const WORD_START_TRIES = 50;

/** The entries of these lines that match. A `width` of 0 leaves out the snippet. */
export function findExcerpts(lines: StoredLine[], query: Query, width: number): Excerpt[] {
  const { patterns, mayMatch, matches } = createMatcher(query);
  const entries = patterns[0] ? lines.filter(({ text }) => mayMatch(text)).flatMap(entriesOfLine) : [];
  return entries.flatMap((entry) => {
    const passage = extractSearchableText(entry);
    if (!passage) return [];
    const { text, ...about } = passage;
    const folded = fold(text);
    if (!matches(folded)) return [];
    const identity = `${about.entryId} ${crc32(text)}`;
    if (width === 0) return { ...about, identity, offset: 0, snippet: "", marks: [] };
    const { offset, snippet } = cutAround(text, advance(text, 0, bestMatch(folded, patterns[0] as RegExp)), width);
    return { ...about, identity, offset, snippet, marks: marksIn(snippet, patterns) };
  });
}

/** Prefers a match that begins a word. */
function bestMatch(folded: string, pattern: RegExp): number {
  let tries = 0;
  for (const { index } of folded.matchAll(pattern)) {
    if (!/[a-z\d]/.test(folded[index - 1] ?? "")) return index;
    if (++tries === WORD_START_TRIES) break;
  }
  return folded.search(pattern);
}

function cutAround(text: string, at: number, width: number): { offset: number; snippet: string } {
  const reach = headOf(text, Math.max(0, at - Math.floor(width / 5))).length;
  const offset = reach === 0 ? 0 : reach + text.slice(reach, at).search(/\s/) + 1;
  const shown = headOf(text.slice(offset), width);
  const line = shown.replace(/\s+/g, " ").trim();
  return { offset, snippet: `${offset > 0 ? "…" : ""}${line}${offset + shown.length < text.length ? "…" : ""}` };
}

function marksIn(snippet: string, patterns: RegExp[]): Mark[] {
  const merged: Mark[] = [];
  for (const mark of patterns.flatMap((pattern) => [...findMatches(snippet, pattern)]).sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && mark[0] <= last[1]) last[1] = Math.max(last[1], mark[1]);
    else merged.push(mark);
  }
  return merged;
}
