import type { Command } from "commander";
import { keyOf } from "../data/homes.ts";
import type { RunCommand } from "./timings.ts";

const key = keyOf(0);

/** The full name of each command that does something itself. */
export function commandsUnder(command: Command, name = command.name()): string[] {
  if (command.commands.length === 0) return [name];
  return command.commands.flatMap((child) => commandsUnder(child, `${name} ${child.name()}`));
}

/** Runs each command once, on the long session where it takes one. */
export async function tourCommands(run: RunCommand, file: string): Promise<void> {
  const plain = ["status", "sessions list", "sessions list --json --limit all", "sessions cleanup --dry-run"];
  for (const name of [...plain, "doctor", "storage", "logs"]) await run(name);
  for (const name of ["context", "compact", "undo", "export --format md"]) await run(name, key);
  for (const verb of ["pin", "unpin", "archive", "unarchive", "fork"]) await run(`sessions ${verb}`, key);
  await run("sessions rename", key, "The long one");
  await run("search", "warehouse");
  await run("send", key, "Go on.");
  await run("import", file, "--key", "agent:spare:copy");
  await run("agents delete", "spare");

  for (const name of ["usage", "sources list", "protect"]) await run(name);
  for (const state of ["off", "on"]) await run(`sources ${state}`, "pi");
  for (const name of ["rules", "handoff"]) await run(name, key);
  const rule = JSON.parse(await run("rules add", key, "Ask Omar first.", "--json"));
  for (const verb of ["keep", "retire"]) await run(`rules ${verb}`, key, rule.id);
  const { items } = JSON.parse(await run("attention --json"));
  await run("attention dismiss", items[0].id);
  await run("attention restore");

  const { id } = JSON.parse(await run("cron add", "Check", "Check the stock.", "--every", "1h", "--json"));
  await run("cron list");
  for (const verb of ["allow", "pause", "resume", "run", "runs", "remove"]) await run(`cron ${verb}`, id);

  const { transcripts } = JSON.parse(await run("sessions timeline", key, "--json"));
  await run("sessions reset", key);
  await run("sessions continue", key, transcripts.at(-1).transcriptId);
  for (const restore of ["sessions restore", "trash restore"]) {
    await run("sessions delete", key);
    await run(restore, key);
  }
  await run("trash list");
  await run("trash empty", "--yes");
}
