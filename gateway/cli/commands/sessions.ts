import { type Command, Help, InvalidArgumentError, Option } from "commander";
import type { Params } from "../../contract/gateway.ts";
import { SESSION_ORDERS, type SessionOrder, type SessionRecord, type SessionRecords } from "../../contract/sessions.ts";
import { HOME_SOURCE } from "../../contract/sources.ts";
import { formatCount, formatNumber } from "../../shared/format-number.ts";
import { examples, wholeNumber } from "../arguments.ts";
import { formatAge, formatContextUse, formatTable, oneLine } from "../format.ts";
import { type Invocation, resolveHome, withGateway } from "../kit.ts";
import { print, printJson, warn } from "../output.ts";

interface ListOptions {
  agent?: string;
  allAgents?: boolean;
  store?: string;
  source?: string;
  active?: number;
  limit: number | "all";
  sort?: SessionOrder;
  codex?: boolean;
  verbose?: boolean;
}

const LIST_ONLY = ["active", "source", "limit", "sort", "codex"];

type Change = Omit<Params<"sessions.patch">, "key">;

const VERBS: { name: string; description: string; change: Change; done: string }[] = [
  { name: "pin", description: "keep a session at the top of the list", change: { pinned: true }, done: "Pinned" },
  { name: "unpin", description: "remove a session's pin", change: { pinned: false }, done: "Unpinned" },
  {
    name: "archive",
    description: "put a session away, keeping all of it",
    change: { archived: true },
    done: "Archived",
  },
  { name: "unarchive", description: "bring an archived session back", change: { archived: false }, done: "Unarchived" },
];

export function addSessionsCommand(program: Command): Command {
  const sessions = program
    .command("sessions")
    .description("list sessions, pinned first and then newest, or change one")
    .option("--agent <id>", "this agent's sessions (default: the default agent's)")
    .addOption(new Option("--all-agents", "every agent's sessions").conflicts(["agent", "store"]))
    .addOption(
      new Option("--source <id>", 'this source\'s sessions, or "all": see tidemark sources').conflicts([
        "agent",
        "store",
      ]),
    )
    .option("--store <path>", "use this sessions.json")
    .option("--active <minutes>", "only those updated within this many minutes", wholeNumber(1))
    .option("--limit <count>", 'the most to list, or "all"', parseLimit, 100)
    .addOption(new Option("--sort <order>", "what comes first (default: recency)").choices(SESSION_ORDERS))
    .option("--codex", "print JSON in Codex's thread shape, with times in seconds")
    .option("--verbose", "name the session indexes that were read, on stderr")
    .addHelpText(
      "after",
      examples("tidemark sessions --active 120", "tidemark sessions --json --limit all", "tidemark sessions pin KEY"),
    );

  // Commander hands a command's options on to those below it, where `cleanup --limit 5` would clean up everything.
  sessions.hook("preAction", (_sessions, command) => {
    const given = LIST_ONLY.find((name) => sessions.getOptionValueSource(name) === "cli");
    if (given && command.name() !== "list") command.error(`error: option '--${given}' is only for listing sessions`);
  });
  sessions.configureHelp({
    ...sessions.configureHelp(),
    visibleGlobalOptions(command) {
      const options = Help.prototype.visibleGlobalOptions.call(this as Help, command);
      return options.filter((option) => command.name() === "list" || !LIST_ONLY.includes(option.name()));
    },
  });

  sessions
    .command("list", { isDefault: true })
    .description("list sessions; the same as no command")
    .allowExcessArguments()
    .action((_options, command: Command) => {
      if (command.args.length > 0) command.error(`error: unknown command 'sessions ${command.args[0]}'`);
      const options = command.optsWithGlobals<ListOptions>();
      // With --home, all is that home alone.
      const source = options.source === "all" && resolveHome(command).source === "given" ? HOME_SOURCE : options.source;
      const programs = source !== undefined && source !== HOME_SOURCE;
      return withGateway(command, { store: options.store, programs, noHome: programs }, (invocation) =>
        list(invocation, { ...options, source }, resolveHome(command).source === "given"),
      );
    });

  for (const { name, description, change, done } of VERBS) {
    sessions
      .command(`${name} <key>`)
      .description(description)
      .action((key: string, _options, command: Command) => patch(command, key, change, done));
  }
  sessions
    .command("rename <key> <label>")
    .description('give a session a title; "" removes it')
    .action((key: string, label: string, _options, command: Command) =>
      patch(command, key, { label: label.trim() || null }, "Renamed"),
    );
  return sessions;
}

