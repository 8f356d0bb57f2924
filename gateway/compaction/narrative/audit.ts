import type { AssistantMessage } from "@earendil-works/pi-ai";
import { isSilentText } from "../../conversation/message.ts";
import type { Pace } from "../../pace.ts";
import { wordsOnly } from "../ledger/wording.ts";
import { HEADINGS, RULES_HEADING, RULES_INSTRUCTION } from "./prompts.ts";

/** Some providers report a refusal as an ordinary answer. A summary does not start by speaking of itself like this. */
const REFUSAL =
  /^\W{0,3}(?:(?:i[' ’]a?m )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|as an ai|i(?:[' ’]a?m)? (?:can[' ’]?(?:no)?t|won[’']t|will not|unable|not able|must decline|refuse))\b/i;
const REFUSAL_CHARS = 600;

export const NOT_TYPED = "[unverified: the user never typed this]";
const QUOTE = /["“„«「]([^"“”„«»「」\n]{8,500})["”“»」]/g;
const ELLIPSIS = /…|\.{3}/;
const ATTRIBUTION = /\b(?:user|human|you (?:said|asked|told))\b[^.\n]{0,60}$/i;
const SPOKEN_LINE = /^[-*> ]{0,6}\[?(?:user|human)(?:\]:?|:)\** +(.{8,})$/i;

export function textOfAnswer({ content }: AssistantMessage): string {
  const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
  // Local servers leave reasoning in the text.
  return text.replace(/^\s*<think>[\s\S]*?(?:<\/think>|$)/, "").trim();
}

/** Why an answer cannot stand in for history, if it cannot. */
export function faultOfAnswer(answer: AssistantMessage): string | undefined {
  const text = textOfAnswer(answer);
  if (answer.content.some(({ type }) => type === "toolCall")) return "called a tool instead of writing a summary";
  if (answer.stopReason === "length") return "ran out of room, so its summary is cut off";
  if (!/[\p{L}\p{N}]/u.test(text) || isSilentText(text)) {
    return answer.content.some(({ type }) => type === "thinking")
      ? "returned only reasoning"
      : "returned an empty summary";
  }
  if (text.includes(RULES_INSTRUCTION)) return "repeated its prompt instead of writing a summary";
  return text.length < REFUSAL_CHARS && REFUSAL.test(text) ? "refused to summarise" : undefined;
}

export function missingHeadings(narrative: string): string[] {
  const text = narrative.toLowerCase();
  return HEADINGS.filter((heading) => !text.includes(heading.toLowerCase()));
}

/** The lines and quotations in which a summariser gave rules; all of them, if it ignored the headings. */
export function quotedRulesIn(narrative: string): string[] {
  const afterHeading = narrative.split(new RegExp(RULES_HEADING, "i"))[1];
  const rules = afterHeading === undefined ? narrative : (afterHeading.split(/^#{1,2} /m)[0] ?? "");
  return [...rules.split("\n"), ...Array.from(rules.matchAll(QUOTE), ([, quote = ""]) => quote)];
}

export type IsTyped = (quote: string) => boolean;

/** Tells whether a quotation is among these texts. Each is sought once, however often a draft is edited. */
export async function typedAmong(texts: readonly string[], pace: Pace): Promise<IsTyped> {
  const known = (await pace.map(texts, wordsOnly)).filter(Boolean).join(" ");
  const answers = new Map<string, boolean>();
  return (quote) => {
    const typed = answers.get(quote) ?? quote.split(ELLIPSIS).every((part) => known.includes(wordsOnly(part)));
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
