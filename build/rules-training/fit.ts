import { type Likelihoods, predict, scaleWording, WEIGHT_STEP } from "../../gateway/ledger/rules/classifier.ts";
import { extractFeatures, FEATURE_COUNT, type Features, readWords } from "../../gateway/ledger/rules/features.ts";
import type { Example } from "./examples.ts";

const EPOCHS = 20;
const LEARNING_RATE = 0.12;
const DECAY = 0.01;
/** A word is common if this many sentences have it. */
const COMMON_COUNT = 6;
/** Hiding words at random makes the cues carry weight, as they must on wording that is new. */
const WORD_DROPOUT = 0.3;
const FEATURE_DROPOUT = 0.3;
/** People run a rule and an aside together in one sentence. */
const JOINED_SHARE = 0.15;
/** Rules are far rarer in conversation than among the examples. Advice, which is worded like a rule, counts once. */
const NEGATIVE_WEIGHT = { sets: 3, revises: 0.6 };

/** Smaller weights than this many steps hardly count, and would double the file. */
const LEAST_STEPS = 3;

const POSITIVE_LABELS: Record<keyof Likelihoods, Example["label"][]> = {
  sets: ["rule", "change"],
  revises: ["withdrawal", "change"],
};

export function findCommonWords(examples: Example[]): Set<string> {
  const counts = new Map<string, number>();
  for (const { text } of examples)
    for (const word of new Set(readWords(text))) counts.set(word, (counts.get(word) ?? 0) + 1);
  return new Set([...counts.keys()].filter((word) => (counts.get(word) ?? 0) >= COMMON_COUNT).sort());
}

/** Logistic regression by AdaGrad. The same examples always give the same weights. */
function fitWeights(examples: Example[], target: keyof Likelihoods): Float64Array {
  const random = seedRandom();
  const common = findCommonWords(examples);
  const rows = examples.map((example) => ({ ...example, words: readWords(example.text) }));
  const chatter = rows.filter(({ label, words }) => label === "chatter" && !words.includes("?"));
  const languages = [...new Set(rows.map(({ language }) => language))];
  const asides = new Map(languages.map((name) => [name, chatter.filter(({ language }) => language === name)]));
  const weights = new Float64Array(FEATURE_COUNT);
  const squares = new Float64Array(FEATURE_COUNT).fill(0.5);
  const step = (indexes: number[], error: number): void => {
    for (const index of indexes) {
      const weight = weights[index] ?? 0;
      const gradient = error + DECAY * weight;
      const square = (squares[index] ?? 0) + gradient ** 2;
      squares[index] = square;
      weights[index] = weight - (LEARNING_RATE * gradient) / Math.sqrt(square);
    }
  };
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const shuffled = rows.map((row) => ({ ...row, order: random() })).sort((a, b) => a.order - b.order);
    for (const { words, label, language } of shuffled) {
      const choices = random() < JOINED_SHARE ? (asides.get(language) ?? []) : [];
      const aside = choices[Math.floor(random() * choices.length)]?.words;
      const joined = aside && (random() < 0.3 ? [...aside, ",", ...words] : [...words, ",", ...aside]);
      const { wording, shape } = extractFeatures(
        joined ?? words,
        (word) => common.has(word) && random() >= WORD_DROPOUT,
      );
      const features: Features = { wording: wording.filter(() => random() >= FEATURE_DROPOUT), shape };
      const likelihood = predict(weights, features);
      const error = POSITIVE_LABELS[target].includes(label)
        ? likelihood - 1
        : likelihood * Math.min(label === "advice" ? 1 : Number.POSITIVE_INFINITY, NEGATIVE_WEIGHT[target]);
      step(features.shape, error);
      step(features.wording, error * scaleWording(features));
    }
  }
  return weights;
}

/** Both regressions, as the classifier decodes them. */
export function encodeWeights(examples: Example[]): string {
  const [sets, revises] = [fitWeights(examples, "sets"), fitWeights(examples, "revises")];
  const bytes: number[] = [];
  for (const [index, weight] of sets.entries()) {
    const steps = [weight, revises[index] ?? 0].map((value) =>
      Math.max(-127, Math.min(127, Math.round(value / WEIGHT_STEP))),
    );
    if (steps.some((count) => Math.abs(count) >= LEAST_STEPS)) bytes.push(index, index >> 8, index >> 16, ...steps);
  }
  return Buffer.from(bytes).toString("base64");
}

function seedRandom(): () => number {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
