import type { Command } from "commander";
import type { SourceView } from "../../contract/sources.ts";
import { formatNumber } from "../../shared/format-number.ts";
import { examples } from "../arguments.ts";
import { formatTable } from "../format.ts";
import { printWarnings, resolveHome, withGateway } from "../kit.ts";

export function addSourcesCommands(program: Command): void {
  const sources = program
    .command("sources")
    .description("list the programs whose sessions are shown, or switch one off")
    .addHelpText("after", examples("tidemark sources", "tidemark sessions --source codex", "tidemark sources off pi"));

  sources
    .command("list", { isDefault: true })
    .description("list the sources; the same as no command")
    .action((_options, command: Command) => {
      const isAlone = resolveHome(command).source === "given";
      return withGateway(command, { programs: !isAlone }, async ({ gateway, report }) => {
        const listed = (await gateway.call("sources.list", {})).slice(0, isAlone ? 1 : undefined);
        printWarnings(listed.flatMap(({ problem }) => problem ?? []));
        report({ sources: listed }, describe);
      });
    });

  for (const state of ["on", "off"]) {
    sources
      .command(`${state} <id>`)
      .description(state === "on" ? "show a program's sessions again" : "stop reading a program's sessions")
      .action((id: string, _options, command: Command) =>
        withGateway(command, { programs: true, noHome: true }, async ({ gateway, report }) =>
          report({ sources: await gateway.call("sources.set", { id, enabled: state === "on" }) }, describe),
        ),
      );
  }

  sources
    .command("continue <key>")
    .description("copy a session of any source into Tidemark's data folder, to go on with it there")
    .option("--key <key>", "the copy's key (default: made from the session's title)")
    .action((key: string, options: { key?: string }, command: Command) =>
      withGateway(command, { programs: true }, async ({ gateway, report }) =>
        report(
          await gateway.call("sources.continue", { key, newKey: options.key }),
          (copy) => `Copied to ${copy.key} in ${copy.home}.`,
        ),
      ),
    );
}

function describe({ sources }: { sources: SourceView[] }): string {
  const rows = sources.map(({ id, name, enabled, found, sessionCount, path }) => [
    id,
    name,
    (!enabled && "off") || (found ? formatNumber(sessionCount) : "not found"),
    path,
  ]);
  return formatTable([["ID", "NAME", "SESSIONS", "FOLDER"], ...rows], [2]);
}