function parseLimit(text: string): number | "all" {
  if (text.toLowerCase() === "all") return "all";
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It should be a whole number, 1 or more, or "all".');
}

function patch(command: Command, key: string, change: Change, done: string): Promise<void> {
  return withGateway(command, { store: command.optsWithGlobals<ListOptions>().store }, async ({ gateway, report }) => {
    report(await gateway.call("sessions.patch", { key, ...change }), (session) => `${done} ${session.key}.`);
  });
}

async function list({ gateway, status, json }: Invocation, options: ListOptions, isHomeGiven: boolean): Promise<void> {
  const { store, codex, source } = options;
  const allAgents = options.allAgents || source !== undefined;
  const limit = options.limit === "all" ? undefined : options.limit;
  const agentId = options.agent ?? (allAgents || store ? undefined : status.defaultAgentId);
  const recount = !json && !codex;
  const records = await gateway.call("sessions.records", {
    agentId,
    source,
    activeMinutes: options.active,
    sort: options.sort,
    limit,
    recount,
  });
  const { stores, sessions, totalCount } = records;
  if (options.verbose) for (const { path } of stores) warn(`Read ${path}`);

  if (json || codex) {
    return printJson({
      ...(allAgents ? { path: null, stores, allAgents } : { path: stores[0]?.path ?? null }),
      count: sessions.length,
      totalCount,
      limitApplied: limit ?? null,
      hasMore: sessions.length < totalCount,
      activeMinutes: options.active ?? null,
      sessions: codex ? sessions.map(toCodexThread) : sessions,
    });
  }
  print(describe(records));
  if (sessions.some(({ windowIsGuess }) => windowIsGuess))
    print("* The window is not stored. This is the model's usual one.");
  const others = status.agents.filter(({ id, sessionCount }) => id !== agentId && sessionCount > 0);
  if (agentId && !options.agent && others.length > 0) {
    print(`Other agents have sessions too (${others.map(({ id }) => id).join(", ")}): add --all-agents.`);
  }
  if (totalCount === 0 && source === undefined && !store && !isHomeGiven) {
    print("For the sessions of Claude Code, Codex and pi, add --source all.");
  }
}

function toCodexThread(record: SessionRecord): object {
  const seconds = (time?: number): number | null => (time === undefined ? null : Math.floor(time / 1000));
  return {
    id: record.sessionId,
    name: record.label ?? null,
    ...record,
    createdAt: seconds(record.sessionStartedAt),
    updatedAt: seconds(record.updatedAt),
    sessionStartedAt: seconds(record.sessionStartedAt),
    lastInteractionAt: seconds(record.lastInteractionAt),
    pinnedAt: seconds(record.pinnedAt),
    archivedAt: seconds(record.archivedAt),
  };
}

function describe({ sessions, totalCount }: SessionRecords): string {
  if (totalCount === 0) return "No sessions.";
  const rows = sessions.map((session) => [
    session.key,
    formatAge(session.ageMs),
    formatContextUse(session.totalTokens, session.tokensSource ?? "estimated", session.contextTokens) +
      (session.windowIsGuess ? "*" : ""),
    String(session.compactionCount),
    (session.archived && "archived") || (session.pinned && "pinned") || "",
    oneLine(String(session.title ?? session.label ?? ""), 48),
  ]);
  const table = formatTable([["KEY", "UPDATED", "CONTEXT", "COMPACTIONS", "STATE", "LABEL"], ...rows], [2, 3]);
  if (sessions.length === totalCount) return table;
  return `${table}\n${formatNumber(sessions.length)} of ${formatCount(totalCount, "session")}: add --limit all for the rest.`;
}
