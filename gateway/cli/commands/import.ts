import { resolve } from "node:path";
import type { Command } from "commander";
import { formatCount } from "../../shared/format-number.ts";
import { examples } from "../arguments.ts";
import { printWarnings, withGateway } from "../kit.ts";

export function addImportCommand(program: Command): void {
  program
    .command("import <file>")
    .description("copy a transcript of OpenClaw, Claude Code, Codex or pi into the data folder")
    .option("--key <key>", "the new session's key (default: made from the file's name)")
    .addHelpText("after", examples("tidemark import session.jsonl --key agent:main:refactor"))
    .action((file: string, { key }: { key?: string }, command: Command) =>
      withGateway(command, { create: true }, async ({ gateway, report }) => {
        const result = await gateway.call("sessions.import", { file: resolve(file), key });
        const { session, entryCount, problems } = result;
        printWarnings(problems);
        report(
          { ...session, entryCount, problems },
          () => `Imported ${formatCount(entryCount, "entry", "entries")} as ${session.key}.`,
        );
      }),
    );
}
