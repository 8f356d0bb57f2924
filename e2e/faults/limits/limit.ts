import type { Scene } from "./scene.ts";

export const KB = 2 ** 10;
export const MB = 2 ** 20;

export interface Limit {
  name: string;
  /** The first is within the limit; the others are just past it, and far past. */
  sizes: [within: number, ...past: number[]];
  /** Prepares what should not count as the gateway's time. */
  arrange?(scene: Scene, size: number): unknown;
  /** What it returns, as JSON, or the message of what it throws, is the outcome. */
  act(scene: Scene, size: number): Promise<unknown>;
  within: RegExp;
  past: RegExp;
}

/** Exactly this many characters of words. */
export function prose(length: number): string {
  return "The tide came in late. ".repeat(Math.ceil(length / 23)).slice(0, length);
}

/** `template` with its "@" replaced by words, so that it has this length. */
export function padded(template: string, length: number): string {
  return template.split("@").join(prose(length - template.length + 1));
}

export function nested(levels: number): string {
  return "[".repeat(levels) + "]".repeat(levels);
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** How often each outcome came, as `{"202":120,"429":1}`. */
export function tally(outcomes: unknown[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const outcome of outcomes.map(String).sort()) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
}
