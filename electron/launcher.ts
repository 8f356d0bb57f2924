#!/usr/bin/env node
import { keepCompiledCode } from "../gateway/runtime/compile-cache.ts";

/** The `tidemark` command. Both halves load lazily, so that a quick command pays for nothing that opens a window. */
async function launch(args: string[]): Promise<void> {
  const namesOnlyHome = args[0] === "--home" ? args.length === 2 : args.length === 1 && args[0]?.startsWith("--home=");
  const namesTranscript = args.length === 1 && args[0]?.endsWith(".jsonl");

  if (args.length === 0 || namesOnlyHome || namesTranscript) {
    const { launchWindow } = await import("./launch-window.ts");
    const exitCode = await launchWindow(args);
    if (exitCode !== "no-display") process.exit(exitCode);
    const instead = namesTranscript ? "importing the transcript without one" : "serving it to a browser instead";
    console.error(`There is no display to open a window on, so Tidemark is ${instead}.`);
    process.argv.splice(2, 0, ...(namesTranscript ? ["import"] : ["serve", "--port", "0", "--remember"]));
  }
  await import("../gateway/cli/main.ts");
}

keepCompiledCode();
void launch(process.argv.slice(2));
