import type { ModelFailure } from "./types.ts";

// Every function here takes an error's text in lower case, with underscores and digit grouping removed.

type Sizes = Pick<ModelFailure, "tokens" | "outputTokens" | "limit">;

/** Numbers that are no size: codes, and amounts by which a limit was passed. */
const NOT_A_SIZE =
  /(?:code|status|error|http|\bby)["':=( ]+\d+|(?<=exceeds limit )\(\d{4}\)|\b[45]\d\d (?=[a-z{])(?!tokens|in the|for the|output|input)/g;
/** A count on its own, not part of a name such as "llama-3.1-405b". */
const COUNT = /(?<![a-z\d./-])\d{3,9}(?![a-z\d-]|\.\d)/g;

const OUTPUT = [
  /(\d+) (?:tokens )?(?:in|for) the (?:completion|output)/,
  /(\d+) [`']?(?:output|completion|max new) tokens/,
  /max (?:new |completion |output )?tokens[`']?(?: is too large| of)?[:=( ]+(\d+)/,
];
const LIMIT = [
  /(?:maximum|\bmax\b|limit|context (?:length|size|window)|n ctx|<=|at most|less than|up to)(?:(?!request|\bgot\b|\bhas\b|exceeded)[^\d.]){0,45}(?:1, ?)?(\d{3,})/,
  /(\d{3,})[ -](?:tokens? )?(?:max|limit|context)/,
  /\[\d, ?(\d{3,})\]/,
];

function firstNumber(words: string, patterns: RegExp[]): number | undefined {
  const match = patterns.map((pattern) => pattern.exec(words)).find(Boolean);
  return match ? Number(match[1]) : undefined;
}

const countsIn = (words: string): number[] => [...new Set(words.match(COUNT)?.map(Number))];

/** The request's size and the window, as far as an overflow error names them. */
export function readOverflowSizes(text: string): Sizes {
  const sum = /(\d+) \+ (\d+) > (\d+)/.exec(text);
  if (sum) return { tokens: Number(sum[1]) + Number(sum[2]), outputTokens: Number(sum[2]), limit: Number(sum[3]) };
  if (/characters|\bchars\b|string|array/.test(text) && !/\d tokens/.test(text)) return {};

  const words = text.replace(NOT_A_SIZE, " ");
  const counts = countsIn(words);
  const outputTokens = firstNumber(words, OUTPUT);
  if (counts.length === 2 && outputTokens === undefined)
    return { tokens: Math.max(...counts), limit: Math.min(...counts) };

  const limit = firstNumber(words.replaceAll(/max (?:new |completion |output )?tokens/g, "allowance"), LIMIT);
  const largest = Math.max(0, ...counts.filter((count) => count !== limit && count !== outputTokens));
  // Some providers give the total, and others only its parts.
  const isInputOnly = largest <= (limit ?? 0) || new RegExp(`${largest} \\W?input`).test(words);
  const tokens = isInputOnly ? largest + (outputTokens ?? 0) : largest;
  return { tokens: tokens > (limit ?? 0) ? tokens : undefined, outputTokens, limit };
}

/** The highest output allowance that the model takes: the smallest count named. */
export function readOutputCap(words: string): number | undefined {
  const counts = countsIn(words.replace(NOT_A_SIZE, " "));
  return counts.length > 0 ? Math.min(...counts) : undefined;
}

/** OpenRouter reserves credit for the whole output allowance. It names what each of its upstreams could be paid for. */
export function readAffordableOutput(words: string): number | undefined {
  return firstNumber(words, [/can only afford (\d+)/]);
}

/** Set only when one request is larger than the whole allowance. */
export function readRateSizes(words: string): Sizes | undefined {
  const limit = firstNumber(words, [/limit:? (\d+)/]);
  const tokens = firstNumber(words, [/requested:? ~?(\d+)/]);
  return limit !== undefined && tokens !== undefined && tokens > limit ? { tokens, limit } : undefined;
}

/** "Try again in 1m4.5s", in milliseconds. */
export function readWait(words: string): number | undefined {
  const match = /(?:again|retry) (?:in|after) (?:(\d+)m(?=\d))?([\d.]+) ?(ms|s)/.exec(words);
  return match
    ? Math.ceil(Number(match[1] ?? 0) * 60_000 + Number(match[2]) * (match[3] === "ms" ? 1 : 1000))
    : undefined;
}
