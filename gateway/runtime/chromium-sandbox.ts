import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";

const setUserIdBit = 0o4000;

/** Chromium refuses to start its sandbox as root. */
export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/**
 * On Linux the sandbox needs user namespaces or, where they are restricted (as on Ubuntu 24.04), a helper that is
 * owned by root. Returns the helper's path if it is needed and not set up.
 */
export function findUnreadySandboxHelper(executable: string): string | undefined {
  if (process.platform !== "linux" || isRoot()) return undefined;
  const helper = join(dirname(executable), "chrome-sandbox");
  const stats = statSync(helper, { throwIfNoEntry: false });
  if (stats?.uid === 0 && stats.mode & setUserIdBit) return undefined;
  return spawnSync("unshare", ["--user", "--map-root-user", "true"]).status ? helper : undefined;
}
