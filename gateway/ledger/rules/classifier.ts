import { createRequire } from "node:module";
import { extractFeatures, type ParsedSentence, parseSentence } from "./features.ts";
import { decodeWeights, predict, type Weights } from "./model.ts";

/** The least that an explicit rule scores. Proverbs and pep talk open in the same way, which makes the model too wary. */
const EXPLICIT_RULE = 0.68;
const BEFORE_ORDER = new Set([",", ":", "please", "to"]);
const FIRST_PERSON = new Set(["i", "im", "saya", "aku", "soy", "ich", "je", "j", "我", "私"]);
const PERSONAL = ["condition", "abstain", "prefer", "dislike"];
const SMALL_TALK = ["question", "past", "hedge", "courtesy", "retract"];

/** Keywords, tags and unknown languages have few common words and no cue. The model has nothing to judge them by. */
const WORD_LIST = { words: 8, commonShare: 0.3, sets: 0.14, revises: 0.09 };

export interface Probabilities {
  /** That the sentence sets a rule. */
  sets: number;
  /** That it changes or withdraws an earlier one. */
  revises: number;
}

let model: { weights: Weights; commonWords: Set<string> } | undefined;

/** Scores each sentence of one message, by its own words and by those around it. */
export function classifySentences(sentences: string[]): Probabilities[] {
  const message = sentences.map(parseSentence);
  return message.map((sentence, at) => {
    model ??= loadModel();
    const features = extractFeatures(message, at, model.commonWords);
    const [rule = 0, change = 0, withdrawal = 0] = predict(model.weights, features);
    const most = isWordList(sentence, model.commonWords) ? WORD_LIST : { sets: 1, revises: 1 };
    const sets = Math.min(rule + change, most.sets);
    return {
      sets: isExplicitRule(sentence) ? EXPLICIT_RULE + (1 - EXPLICIT_RULE) * sets : sets,
      revises: Math.min(change + withdrawal, most.revises),
    };
  });
}

function isWordList({ words, cues }: ParsedSentence, commonWords: Set<string>): boolean {
  if (cues.size > 0 || words.length < WORD_LIST.words) return false;
  return words.filter((word) => word !== "," && commonWords.has(word)).length < words.length * WORD_LIST.commonShare;
}

/** Like "Always…", "From now on…", "I prefer…" or "Don't… until I confirm", and nothing in it suggests small talk. */
function isExplicitRule({ words, cueMatches, cues, openingCues }: ParsedSentence): boolean {
  if (SMALL_TALK.some((cue) => cues.has(cue))) return false;
  if (openingCues.has("forbid") && cues.has("fromNow")) return true;
  const opensClause = (word: string, at: number): boolean =>
    (word === "always" || word === "never") && (at === 0 || BEFORE_ORDER.has(words[at - 1] ?? ""));
  if (words.length > 2 && words.some(opensClause)) return true;
  return cueMatches.some(({ cue, from }) =>
    cue === "fromNow"
      ? from === 0 && words.length > 2
      : FIRST_PERSON.has(words[0] ?? "") && from <= 4 && PERSONAL.includes(cue),
  );
}

/** The weights are large, and most starts never look for a rule. */
function loadModel(): NonNullable<typeof model> {
  const { MODEL }: typeof import("./weights.ts") = createRequire(import.meta.url)("./weights.ts");
  return { weights: decodeWeights(MODEL.weights), commonWords: new Set(MODEL.commonWords.split(" ")) };
}
