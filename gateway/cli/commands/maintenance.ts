import { dirname, join, resolve } from "node:path";
import { type Command, Option } from "commander";
import { GatewayError } from "../../contract/errors.ts";
import { resolveRealPath } from "../../files/paths.ts";
import { socketAddress } from "../../server/socket-address.ts";
import { isListening } from "../../server/socket-client.ts";
import { formatCount } from "../../shared/format-number.ts";
import { openClawFinder } from "../../sources/openclaw/presence.ts";
import { examples } from "../arguments.ts";
import { describeCleanup, describeDiagnosis, describeTrash, describeUsage, formatBytes } from "../describe-storage.ts";
import { type GlobalOptions, type Invocation, printWarnings, withGateway } from "../kit.ts";
import { print, printJson } from "../output.ts";
import { canAsk, confirm } from "../terminal.ts";

const IN_A_HOME = /[\\/]agents[\\/]([^\\/]+)[\\/]sessions[\\/]sessions\.json$/;

interface StoreOptions extends GlobalOptions {
  store?: string;
  agent?: string;
  allAgents?: boolean;
}

interface CleanupOptions {
  dryRun?: boolean;
  enforce?: boolean;
  fixMissing?: boolean;
  fixDmScope?: boolean;
  activeKey?: string;
}

export function addMaintenanceCommands(program: Command, sessions: Command): void {
  sessions
    .command("delete <key>")
    .description("move a session and its files to the Trash")
    .action((key: string, _options, command: Command) =>
      withStore(command, async ({ gateway, report }) => {
        const item = await gateway.call("sessions.delete", { key });
        report(item, () => `Moved ${item.key} to the Trash. \`tidemark sessions restore\` brings it back.`);
      }),
    );
  sessions.command("restore <key>").description("bring a session back from the Trash").action(restore);
  sessions
    .command("cleanup")
    .description("apply the retention settings; what they remove goes to the Trash")
    .option("--dry-run", "list exactly what would be done, and change nothing")
    .option("--enforce", 'apply them even when session.maintenance.mode is "warn"')
    .option("--fix-missing", "also remove unprotected sessions whose transcript is missing")
    .option("--active-key <key>", "keep this session whatever its age")
    .addOption(new Option("--fix-dm-scope").hideHelp())
    .addHelpText(
      "after",
      examples("tidemark sessions cleanup --dry-run --all-agents", "tidemark sessions cleanup --enforce --store PATH"),
    )
    .action(cleanUp);

  program
    .command("storage")
    .description("show disk use by agent, kind of file and session")
    .action((_options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) =>
        report(await gateway.call("storage.usage", {}), describeUsage),
      ),
    );

  const trash = program.command("trash").description("list what is in the Trash, restore from it, or empty it");
  trash
    .command("list", { isDefault: true })
    .description("list the Trash, newest first; the same as no command")
    .action((_options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) =>
        report({ items: await gateway.call("trash.list", {}) }, ({ items }) => describeTrash(items)),
      ),
    );
  trash.command("restore <id>").description("bring back an item, by its id, key or file name").action(restore);
  trash
    .command("empty")
    .description("erase everything in the Trash for good")
    .option("--yes", "do not ask first")
    .action(emptyTrash);

  program
    .command("agents")
    .description("delete an agent")
    .command("delete <id>")
    .description("move an agent's sessions to the Trash and take it out of tidemark.json; its workspace stays")
    .action((agentId: string, _options, command: Command) =>
      withGateway(command, {}, async ({ gateway, report }) => {
        report(await gateway.call("agents.delete", { agentId }), (deleted) => {
          const moved = `${formatCount(deleted.sessionCount, "session")} of agent ${deleted.agentId}`;
          return [`Moved ${moved} (${formatBytes(deleted.bytes)}) to the Trash.`, ...deleted.notes].join("\n");
        });
      }),
    );

  program
    .command("doctor")
    .description(
      "check the config, session indexes, transcripts and locks; exits with 1 if an error or a warning is left",
    )
    .option("--fix", "put right what can be put right with nothing lost")
    .action(({ fix }: { fix?: boolean }, command: Command) =>
      withGateway(command, { diagnoses: true }, async ({ gateway, report }) => {
        const diagnosis = await gateway.call("doctor.run", { fix });
        report(diagnosis, describeDiagnosis);
        if (!diagnosis.ok) process.exitCode = 1;
      }),
    );
}

/** A store inside a home takes that home's settings, lock and Trash, and goes through its gateway if one is running. */
async function withStore(
  command: Command,
  work: (invocation: Invocation, agentId?: string) => Promise<void>,
): Promise<void> {
  const { store, home, agent, allAgents } = command.optsWithGlobals<StoreOptions>();
  if (store === "") throw new GatewayError("invalid", "--store is empty. It should name a sessions.json.");
  if (!store) {
    return withGateway(command, {}, (invocation) =>
      work(invocation, allAgents ? undefined : (agent ?? invocation.status.defaultAgentId)),
    );
  }
  const path = resolveRealPath(store);
  const agentId = IN_A_HOME.exec(path)?.[1];
  const itsHome = resolve(dirname(path), "../../..");
  if (!agentId) return withGateway(command, { store: path }, work);
  const isServed = await isListening(socketAddress(itsHome));
  if (home === undefined || resolveRealPath(home) === itsHome) command.parent?.parent?.setOptionValue("home", itsHome);
  else if (isServed || openClawFinder(itsHome, join(itsHome, "openclaw.json"))()) {
    throw new GatewayError(
      "busy",
      `Tidemark is running on ${itsHome}, which holds that session index. Leave out --home.`,
    );
  }
  return withGateway(command, { store: isServed ? undefined : path }, (invocation) => work(invocation, agentId));
}

function restore(id: string, _options: unknown, command: Command): Promise<void> {
  return withStore(command, async ({ gateway, report }) => {
    report(await gateway.call("trash.restore", { id }), ({ key, title }) => `Restored ${key ?? title}.`);
  });
}

async function cleanUp({ fixDmScope, ...options }: CleanupOptions, command: Command): Promise<void> {
  if (fixDmScope) {
    throw new GatewayError(
      "invalid",
      "--fix-dm-scope is not supported, and nothing was changed. Remove a session left by an earlier session.dmScope with `tidemark sessions delete KEY`.",
    );
  }
  return withStore(command, async ({ gateway, json }, agentId) => {
    const cleanup = await gateway.call("cleanup.run", { ...options, agentId });
    const { reports, notes } = cleanup;
    printWarnings(notes);
    if (!json) return print(describeCleanup(cleanup));
    const { allAgents } = command.optsWithGlobals<StoreOptions>();
    const dryRun = options.dryRun ?? false;
    printJson(allAgents ? { allAgents, mode: reports[0]?.mode ?? null, dryRun, stores: reports } : reports[0]);
  });
}

function emptyTrash({ yes }: { yes?: boolean }, command: Command): Promise<void> {
  return withGateway(command, {}, async ({ gateway, report }) => {
    const ids = (await gateway.call("trash.list", {})).map(({ id }) => id);
    if (ids.length > 0 && !yes) {
      if (!canAsk()) throw new GatewayError("invalid", "Emptying the Trash cannot be undone. Add --yes to go ahead.");
      if (!(await confirm(`Erase ${formatCount(ids.length, "item")} for good?`))) {
        throw new GatewayError("cancelled", "Nothing was erased.");
      }
    }
    const erased = await gateway.call("trash.erase", { ids });
    report(erased, () => `Erased ${formatCount(erased.count, "item")} (${formatBytes(erased.bytes)}).`);
  });
}
