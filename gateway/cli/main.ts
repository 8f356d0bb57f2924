import { CommanderError } from "commander";
import { listRemedies, toWireError } from "../contract/errors.ts";
import { flushOutput, tolerateClosedPipes, warn } from "./output.ts";
import { createProgram } from "./program.ts";
import { describeRemedy } from "./remedies.ts";
import { EXIT_INTERRUPTED } from "./terminal.ts";

function fail(error: unknown): number {
  // Commander has already printed its message, or the help.
  if (error instanceof CommanderError) return error.exitCode;
  const failure = toWireError(error);
  warn(`tidemark: ${failure.message}`);
  for (const step of listRemedies(failure).flatMap((remedy) => describeRemedy(remedy) ?? [])) warn(`  ${step}`);
  return failure.code === "cancelled" ? EXIT_INTERRUPTED : 1;
}

async function runCommand(): Promise<void> {
  try {
    // Left to itself, commander misreads the arguments under Electron's Node.
    await createProgram().parseAsync(process.argv.slice(2), { from: "user" });
  } catch (error) {
    process.exitCode = fail(error);
  }
  await flushOutput();
  process.exit();
}

tolerateClosedPipes();
// Node calls its own SQLite experimental, which is nothing that a user can act on.
process.removeAllListeners("warning").on("warning", ({ name, message }) => {
  if (name !== "ExperimentalWarning") warn(`Warning: ${message}`);
});
void runCommand();
