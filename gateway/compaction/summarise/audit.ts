import type { AssistantMessage } from "@earendil-works/pi-ai";
import { isSilentText } from "../../conversation/message.ts";
import type { ListedRule } from "../../ledger/rule-list.ts";
import { isRule } from "../../ledger/rules/resolve-rules.ts";
import { splitSentences } from "../../ledger/rules/sentences.ts";
import { TextFinder } from "../../ledger/text-finder.ts";
import { estimateTokens, stripPunctuation } from "../../ledger/wording.ts";
import { sumOf } from "../../shared/units.ts";
import { HEADINGS, RULES_HEADING, RULES_INSTRUCTION } from "./prompts.ts";

/** Some providers report a refusal as an ordinary answer. A summary does not start by speaking of itself like this. */
const REFUSAL =
  /^\W{0,3}(?:(?:i[' ’]a?m )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|as an ai|i(?:[' ’]a?m)? (?:can[' ’]?(?:no)?t|won[’']t|will not|unable|not able|must decline|refuse))\b/i;
const REFUSAL_CHARS = 600;

const TRANSCRIBED_LINE = /^\[(?:User|Agent)\b[^\]\n]{0,40}\]/gm;
const MIN_COPIED_LINES = 4;
const REPEAT_CHARS = 20;
/** Small models write a heading their own way. */
const RULES_TITLE = /^[#* ]*standing rules[*: ]*$/im;

export const NOT_TYPED = "[unverified: the user never typed this]";
const QUOTE = /["“„«「]([^"“”„«»「」\n]{8,500})["”“»」]/g;
const ELLIPSIS = /…|\.{3}/;
const ATTRIBUTION = /\b(?:user|human|you (?:said|asked|told))\b[^.\n]{0,60}$/i;
const SPOKEN_LINE = /^[-*> ]{0,6}\[?(?:user|human)(?:\]:?|:)\** +(.{8,})$/i;

/** Of an answer that was cut off, only the whole sentences. */
export function textOfAnswer({ content, stopReason }: AssistantMessage): string {
  const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  // Local servers leave reasoning in the text.
  const said = text.replace(/^\s*<think>[\s\S]*?(?:<\/think>|$)/, "").trim();
  return stopReason === "length" ? said.slice(0, splitSentences(said).at(-1)?.start).trim() : said;
}

/** Why an answer cannot stand in for history, if it cannot. It was asked for about `askedTokens`. */
export function faultOfAnswer(answer: AssistantMessage, askedTokens: number): string | undefined {
  const text = textOfAnswer(answer);
  if (answer.content.some(({ type }) => type === "toolCall")) return "called a tool instead of writing a summary";
  if (text.includes(RULES_INSTRUCTION)) return "repeated its prompt instead of writing a summary";
  if (text.startsWith("<conversation>") || (text.match(TRANSCRIBED_LINE)?.length ?? 0) >= MIN_COPIED_LINES)
    return "copied the conversation instead of summarising it";
  // A small model never stops by itself. What it wrote past the size asked for would be trimmed anyway.
  if (answer.stopReason === "length" && estimateTokens(text) < askedTokens)
    return "ran out of room, so its summary is cut off";
  if (text.startsWith("#") && !/^(?!#).*[\p{L}\p{N}]/mu.test(text)) return "wrote only headings";
  if (!/[\p{L}\p{N}]/u.test(text) || isSilentText(text)) {
    return answer.content.some(({ type }) => type === "thinking")
      ? "returned only reasoning"
      : "returned an empty summary";
  }
  return text.length < REFUSAL_CHARS && REFUSAL.test(text) ? "refused to summarise" : undefined;
}

export function missingHeadings(narrative: string): string[] {
  const text = narrative.toLowerCase();
  return HEADINGS.filter((heading) => !text.includes(heading.toLowerCase()));
}

/** The lines and quotations in which a summariser gave rules. If it ignored the headings, its quotations alone. */
export function findQuotedRules(narrative: string): string[] {
  const section = narrative.split(RULES_TITLE)[1]?.split(/^(?:#{1,3} |\*\*[^*\n]+\*\*:?$)/m)[0];
  const quotes = Array.from((section ?? narrative).matchAll(QUOTE), ([, quote = ""]) => quote);
  return [...(section?.split("\n") ?? []), ...quotes];
}

/** Says each thing once: the rules that a summariser quoted are in the ledger, and a weak model repeats its lines. */
export function tidyNarrative(narrative: string, rules: readonly ListedRule[]): string {
  const known = rules.filter((rule) => isRule(rule) || rule.withdraws).map(({ text }) => stripPunctuation(text));
  const finder = new TextFinder(known.filter(Boolean));
  const seen = new Set<string>();
  const lines = narrative.split("\n").filter((line) => {
    const words = stripPunctuation(line).replace(/^\d+ /, "");
    const isRepeat = (words.length > REPEAT_CHARS || line.startsWith("#")) && seen.has(words);
    seen.add(words);
    const quoted = sumOf([...finder.foundIn(words)].map(({ length }) => length));
    return !isRepeat && !(quoted > 0 && quoted >= words.length * 0.8);
  });
  return lines.join("\n").replace(new RegExp(`^${RULES_HEADING}\\s*(?=^#|(?![^]))`, "im"), "");
}

export type IsTyped = (quote: string) => boolean;

/** Tells whether a quotation is among these texts. Each is sought once, however often a draft is edited. */
export function typedAmong(texts: readonly string[]): IsTyped {
  let known: string | undefined;
  const answers = new Map<string, boolean>();
  return (quote) => {
    known ??= texts.map(stripPunctuation).filter(Boolean).join(" ");
    const typed = answers.get(quote) ?? quote.split(ELLIPSIS).every((part) => known?.includes(stripPunctuation(part)));
    answers.set(quote, typed);
    return typed;
  };
}

/** Finds words put in the user's mouth, and marks each where it stands. */
export function flagInventedQuotes(narrative: string, isTyped: IsTyped): { narrative: string; invented: string[] } {
  const invented: string[] = [];
  let amongRules = false;
  const lines = narrative.split("\n").map((line) => {
    if (line.startsWith("#")) amongRules = line.toLowerCase().startsWith(RULES_HEADING.toLowerCase());
    const unknown = claimsIn(line, amongRules).filter((quote) => !isTyped(quote));
    invented.push(...unknown);
    return unknown.length > 0 && !line.includes(NOT_TYPED) ? `${line} ${NOT_TYPED}` : line;
  });
  return { narrative: lines.join("\n"), invented };
}

/** What a line gives as the user's words. Among the rules, every quotation is. */
function claimsIn(line: string, amongRules: boolean): string[] {
  const isAttributed = (at: number): boolean => ATTRIBUTION.test(line.slice(Math.max(0, at - 80), at));
  const quotes = [...line.matchAll(QUOTE)].filter(({ index }) => amongRules || isAttributed(index));
  const claims = quotes.length > 0 ? quotes : [SPOKEN_LINE.exec(line)];
  return claims.flatMap((claim) => claim?.[1]?.replace(NOT_TYPED, "").trim() ?? []);
}
