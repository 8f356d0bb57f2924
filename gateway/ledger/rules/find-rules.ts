import { classifySentences, type Probabilities } from "./classifier.ts";
import { findCues } from "./cues.ts";
import { hasLiteral } from "./features.ts";
import { findProse, type ProseSentence } from "./prose.ts";
import { extractTerms } from "./terms.ts";
import { splitWords } from "./words.ts";

/** Below this, a sentence is not worth storing even as a faint candidate. */
const MIN_SCORE = 0.01;
/** From here on, a sentence is listed as a rule. */
export const RULE_SCORE = 0.6;
/** From here on, a sentence is worth widening to its neighbours. */
const PLAUSIBLE = 0.35;
/** A short sentence below this that takes nothing back, such as "Restart it now", changes no rule. */
export const ONE_OFF = 0.07;
const ONE_OFF_WORDS = 7;
const MAY_REVISE = 0.15;
const WITHDRAWS = 0.5;
/** "Now" or "again" alone may belong to a one-off order. */
const TAKES_BACK = [
  "noLonger",
  "retract",
  "allowedAgain",
  "ended",
  "resumes",
  "unrestricted",
  "shift",
  "change",
  "earlier",
  "pointsBack",
  "forbid",
  "negation",
  "norm",
];
const MAX_WIDENED_CHARS = 800;
/** The least that an item under a heading such as "Rules:" scores. */
const LISTED_RULE = 0.8;
const LIST_MARK = /^(?:[-*•–]\s|・|\d{1,2}[.)、])/;
const OPENS_WITH_SEQUEL =
  /^(?:so|that|which|he|she|they|así que|entonces|also ist|donc|du coup|jadi|dia|er|elle|ella)\b|^(?:她|他|彼|所以|那就|だから|なので)/i;
const OPENS_WITH_ALTERNATIVE = /^(?:instead|use|usa|utilise|nimm|benutze?|pakai|gunakan)\b|^(?:改用|代わりに)/i;
const OPENS_WITH_PRONOUN = /^(?:(?:and|but|so),? )?(?:it|they|those|these|he|she)\b/i;

/** A sentence of the owner's that may set a rule or take one back. Plain data, so it can be stored. */
export interface Statement {
  /** An exact part of the message. */
  text: string;
  start: number;
  /** From 0 to 1: how surely and how specifically it is a standing rule. */
  score: number;
  /** It takes something back. */
  withdraws: boolean;
  /** From 0 to 1: how surely it changes or withdraws an earlier rule. */
  revises?: number;
}

interface Passage extends Probabilities {
  start: number;
  end: number;
}

/** The statements of one message, faint ones included. They depend on no other message. */
export function findStatements(message: string): Statement[] {
  return joinPassages(message, findProse(message)).flatMap(({ start, end, sets, revises: revisionScore }) => {
    if (Math.max(sets, revisionScore) < MIN_SCORE) return [];
    const text = message.slice(start, end);
    const words = splitWords(text);
    const takesBack = findCues(words).some(({ cue }) => TAKES_BACK.includes(cue));
    const revises = takesBack || sets >= ONE_OFF || words.length > ONE_OFF_WORDS ? round(revisionScore) : 0;
    return {
      text,
      start,
      score: round(sets * rateSpecificity(text)),
      withdraws: takesBack && revises >= WITHDRAWS,
      revises,
    };
  });
}

/** One passage for each sentence, but for those that would mean nothing apart. */
function joinPassages(message: string, sentences: ProseSentence[]): Passage[] {
  const passages: Passage[] = [];
  let list: "of-rules" | "of-parts" | undefined;
  const scores = classifySentences(sentences.map(({ ownWords }) => ownWords));
  for (const [at, { text, start, ownWords }] of sentences.entries()) {
    const passage = { start, end: start + text.length, sets: 0, revises: 0, ...scores[at] };
    const previous = passages.at(-1);
    const gap = message.slice(previous?.end ?? start, start);
    const isItem = list !== undefined && (LIST_MARK.test(text) || !gap.includes("\n"));
    if (!isItem) list = undefined;
    if (list === "of-rules" && LIST_MARK.test(text)) passage.sets = Math.max(passage.sets, LISTED_RULE);

    const isNear = previous && gap.trim() === "" && passage.end - previous.start <= MAX_WIDENED_CHARS;
    const namesAlternative = isNear && !gap.includes("\n") && completesBan(message, previous, passage);
    if (isNear && (list === "of-parts" || namesAlternative || dependsOnPrevious(previous, passage, ownWords))) {
      previous.end = passage.end;
      previous.sets = Math.max(previous.sets, passage.sets);
      previous.revises = Math.max(previous.revises, passage.revises);
    } else passages.push(passage);

    if (/[:：]\**$|^#+ /.test(text) && !isItem) list = classifyHeading(text, passage);
  }
  return passages;
}

/** "Rules:" heads rules that stand alone; "Never touch these:" heads the parts of one rule. */
function classifyHeading(text: string, { sets }: Passage): "of-rules" | "of-parts" | undefined {
  const cues = findCues(splitWords(text)).map(({ cue }) => cue);
  if (cues.includes("norm") || cues.includes("remember")) return "of-rules";
  return sets >= PLAUSIBLE ? "of-parts" : undefined;
}

function dependsOnPrevious(previous: Passage, passage: Passage, text: string): boolean {
  // What is being revised is often named only in the sentence before.
  if (passage.revises >= MAY_REVISE && OPENS_WITH_SEQUEL.test(text)) return true;
  if (Math.max(previous.sets, passage.sets, passage.revises) < PLAUSIBLE) return false;
  const cues = findCues(splitWords(text));
  if (cues.some(({ cue, from }) => cue === "extends" && from <= 1))
    return Math.max(previous.sets, passage.sets) >= PLAUSIBLE;
  if (Math.max(passage.sets, passage.revises) < PLAUSIBLE) return false;
  const terms = extractTerms(text).length;
  return (
    terms === 0 ||
    (terms <= 4 && OPENS_WITH_PRONOUN.test(text)) ||
    (terms <= 2 && cues.some(({ cue }) => cue === "pointsBack"))
  );
}

/** "Use the replica" is no rule by itself, but is half of one after "Never query the primary". */
function completesBan(message: string, previous: Passage, { start, end, sets }: Passage): boolean {
  if (previous.sets < RULE_SCORE || sets >= RULE_SCORE || !OPENS_WITH_ALTERNATIVE.test(message.slice(start, end)))
    return false;
  const cues = findCues(splitWords(message.slice(previous.start, previous.end)));
  return cues.some(({ cue }) => cue === "never" || cue === "forbid");
}

/** A sentence that names nothing, such as "Always do that", tells a later reader little. */
function rateSpecificity(text: string): number {
  if (extractTerms(text).length === 0) return 0.5;
  return hasLiteral(text) ? 1 : 0.93;
}

function round(probability: number): number {
  return Math.round(probability * 1000) / 1000;
}
