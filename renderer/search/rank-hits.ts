import type { SearchHit } from "../../gateway/contract/search.ts";
import { fold, literalPattern } from "../../gateway/shared/text-match.ts";

export const HITS_PER_PAGE = 30;

export function holdsPhrase({ snippet }: SearchHit, text: string): boolean {
  return literalPattern(text)?.test(fold(snippet)) ?? false;
}

/** The words as typed come first, then the user's own messages. Each page is ranked alone, so that more goes below. */
export function rankHits(hits: SearchHit[], text: string): SearchHit[] {
  return hits
    .map((hit, at) => ({
      hit,
      page: Math.floor(at / HITS_PER_PAGE),
      merit: 2 * Number(holdsPhrase(hit, text)) + Number(hit.role === "user"),
    }))
    .sort((a, b) => a.page - b.page || b.merit - a.merit)
    .map(({ hit }) => hit);
}
