import { fileURLToPath } from "node:url";
import { chromiumFlags, findUnreadySandboxHelper } from "../gateway/runtime/chromium.ts";
import { ensureElectron } from "../gateway/runtime/electron-binary.ts";
import { hasDisplay } from "../gateway/runtime/linux-packages.ts";
import { runProgram } from "../gateway/runtime/programs.ts";

/** Starts the desktop app from plain Node, and resolves to its exit code. */
export async function launchWindow(args: string[]): Promise<number | "no-display"> {
  if (!hasDisplay()) return "no-display";
  const appFolder = fileURLToPath(new URL("..", import.meta.url));
  // Terminals inside other Electron apps can leave this set.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  try {
    const electron = ensureElectron();
    const helper = findUnreadySandboxHelper(electron);
    if (helper) {
      const fix = `sudo chown root "${helper}" && sudo chmod 4755 "${helper}"`;
      throw new Error(
        `The window's sandbox cannot start on this system yet. Run this once, then try again:\n\n  ${fix}\n`,
      );
    }
    // In a process group of its own: a signal to ours would kill Chromium's helpers, and it would abort mid-write.
    const detached = process.platform !== "win32";
    return await runProgram(electron, [appFolder, ...chromiumFlags(electron), ...args], { env, detached });
  } catch (error) {
    console.error(`tidemark: ${(error as Error).message}`);
    return 1;
  }
}
