import { accessSync, constants, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { hasCode, ignoreMissing } from "./errors.ts";

export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps !== ".." && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}

/** The path with links resolved as far as it exists. */
export function resolveRealPath(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync.native(absolute);
  } catch (error) {
    ignoreMissing(error);
    return dirname(absolute) === absolute ? absolute : join(resolveRealPath(dirname(absolute)), basename(absolute));
  }
}

/** The last part of a path that may have been written on another system. */
export function fileNameOf(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

/** False for a folder that does not exist yet. */
export function isReadOnly(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch (error) {
    return !hasCode(error, "ENOENT");
  }
}
