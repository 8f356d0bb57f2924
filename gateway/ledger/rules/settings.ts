import { findCues } from "./cues.ts";
import { LITERAL } from "./features.ts";
import { extractTerms } from "./terms.ts";
import { splitWords } from "./words.ts";

const VALUE = new RegExp(`${LITERAL.source}|\\d+(?:[.,:]\\d+)*`, "g");
/** Fewer terms than this name no subject closely enough. */
const LEAST_TERMS = 2;

/**
 * A key for each thing that a rule sets. "Sign letters 'Jo'" and "From now on, sign letters 'J. Ames'" have the same key,
 * so the later one probably stands in for the earlier. Bans and additions pile up instead, so their keys hold the value.
 */
export function listSettings(text: string): string[] {
  const keys: string[] = [];
  let from = 0;
  for (const { index, 0: value } of text.matchAll(VALUE)) {
    const subject = describeSubject(text.slice(from, index));
    from = index + value.length;
    // A bare number says little without its unit.
    const unit = /^\d/.test(value) ? extractTerms(text.slice(from)).join(" ") : "";
    if (subject.isAdditive || subject.terms.length < LEAST_TERMS) return [describeWhole(text)];
    keys.push(`${subject.terms.sort().join(" ")} = ${unit}`);
  }
  return keys.length > 0 ? keys : [describeWhole(text)];
}

function describeWhole(text: string): string {
  return extractTerms(dropPreamble(splitWords(text)).join(" "))
    .sort()
    .join(" ");
}

function describeSubject(text: string): { terms: string[]; isAdditive: boolean } {
  const words = splitWords(text);
  return {
    terms: extractTerms(dropPreamble(words).join(" ")),
    isAdditive: findCues(words).some(({ cue }) => cue === "adds" || cue === "forbid" || cue === "never"),
  };
}

/** What comes before "I want you to" is small talk, unless it says where the rule applies. */
function dropPreamble(words: string[]): string[] {
  const cues = findCues(words);
  const wish = cues.findLast(({ cue }) => cue === "wish");
  const isScoped = words.slice(0, wish?.from).some((word) => word === "when" || word === "for");
  return wish && !isScoped ? words.slice(wish.to) : words;
}
