import { asNumber, asRecord } from "../shared/json.ts";

/** What is known of some text without asking the provider. */
export interface Size {
  /** By tiktoken. */
  tokens: number;
  messages: number;
  bytes: number;
  /** The model's own replies are counted here alone, as providers encode them differently from their input. */
  replyTokens: number;
}

/** Turns a `Size` into a provider's tokens: the weights of tiktoken's count, each message, four bytes and a reply token. */
export type Calibration = readonly [number, number, number, number];

/** What was added between two calls, and how much the provider's count grew. */
export interface Growth {
  size: Size;
  reported: number;
}

export const UNCALIBRATED: Calibration = [1, 4, 0, 1];

/** For a request that must fit a model of which nothing is known: some count a third more than tiktoken does. */
const CAUTIOUS: Calibration = [0.4, 8, 1, 1.4];

export const NO_SIZE: Size = { tokens: 0, messages: 0, bytes: 0, replyTokens: 0 };

export function addSizes(a: Size, b: Size): Size {
  return {
    tokens: a.tokens + b.tokens,
    messages: a.messages + b.messages,
    bytes: a.bytes + b.bytes,
    replyTokens: a.replyTokens + b.replyTokens,
  };
}

export function scaled([tokens, messages, bytes, replies]: Calibration, factor: number): Calibration {
  return [tokens * factor, messages * factor, bytes * factor, replies * factor];
}

/** The prior counts as one modest observation along each axis, so that a few odd calls cannot swing the fit. */
const PRIOR_SIZES = [60, 0.5, 60, 60];
const SMALL_TOKENS = 50;
/** A step that the fit misses by more than this share counts for less: pruning, dropped thinking, a changed prompt. */
const OUTLIER_SHARE = 0.05;
const ROUNDS = 6;
/** No tokenizer is further from tiktoken than this; a step that is, measured something else. */
const PLAUSIBLE_RATIO = { min: 0.4, max: 8 };
const MAX_MESSAGE_OVERHEAD = 200;

export function estimate(calibration: Calibration, size: Size): number {
  return Math.round(dot(calibration, axesOf(size)));
}

export function cautiousIfUnknown(calibration: Calibration): Calibration {
  return calibration.every((weight, axis) => weight === UNCALIBRATED[axis]) ? CAUTIOUS : calibration;
}

/** A weighted, outlier-resistant least-squares fit, with no weight below zero. */
export function calibrate(steps: readonly Growth[], prior: Calibration = UNCALIBRATED): Calibration {
  const samples = steps.filter(isPlausible).map(({ size, reported }) => ({ axes: axesOf(size), reported }));
  if (samples.length === 0) return prior;
  const anchors = PRIOR_SIZES.map((size, axis) => ({
    axes: PRIOR_SIZES.map((_, other) => (other === axis ? size : 0)),
    reported: size * (prior[axis] ?? 0),
    weight: 1 / (SMALL_TOKENS * 20),
  }));
  let fit: readonly number[] = prior;
  for (let round = 0; round < ROUNDS; round++) {
    const weighted = samples.map(({ axes, reported }) => {
      const scale = reported + SMALL_TOKENS;
      const miss = round === 0 ? 0 : Math.abs(reported - dot(fit, axes)) / scale;
      return { axes, reported, weight: 1 / scale / Math.max(1, miss / OUTLIER_SHARE) };
    });
    fit = leastSquares([...weighted, ...anchors], fit);
  }
  return [fit[0] ?? 1, fit[1] ?? 0, fit[2] ?? 0, fit[3] ?? 0];
}

export function isCalibration(value: unknown): value is Calibration {
  return (
    Array.isArray(value) &&
    value.length === UNCALIBRATED.length &&
    value.every((weight) => weight >= 0 && weight < 1000)
  );
}

export function isSize(value: unknown): value is Size {
  return Object.keys(NO_SIZE).every((axis) => (asNumber(asRecord(value)[axis]) ?? -1) >= 0);
}

function isPlausible({ size, reported }: Growth): boolean {
  const tokens = size.tokens + size.replyTokens;
  const most = tokens * PLAUSIBLE_RATIO.max + size.messages * MAX_MESSAGE_OVERHEAD;
  return reported > tokens * PLAUSIBLE_RATIO.min && reported <= most;
}

/** Coordinate descent on the normal equations, which makes the floor at zero a plain `max`. */
function leastSquares(
  rows: { axes: number[]; reported: number; weight: number }[],
  start: readonly number[],
): number[] {
  const sum = (term: (row: (typeof rows)[number]) => number): number =>
    rows.reduce((total, row) => total + row.weight * term(row), 0);
  const gram = start.map((_, a) => start.map((_, b) => sum(({ axes }) => (axes[a] ?? 0) * (axes[b] ?? 0))));
  const target = start.map((_, a) => sum(({ axes, reported }) => (axes[a] ?? 0) * reported));
  const fit = [...start];
  for (let sweep = 0; sweep < 300; sweep++) {
    gram.forEach((line, axis) => {
      fit[axis] = Math.max(0, (fit[axis] ?? 0) + ((target[axis] ?? 0) - dot(line, fit)) / (line[axis] ?? 1));
    });
  }
  return fit;
}

function axesOf({ tokens, messages, bytes, replyTokens }: Size): number[] {
  return [tokens, messages, bytes / 4, replyTokens];
}

function dot(a: readonly number[], b: readonly number[]): number {
  return a.reduce((total, value, at) => total + value * (b[at] ?? 0), 0);
}
