import { createHash } from "node:crypto";
import { CUE_PHRASES } from "../../gateway/ledger/rules/cue-phrases.ts";
import {
  extractFeatures,
  FEATURE_COUNT,
  type FeatureGroup,
  type ParsedSentence,
  parseSentence,
} from "../../gateway/ledger/rules/features.ts";
import { CLASSES, encodeWeights, predict, WEIGHT_STEP } from "../../gateway/ledger/rules/model.ts";
import { type Label, type Line, parseExample } from "./examples.ts";

const EPOCHS = 12;
const LEARNING_RATE = 0.1;
const DECAY = 0.003;
/** Hiding features at random makes the cues carry weight, as they must on wording that is new. */
const DROPOUT = 0.3;
/** A word is common if this share of the sentences have it. */
const COMMON_SHARE = 0.0015;
/** A feature that fewer sentences have is noise, and most features are such. */
const MIN_FEATURE_COUNT = 2;
/** A feature whose weights are all smaller than this many steps hardly counts. */
const MIN_STEPS = 4;
/** Rules are far rarer in conversation than among the examples. Advice, which is worded like a rule, counts once. */
const NEGATIVE_WEIGHT = 2.5;
/** How many lines the fingerprint trains on. */
const SAMPLE_LINES = 150;

export interface Model {
  commonWords: string;
  weights: string;
}

interface Row {
  label: Label;
  features: FeatureGroup[];
}

/** The same lines always give the same model. */
export function trainModel(lines: Line[]): Model {
  const examples = lines.map(parseExample);
  const messages = examples.map((example) => example.map(({ text }) => parseSentence(text)));
  const commonWords = findCommonWords(messages.flat());
  const rows = examples.flatMap((example, index) =>
    example.map(({ label }, at) => ({ label, features: extractFeatures(messages[index] ?? [], at, commonWords) })),
  );
  const weights = quantise(fitWeights(dropRareFeatures(rows)));
  return { commonWords: [...commonWords].join(" "), weights: encodeWeights(weights) };
}

/** Changes with the lines, the cues, the model, and, as a small model trained on the spot shows, with the code. */
export function takeFingerprint(lines: Line[], model: Model): string {
  const sample = lines.filter((_line, at) => at % Math.ceil(lines.length / SAMPLE_LINES) === 0);
  const parts = [lines, CUE_PHRASES, model.commonWords, model.weights, trainModel(sample)];
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

function findCommonWords(sentences: ParsedSentence[]): Set<string> {
  const counts = new Map<string, number>();
  for (const { words } of sentences) for (const word of new Set(words)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const least = Math.max(MIN_FEATURE_COUNT, sentences.length * COMMON_SHARE);
  return new Set([...counts].flatMap(([word, count]) => (count >= least ? word : [])).sort());
}

function dropRareFeatures(rows: Row[]): Row[] {
  const counts = new Int32Array(FEATURE_COUNT);
  for (const { features } of rows)
    for (const { indexes } of features) for (const index of indexes) counts[index] = (counts[index] ?? 0) + 1;
  return filterFeatures(rows, (index) => (counts[index] ?? 0) >= MIN_FEATURE_COUNT);
}

function filterFeatures(rows: Row[], keeps: (index: number) => boolean, scale = 1): Row[] {
  return rows.map(({ label, features }) => ({
    label,
    features: features.map(({ indexes, value }) => ({ indexes: indexes.filter(keeps), value: value * scale })),
  }));
}

/** Stochastic gradient descent with AdaGrad's step sizes. */
function fitWeights(rows: Row[]): Float32Array {
  const random = seedRandom();
  const weights = new Float32Array(FEATURE_COUNT * CLASSES.length);
  const squares = new Float32Array(FEATURE_COUNT).fill(1);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const thinned = filterFeatures(rows, () => random() >= DROPOUT, 1 / (1 - DROPOUT));
    const shuffled = thinned.map((row) => ({ ...row, order: random() })).sort((a, b) => a.order - b.order);
    for (const { label, features } of shuffled) {
      const errors = measureErrors(predict(weights, features), label);
      const squaredError = errors.reduce((sum, error) => sum + error ** 2, 0);
      for (const { indexes, value } of features) {
        for (const index of indexes) {
          squares[index] = (squares[index] ?? 0) + squaredError * value ** 2;
          const rate = LEARNING_RATE / Math.sqrt(squares[index] ?? 1);
          for (let offset = 0; offset < CLASSES.length; offset++) {
            const at = index * CLASSES.length + offset;
            weights[at] = (weights[at] ?? 0) * (1 - rate * DECAY) - rate * value * (errors[offset] ?? 0);
          }
        }
      }
    }
  }
  return weights;
}

/** The loss's gradient for each class. An unlabelled sentence is a request or chatter, in the shares that were predicted. */
function measureErrors(predicted: number[], label: Label): number[] {
  const [rule = 0, change = 0, withdrawal = 0, request = 0] = predicted;
  const isOpen = label === "unlabelled" || label === "advice";
  const requestShare = isOpen ? request / Math.max(1 - rule - change - withdrawal, request, Number.EPSILON) : 0;
  const weight = label === "unlabelled" || label === "request" || label === "chatter" ? NEGATIVE_WEIGHT : 1;
  return CLASSES.map((name, at) => {
    const target = Number(name === label) + (name === "request" ? requestShare : 0);
    return weight * ((predicted[at] ?? 0) - target);
  });
}

function quantise(weights: Float32Array): Int8Array {
  const steps = new Int8Array(weights.length);
  for (let start = 0; start < weights.length; start += CLASSES.length) {
    if (weights[start] === 0) continue;
    const ofFeature = [...weights.subarray(start, start + CLASSES.length)].map((weight) =>
      Math.max(-127, Math.min(127, Math.round(weight / WEIGHT_STEP))),
    );
    if (ofFeature.some((count) => Math.abs(count) >= MIN_STEPS)) steps.set(ofFeature, start);
  }
  return steps;
}

function seedRandom(): () => number {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
