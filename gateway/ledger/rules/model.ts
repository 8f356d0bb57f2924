import { FEATURE_COUNT, type FeatureGroup } from "./features.ts";

/** What a sentence can be besides chatter, whose logit is always 0. A feature has a weight for each. */
export const CLASSES = ["rule", "change", "withdrawal", "request"] as const;
/** Weights are stored as signed bytes, in steps of this size. */
export const WEIGHT_STEP = 1 / 48;
const BUCKET_SIZE = 128;
const BUCKET_COUNT = FEATURE_COUNT / BUCKET_SIZE;
const OFFSET_BYTES = 4;
const HEADER_BYTES = (BUCKET_COUNT + 1) * OFFSET_BYTES;
const RECORD_BYTES = 1 + CLASSES.length;

export interface Weights {
  values: Int8Array | Float32Array;
  /** What a value of 1 stands for. */
  step: number;
  /** Where a feature's values start, or -1 if it has none. */
  locate(index: number): number;
}

/** Multinomial logistic regression: the probability of each of `CLASSES`. */
export function predict({ values, step, locate }: Weights, features: FeatureGroup[]): number[] {
  const logits = CLASSES.map(() => 0);
  for (const { indexes, value } of features) {
    for (const index of indexes) {
      const start = locate(index);
      for (let at = 0; start >= 0 && at < CLASSES.length; at++)
        logits[at] = (logits[at] ?? 0) + value * (values[start + at] ?? 0);
    }
  }
  const odds = logits.map((logit) => Math.exp(step * logit));
  const total = odds.reduce((sum, value) => sum + value, 1);
  return odds.map((value) => value / total);
}

/**
 * A hash table that is read as it is stored, since a hook has no time to build one. First comes each bucket's offset,
 * then a record for each feature that has weights: its place in its bucket, and its weights. Features come in order.
 */
export function encodeWeights(features: { index: number; steps: number[] }[]): string {
  const bytes = Buffer.alloc(HEADER_BYTES + features.length * RECORD_BYTES);
  let [bucket, at] = [0, HEADER_BYTES];
  const startBucketsThrough = (last: number): void => {
    for (; bucket <= last; bucket++) bytes.writeUInt32LE(at, bucket * OFFSET_BYTES);
  };
  for (const { index, steps } of features) {
    startBucketsThrough(Math.floor(index / BUCKET_SIZE));
    bytes.set([index % BUCKET_SIZE, ...steps], at);
    at += RECORD_BYTES;
  }
  startBucketsThrough(BUCKET_COUNT);
  return bytes.toString("base64");
}

export function decodeWeights(encoded: string): Weights {
  const bytes = Buffer.from(encoded, "base64");
  const offsets = new DataView(bytes.buffer, bytes.byteOffset, HEADER_BYTES);
  const locate = (index: number): number => {
    const place = index % BUCKET_SIZE;
    const entry = ((index - place) / BUCKET_SIZE) * OFFSET_BYTES;
    const end = offsets.getUint32(entry + OFFSET_BYTES, true);
    for (let at = offsets.getUint32(entry, true); at < end; at += RECORD_BYTES) if (bytes[at] === place) return at + 1;
    return -1;
  };
  return { values: new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length), step: WEIGHT_STEP, locate };
}
