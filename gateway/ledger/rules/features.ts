import { type CueMatch, findCues } from "./cues.ts";
import { isUnspaced, splitWords } from "./words.ts";

/** Far more than the weights fill, so that a new phrase seldom takes another's weight. */
export const FEATURE_COUNT = 2 ** 21;
/** Something to be written exactly so: a short quotation, code, or a name with an underscore or an at sign. */
export const LITERAL =
  /`[^`\n]{1,60}`|["“„«「][^"“”„«»「」\n]{1,40}["”“»」]|(?<!\w)['‘][^'‘’\n]{1,30}['’](?!\w)|(?<![\w@])(?:@\w+|[^\W_]*_\w*)/g;
/** How a coding agent is handed a file. It looks like a literal, but mostly comes with a one-off order. */
const FILE_MENTION = /(?<!\S)@[\w.-]+\/\S*/g;
const LITERAL_WORD = "0literal";
/** Marks of tense, mood or number in the languages of the training sentences. */
const INFLECTION =
  /^(?:di(?=.*(?:kan|i)$)|ge(?=.{3,}(?:t|en)$))|(?:ing|ed|ly|ado|ido|aba|mos|ait|ent|kan|nya|en|st|[aei]r|(?<!s)s)$/;
const KATAKANA = /^[\u30a0-\u30ff]/;
/** About so many characters make a word in a script without spaces. */
const CHARS_PER_WORD = 1.7;
const STEM_CHARS = 5;
const NEARBY_SENTENCES = 4;
const SCALES = { affixes: 0.7, cuePairs: 0.5, neighbour: 0.3 };

export interface ParsedSentence {
  /** All literals are one word, and so are all numbers. */
  words: string[];
  cueMatches: CueMatch[];
  /** The kinds of cue phrase in it, and whether it has a "question" mark, a "number" or a "literal". */
  cues: Set<string>;
  /** The kinds that open it or one of its clauses. */
  openingCues: Set<string>;
}

/** Hashed features that each have the same value. */
export interface FeatureGroup {
  indexes: number[];
  value: number;
}

export function hasLiteral(sentence: string): boolean {
  return sentence.search(LITERAL) >= 0;
}

export function parseSentence(text: string): ParsedSentence {
  const plain = text.replace(FILE_MENTION, "the file").replace(LITERAL, ` ${LITERAL_WORD} `);
  const words = splitWords(plain).map((word) => (/^\d+$/.test(word) ? "0" : word));
  const [cues, openingCues] = [new Set<string>(), new Set<string>()];
  const cueMatches = findCues(words);
  for (const { cue, from } of cueMatches) {
    cues.add(cue);
    if (from <= 1 || words[from - 1] === ",") openingCues.add(cue);
  }
  if (words.at(-1) === "?") cues.add("question");
  if (words.includes("0")) cues.add("number");
  if (words.includes(LITERAL_WORD)) cues.add("literal");
  return { words, cueMatches, cues, openingCues };
}

/** The features of one sentence of a message. Those of its cues carry over to wording that training never saw. */
export function extractFeatures(message: ParsedSentence[], at: number, commonWords: Set<string>): FeatureGroup[] {
  const sentence = message[at];
  if (!sentence) return [];
  const { words, cues } = sentence;
  const unspaced = words.some(isUnspaced);
  return [
    { indexes: hashNames("shape", [...describeShape(sentence, unspaced), ...describePosition(message, at)]), value: 1 },
    normalise(hashNgrams("words", words, unspaced ? 3 : 2)),
    normalise(hashNgrams("outline", outline(words, commonWords), 3)),
    normalise(hashNames("affix", listAffixes(words)), SCALES.affixes),
    normalise(hashPairs([...cues].sort()), SCALES.cuePairs),
    normalise(hashNames("before", describeNeighbour(message[at - 1])), SCALES.neighbour),
    normalise(hashNames("after", describeNeighbour(message[at + 1])), SCALES.neighbour),
  ];
}

/** A long sentence is no surer for having more words. */
function normalise(indexes: number[], scale = 1): FeatureGroup {
  return { indexes, value: (scale * 4) / Math.sqrt(indexes.length + 8) };
}

/** Mood and tense show at the start of a sentence, or in Japanese and Chinese at its end. */
function describeShape({ words, cues, openingCues }: ParsedSentence, unspaced: boolean): string[] {
  const [first = "", second = ""] = words;
  const length = Math.round(2 * Math.log2(1 + words.length / (unspaced ? CHARS_PER_WORD : 1)));
  return [
    ...["bias", `length ${length}`, ...cues, ...[...openingCues].map((cue) => `opens ${cue}`)],
    ...[`first ${first}`, `first ${first} ${second}`, `first -${first.slice(-2)}`, `second -${second.slice(-2)}`],
    ...(unspaced ? [1, 2, 3, 4] : [1, 2]).map((count) => `last ${count} ${words.slice(-count).join(" ")}`),
  ];
}

function describePosition(message: ParsedSentence[], at: number): string[] {
  if (message.length === 1) return [];
  const before = message.slice(Math.max(0, at - NEARBY_SENTENCES), at);
  const after = message.slice(at + 1, at + 1 + NEARBY_SENTENCES);
  return [
    ...[1, 2].map(
      (most) => `up to ${most}: ${Math.min(before.length, most)} before, ${Math.min(after.length, most)} after`,
    ),
    `request before: ${before.some(looksLikeRequest)}, after: ${after.some(looksLikeRequest)}`,
  ];
}

function looksLikeRequest({ cues, openingCues }: ParsedSentence): boolean {
  return cues.has("question") || openingCues.has("task") || openingCues.has("edit");
}

/** They stand in for a stemmer, so that one form of a word speaks for the others. */
function listAffixes(words: string[]): string[] {
  const long = words.filter((word) => word.length >= STEM_CHARS);
  return [
    ...new Set(long.flatMap((word) => [word.slice(0, STEM_CHARS), `${word.slice(0, 3)}-`, `-${word.slice(-3)}`])),
  ];
}

/** What follows a request tends to be a detail of it, and what follows news may be a rule's end. */
function describeNeighbour(sentence: ParsedSentence | undefined): string[] {
  if (!sentence) return [];
  const { words, cues, openingCues } = sentence;
  return [...cues, ...[...openingCues].map((cue) => `opens ${cue}`), `first ${words[0]}`, `last ${words.at(-1)}`];
}

/** A word that is not common stands for its inflection alone, so "Invoices go to Dana" is like "Parcels go to Omar". */
function outline(words: string[], commonWords: Set<string>): string[] {
  const outlined: string[] = [];
  for (const word of words) {
    if (commonWords.has(word)) outlined.push(word);
    else if (!isUnspaced(word)) outlined.push(`*${INFLECTION.exec(word)?.[0] ?? ""}`);
    else {
      const script = KATAKANA.test(word) ? "*カ" : "*字";
      if (outlined.at(-1) !== script) outlined.push(script);
    }
  }
  return outlined;
}

function hashNgrams(group: string, words: string[], longest: number): number[] {
  const seed = hash(group);
  const hashes = ["^", ...words, "$"].map(hash);
  const indexes = new Set<number>();
  for (let from = 0; from < hashes.length; from++) {
    let value = seed;
    for (let at = from; at < Math.min(from + longest, hashes.length); at++) {
      value = combine(value, hashes[at] ?? 0);
      indexes.add(toIndex(value));
    }
  }
  return [...indexes];
}

function hashPairs(names: string[]): number[] {
  const hashes = names.map(hash);
  return hashes.flatMap((first, at) => hashes.slice(at + 1).map((second) => toIndex(combine(first, second))));
}

function hashNames(group: string, names: string[]): number[] {
  const seed = hash(group);
  return names.map((name) => toIndex(combine(seed, hash(name))));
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
