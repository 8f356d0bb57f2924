import { FEATURE_COUNT, type FeatureGroup } from "./features.ts";

/** What a sentence can be besides chatter, whose logit is always 0. A feature has a weight for each. */
export const CLASSES = ["rule", "change", "withdrawal", "request"] as const;
/** Weights are stored as signed bytes, in steps of this size. */
export const WEIGHT_STEP = 1 / 48;
const LONGEST_GAP = 255;
const RECORD_BYTES = 1 + CLASSES.length;

/** Multinomial logistic regression: the probability of each of `CLASSES`. */
export function predict(weights: Int8Array | Float32Array, features: FeatureGroup[], step = 1): number[] {
  const odds = CLASSES.map((_name, offset) => {
    let logit = 0;
    for (const { indexes, value } of features) {
      for (const index of indexes) logit += value * (weights[index * CLASSES.length + offset] ?? 0);
    }
    return Math.exp(step * logit);
  });
  const total = odds.reduce((sum, value) => sum + value, 1);
  return odds.map((value) => value / total);
}

/** Only features that have weights are stored, each as its distance from the one before, then its weights. */
export function encodeWeights(weights: Int8Array): string {
  const bytes: number[] = [];
  for (let [index, last] = [0, 0]; index < FEATURE_COUNT; index++) {
    const start = index * CLASSES.length;
    if (index - last < LONGEST_GAP && CLASSES.every((_name, offset) => !weights[start + offset])) continue;
    bytes.push(index - last, ...weights.subarray(start, start + CLASSES.length));
    last = index;
  }
  return Buffer.from(bytes).toString("base64");
}

export function decodeWeights(encoded: string): Int8Array {
  const weights = new Int8Array(FEATURE_COUNT * CLASSES.length);
  const bytes = Buffer.from(encoded, "base64");
  const features = new Int32Array(weights.buffer);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let [at, index] = [0, 0]; at < bytes.length; at += RECORD_BYTES) {
    index += bytes[at] ?? 0;
    features[index] = view.getInt32(at + 1, true);
  }
  return weights;
}
