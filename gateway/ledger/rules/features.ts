import { CUE_PHRASES } from "./cue-phrases.ts";
import { findCues } from "./cues.ts";
import { isUnspaced, splitWords } from "./words.ts";

/** Far more than training fills, so that a new phrase seldom takes another's weight. */
export const FEATURE_COUNT = 2 ** 20;
/** Something to be written exactly so: a short quotation, code, or a name with an underscore or an at sign. */
export const LITERAL =
  /`[^`\n]{1,60}`|["“„«「][^"“”„«»「」\n]{1,40}["”“»」]|(?<!\w)['‘][^'‘’\n]{1,30}['’](?!\w)|(?<![\w@])(?:@\w+|[^\W_]*_\w*)/g;
/** How a coding agent is handed a file. It looks like a literal, but mostly comes with a one-off order. */
const FILE_MENTION = /(?<!\S)@[\w.-]+\/\S*/g;
const LITERAL_WORD = "0literal";
const BEFORE_ORDER = new Set([",", ":", "please", "to"]);
/** Marks of tense, mood or number in the languages of the training sentences. */
const TELLING_AFFIX =
  /^(?:di(?=.*(?:kan|i)$)|ge(?=.{3,}(?:t|en)$))|(?:ing|ed|ly|ado|ido|aba|mos|ait|ent|kan|nya|en|st|[aei]r|(?<!s)s)$/;
const FIRST_PERSON = new Set(["i", "im", "saya", "aku", "soy", "ich", "je", "j", "我", "私"]);
const PERSONAL = ["condition", "abstain", "prefer", "dislike"];
const SMALL_TALK = ["question", "past", "hedge", "courtesy", "retract"];

/** Hashed features of a sentence. Those of its shape carry over to wording and languages that training never saw. */
export interface Features {
  wording: number[];
  shape: number[];
  /** Like "Always…", "From now on…", "I prefer…" or "Don't… until I confirm", and nothing in it suggests small talk. */
  isPlainOrder?: boolean;
  hasCue?: boolean;
}

export function hasLiteral(sentence: string): boolean {
  return sentence.search(LITERAL) >= 0;
}

/** The words that the classifier sees: all literals are one word, and so are all numbers. */
export function readWords(sentence: string): string[] {
  const plain = sentence.replace(FILE_MENTION, "the file").replace(LITERAL, ` ${LITERAL_WORD} `);
  return splitWords(plain).map((word) => (/^\d+$/.test(word) ? "0" : word));
}

/** A word that is not common stands for its ending alone, so "Invoices go to Dana" is like "Parcels go to Omar". */
export function extractFeatures(words: string[], isCommon: (word: string) => boolean): Features {
  const shape = describeShape(words);
  const isLastingBan = shape.has("opens forbid") && shape.has("fromNow");
  return {
    wording: hashWording(words.map((word) => (isCommon(word) ? word : outlineWord(word)))),
    shape: [...shape].map((name) => toIndex(hash(`#${name}`))),
    hasCue: [...shape].some((kind) => kind in CUE_PHRASES),
    isPlainOrder: (shape.has("order") || isLastingBan) && !SMALL_TALK.some((kind) => shape.has(kind)),
  };
}

function outlineWord(word: string): string {
  return isUnspaced(word) ? "*字" : `*${TELLING_AFFIX.exec(word)?.[0] ?? ""}`;
}

/** Runs of one, two and three words. */
function hashWording(words: string[]): number[] {
  const features = new Set<number>();
  let [beforeLast, last] = [0, hash("^")];
  for (const word of [...words, "$"]) {
    const current = hash(word);
    const pair = combine(last, current);
    features
      .add(toIndex(current))
      .add(toIndex(pair))
      .add(toIndex(combine(pair, beforeLast)));
    [beforeLast, last] = [last, current];
  }
  return [...features];
}

function describeShape(words: string[]): Set<string> {
  const matches = findCues(words);
  const kinds = new Set<string>(["bias", ...matches.map(({ cue }) => cue)]);
  if (words.at(-1) === "?") kinds.add("question");
  if (words.includes(LITERAL_WORD)) kinds.add("literal");
  if (words.includes("0")) kinds.add("number");
  for (const { cue, from } of matches) if (from <= 1 || words[from - 1] === ",") kinds.add(`opens ${cue}`);
  const opensClause = (word: string, at: number): boolean =>
    (word === "always" || word === "never") && (at === 0 || BEFORE_ORDER.has(words[at - 1] ?? ""));
  if (words.length > 2 && (words.some(opensClause) || matches.some(({ cue, from }) => cue === "fromNow" && from === 0)))
    kinds.add("order");
  if (FIRST_PERSON.has(words[0] ?? "") && matches.some(({ cue, from }) => from <= 4 && PERSONAL.includes(cue)))
    kinds.add("order");
  if (matches.length === 0 && words.length <= 3) kinds.add("fragment");
  return kinds;
}

/** FNV-1a. */
function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value;
}

function combine(first: number, second: number): number {
  return Math.imul(first ^ (first >>> 15), 0x85ebca6b) ^ second;
}

function toIndex(value: number): number {
  return (value ^ (value >>> 16)) & (FEATURE_COUNT - 1);
}
