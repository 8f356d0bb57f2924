import { extractFeatures, FEATURE_COUNT, type Features, readWords } from "./features.ts";
import { COMMON_WORDS, WEIGHTS } from "./weights.ts";

/** Weights are stored as signed bytes, in steps of this size. */
export const WEIGHT_STEP = 1 / 32;

/** The least that a plain order scores. Proverbs and pep talk open in the same way, which makes the model too wary. */
const PLAIN_ORDER = 0.68;

/** Keywords, tags and unknown languages have few common words and no cue. The model has nothing to judge them by. */
const WORD_LIST = { words: 8, commonShare: 0.3, sets: 0.14, revises: 0.09 };

export interface Likelihoods {
  /** That the sentence sets a rule. */
  sets: number;
  /** That it changes or withdraws an earlier one. */
  revises: number;
}

let model: (Record<keyof Likelihoods, Int8Array> & { common: Set<string> }) | undefined;

/** Two logistic regressions over the same features. */
export function classifySentence(sentence: string): Likelihoods {
  model ??= decodeModel();
  const { sets, revises, common } = model;
  const words = readWords(sentence);
  const features = extractFeatures(words, (word) => common.has(word));
  const isWordList =
    !features.hasCue &&
    words.length >= WORD_LIST.words &&
    words.filter((word) => word !== "," && common.has(word)).length < words.length * WORD_LIST.commonShare;
  const most = isWordList ? WORD_LIST : { sets: 1, revises: 1 };
  const likelihood = Math.min(predict(sets, features, WEIGHT_STEP), most.sets);
  return {
    sets: features.isPlainOrder ? PLAIN_ORDER + (1 - PLAIN_ORDER) * likelihood : likelihood,
    revises: Math.min(predict(revises, features, WEIGHT_STEP), most.revises),
  };
}

export function predict(weights: ArrayLike<number>, features: Features, step = 1): number {
  const sum = (indexes: number[]): number => indexes.reduce((total, index) => total + (weights[index] ?? 0), 0);
  return 1 / (1 + Math.exp(-step * (sum(features.shape) + sum(features.wording) * scaleWording(features))));
}

/** A long sentence is no surer for having more words. */
export function scaleWording({ wording }: Features): number {
  return 4 / Math.sqrt(wording.length + 8);
}

/** A stored feature is its index in three bytes, then its two weights. */
function decodeModel(): NonNullable<typeof model> {
  const [sets, revises] = [new Int8Array(FEATURE_COUNT), new Int8Array(FEATURE_COUNT)];
  const bytes = Buffer.from(WEIGHTS, "base64");
  for (let at = 0; at < bytes.length; at += 5) {
    const index = (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8) | ((bytes[at + 2] ?? 0) << 16);
    sets[index] = bytes[at + 3] ?? 0;
    revises[index] = bytes[at + 4] ?? 0;
  }
  return { sets, revises, common: new Set(COMMON_WORDS.split(" ")) };
}
