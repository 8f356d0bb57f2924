import { type Stats, statSync } from "node:fs";

export const MISSING = "missing";

/** Changes whenever the file is written or replaced. */
export function readFileStamp(path: string): string {
  const stats = statIfPresent(path);
  return stats ? stampFrom(stats) : MISSING;
}

export function stampFrom({ ino, mtimeMs, size }: Stats): string {
  return `${ino}:${mtimeMs}:${size}`;
}

export function statIfPresent(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}
