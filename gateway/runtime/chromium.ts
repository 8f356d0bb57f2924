import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

const SET_USER_ID_BIT = 0o4000;

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** The switches without which this Electron would not start cleanly here. */
export function chromiumFlags(executable: string): string[] {
  // conda-forge's build has the system's GL library in place of Chromium's, so its GPU process would fail three times at
  // every start. That Chromium's is absent proves nothing: from Electron 44 on, it is inside the executable.
  const has = (name: string): boolean => existsSync(join(dirname(executable), name));
  const lacksGl = has("libGLESv2.so.2") && !has("libGLESv2.so");
  return [
    // Chromium refuses to start its sandbox as root.
    ...(isRoot() ? ["--no-sandbox"] : []),
    ...(lacksGl ? ["--disable-gpu", "--disable-software-rasterizer"] : []),
  ];
}

/**
 * On Linux the sandbox needs user namespaces or, where they are restricted (as on Ubuntu 24.04), a helper that is
 * owned by root. Returns the helper's path if it is needed and not set up.
 */
export function findUnreadySandboxHelper(executable: string): string | undefined {
  if (process.platform !== "linux" || isRoot()) return undefined;
  const helper = join(dirname(executable), "chrome-sandbox");
  const stats = statSync(helper, { throwIfNoEntry: false });
  if (stats?.uid === 0 && stats.mode & SET_USER_ID_BIT) return undefined;
  return spawnSync("unshare", ["--user", "--map-root-user", "true"]).status ? helper : undefined;
}
