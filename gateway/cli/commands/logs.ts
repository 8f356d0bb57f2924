import type { Command } from "commander";
import { resolveRealPath } from "../../files/paths.ts";
import { userFolders } from "../../host/user-folders.ts";
import { parseRecord } from "../../shared/json.ts";
import { examples, wholeNumber } from "../arguments.ts";
import { oneLine } from "../format.ts";
import { type GlobalOptions, resolveHome } from "../kit.ts";
import { isOutputOpen, print, printJson, warn } from "../output.ts";
import { onInterrupt } from "../terminal.ts";

interface LogOptions extends GlobalOptions {
  follow?: boolean;
  limit: number;
}

export function addLogsCommand(program: Command): void {
  program
    .command("logs")
    .description("print the data folder's log; with --json, one object a line")
    .option("-f, --follow", "keep printing what is added, until Ctrl-C")
    .option("--limit <count>", "how many earlier lines to print", wholeNumber(0), 200)
    .addHelpText("after", examples("tidemark logs --follow", "tidemark logs --json --limit 1000"))
    .action((_options, command: Command) => printLog(resolveHome(command).path, command.optsWithGlobals<LogOptions>()));
}

/** Needs no gateway, so it works when nothing else does. */
async function printLog(home: string, { follow = false, limit, json }: LogOptions): Promise<void> {
  const [{ logFile }, { readLog }] = await Promise.all([import("../../host/log.ts"), import("../log-tail.ts")]);
  const path = logFile(userFolders(), resolveRealPath(home));
  let following = follow;
  onInterrupt(() => {
    following = false;
  });

  let first = true;
  for await (const lines of readLog(path, () => following && isOutputOpen())) {
    if (first && lines.length === 0) warn(`Nothing is logged yet for ${home}.`);
    for (const line of first ? lines.slice(Math.max(0, lines.length - limit)) : lines) {
      const record = parseRecord(line) ?? { msg: line };
      if (json) printJson(record, 0);
      else print(describe(record));
    }
    first = false;
  }
}

function describe({ time = "", level = "", msg = "", pid: _pid, ...fields }: Record<string, unknown>): string {
  const details = Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return oneLine([time, String(level).toUpperCase(), msg, ...details].join(" "), Number.POSITIVE_INFINITY);
}
