import { literalPattern } from "../../gateway/shared/text-match.ts";

/** For folded text: the whole as a phrase or, unless it is in quotes, any of its words. */
export function highlightPattern(text = ""): RegExp | undefined {
  const quoted = /^["“]([^"“”]*)["”]$/.exec(text.trim())?.[1];
  const words = text.split(/[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]+/u);
  // Short English words lie inside too many others.
  const telling = words.filter((word) => words.length === 1 || !/^\w{0,2}$/.test(word));
  const phrases = quoted === undefined ? [text, ...telling] : [quoted];
  const sources = phrases.flatMap((phrase) => literalPattern(phrase)?.source ?? []);
  return sources.length > 0 ? new RegExp(sources.join("|"), "g") : undefined;
}
