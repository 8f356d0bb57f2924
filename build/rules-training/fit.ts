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

const EPOCHS = 7;
const LEARNING_RATE = 0.1;
const DECAY = 0.02;
/** Hiding features at random makes the cues carry weight, as they must on wording that is new. */
const DROPOUT = 0.3;
/** A word is common if this share of the sentences have it. */
const COMMON_SHARE = 0.0015;
/** A feature whose weights are all smaller than this many steps hardly counts, and most features are such. */
const MIN_STEPS = 6;
/** Rules are far rarer in conversation than among the examples. Advice, which is worded like a rule, counts once. */
const NEGATIVE_WEIGHT = 1.6;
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
  const messages = lines.map((line) =>
    parseExample(line).map(({ text, label }) => ({ ...parseSentence(text), label })),
  );
  const commonWords = findCommonWords(messages.flat());
  // Each sentence is also learnt by itself, or the model would lean on where in a message its writers like to put a rule.
  const alone = messages.flatMap((message) => (message.length > 1 ? message.map((sentence) => [sentence]) : []));
  const rows = [...messages, ...alone].flatMap((message) =>
    message.map(({ label }, at) => ({ label, features: extractFeatures(message, at, commonWords) })),
  );
  const weights = quantise(fitWeights(rows));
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
  const least = Math.max(2, sentences.length * COMMON_SHARE);
  return new Set([...counts].flatMap(([word, count]) => (count >= least ? word : [])).sort());
}

/** Stochastic gradient descent with AdaGrad's step sizes. */
function fitWeights(rows: Row[]): Float32Array {
  const random = seedRandom();
  const weights = new Float32Array(FEATURE_COUNT * CLASSES.length);
  const model = { values: weights, step: 1, locate: (index: number): number => index * CLASSES.length };
  const squares = new Float32Array(FEATURE_COUNT).fill(1);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const shuffled = rows.map((row) => ({ ...row, order: random() })).sort((a, b) => a.order - b.order);
    for (const { label, features: all } of shuffled) {
      const features = all.map(({ indexes, value }) => ({
        indexes: indexes.filter(() => random() >= DROPOUT),
        value: value / (1 - DROPOUT),
      }));
      const errors = measureErrors(predict(model, features), label);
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

function quantise(weights: Float32Array): { index: number; steps: number[] }[] {
  const features = [];
  for (let index = 0; index < FEATURE_COUNT; index++) {
    const start = index * CLASSES.length;
    if (weights[start] === 0) continue;
    const steps = [...weights.subarray(start, start + CLASSES.length)].map((weight) =>
      Math.max(-127, Math.min(127, Math.round(weight / WEIGHT_STEP))),
    );
    if (steps.some((count) => Math.abs(count) >= MIN_STEPS)) features.push({ index, steps });
  }
  return features;
}

function seedRandom(): () => number {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
