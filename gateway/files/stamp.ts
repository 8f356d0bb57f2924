import { type Stats, statSync } from "node:fs";

export const MISSING = "missing";

/** Changes whenever the file is written or replaced. */
export function stampOf(path: string): string {
  const stats = statIfPresent(path);
  return stats ? stampFrom(stats) : MISSING;
}

export function stampFrom({ ino, mtimeMs, size }: Stats): string {
  return `${ino}:${mtimeMs}:${size}`;
}

export function statIfPresent(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

export function isDiskFull(error: unknown): boolean {
  return hasCode(error, "ENOSPC", "EDQUOT", "EFBIG");
}

/** For `.catch()`: a file that is not there gives undefined, and any other failure stays one. */
export function ignoreMissing(error: unknown): undefined {
  if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
  throw error;
}
