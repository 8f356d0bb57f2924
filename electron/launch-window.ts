import { fileURLToPath } from "node:url";
import { ensureElectron } from "../gateway/runtime/electron-binary.ts";
import { hasDisplay } from "../gateway/runtime/linux-packages.ts";
import { runProgram } from "../gateway/runtime/programs.ts";

/** Starts the desktop app from plain Node, and resolves to its exit code. */
export async function launchWindow(args: string[]): Promise<number | "no-display"> {
  if (!hasDisplay()) return "no-display";
  const appFolder = fileURLToPath(new URL("..", import.meta.url));
  // Chromium refuses to start its sandbox as root.
  const flags = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  // Terminals inside other Electron apps can leave this set.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  try {
    return await runProgram(ensureElectron(), [appFolder, ...flags, ...args], { env });
  } catch (error) {
    console.error(`tidemark: ${(error as Error).message}`);
    return 1;
  }
}
