import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { GatewayError } from "../contract/errors.ts";
import type { GatewayClient } from "../contract/gateway.ts";
import type { HomeStatus } from "../contract/home.ts";
import { chooseHome, type HomeChoice } from "../home/choose.ts";
import { joinHome } from "../server/join-home.ts";
import { print, printJson, warn } from "./output.ts";
import { ensureModernNode } from "./runtime.ts";
import { askingForTrust } from "./trust.ts";

export interface GlobalOptions {
  home?: string;
  json?: boolean;
  trust?: boolean;
}

export interface Needs {
  /** Make the home if it is not there. */
  create?: boolean;
  /** The command also works where there is no home. */
  noHome?: boolean;
  /** SQLite, a model or OpenClaw's client, which an older Node lacks. */
  modernNode?: boolean;
  /** `--store`: work on this one `sessions.json`, in this process. */
  store?: string;
  /** Bad config and damaged stores are the command's own subject, so they neither stop it nor go to stderr. */
  diagnoses?: boolean;
  /** The command names another program's source, so it gets those even with `--home`. */
  programs?: boolean;
  /** Watch files and run schedules, as the app does. */
  resident?: boolean;
}

export interface Invocation {
  /** Asks the user where a call needs their trust. */
  gateway: GatewayClient;
  /** The same without asking, for clients that ask for themselves. */
  direct: GatewayClient;
  /** As the command began. */
  status: HomeStatus;
  json: boolean;
  /** Prints `value` under `--json`, and otherwise what `describe` makes of it. */
  report<Value>(value: Value, describe: (value: Value) => string): void;
  /** Call before long work, and before any output: other commands then go through this one instead of waiting. */
  share(): Promise<void>;
}

export function resolveHome(command: Command): HomeChoice {
  const { home } = command.optsWithGlobals<GlobalOptions>();
  // An unset shell variable must not quietly turn a command on some other home.
  if (home === "") throw new GatewayError("invalid", "--home is empty. It should name a folder.");
  return chooseHome(home);
}

/** Runs `work` against the home's gateway: the running one if there is one, else one of this process. */
export async function withGateway(
  command: Command,
  needs: Needs,
  work: (invocation: Invocation) => Promise<void>,
): Promise<void> {
  const { json = false, trust = false } = command.optsWithGlobals<GlobalOptions>();
  const { create, resident } = needs;
  const choice = resolveHome(command);
  const home = choice.path;
  const store = needs.store && resolve(needs.store);
  if (store && !existsSync(store)) throw new GatewayError("not-found", `There is no session index at ${store}.`);
  if (choice.source === "given" && !choice.exists && !create && !store && !needs.noHome) {
    throw new GatewayError("not-found", `There is no data folder at ${home}. Name another folder with --home.`);
  }

  const withPrograms = !store && (choice.source !== "given" || needs.programs === true);
  let started = false;
  const joined = await joinHome({
    home: store || home,
    listen: resident,
    async open(yieldTo) {
      if (!started && (needs.modernNode || resident || hasDatabase(home) || (await mayUnpack(command, needs))))
        await ensureModernNode();
      const { openGateway } = await import("../gateway.ts");
      return openGateway({ home, create, store, resident, withPrograms, lazy: !resident, yieldTo });
    },
  });
  try {
    const status = await joined.call("home.status", {});
    if (status.writer === "openclaw" && (await joined.isOwner())) await ensureModernNode();
    started = true;
    if (!needs.diagnoses) reportProblems(status);
    await work({
      gateway: { call: askingForTrust(joined, trust), subscribe: joined.subscribe },
      direct: joined,
      status,
      json,
      report: (value, describe) => (json ? printJson(value) : print(describe(value))),
      async share() {
        // Others may ask this process for anything.
        if (await joined.isOwner()) await ensureModernNode();
        await joined.share();
      },
    });
  } finally {
    await joined.close();
  }
}

function reportProblems({ problems }: HomeStatus): void {
  const config = problems.find(({ kind }) => kind === "config");
  if (config) throw new GatewayError("config", config.message);
  printWarnings(problems.map(({ message }) => message));
}

export function printWarnings(problems: string[]): void {
  for (const problem of problems) warn(`Warning: ${problem}`);
}

/** Another program's transcript may be compressed, which an older Node cannot read. */
async function mayUnpack({ args }: Command, needs: Needs): Promise<boolean> {
  if (args.some((word) => word.endsWith(".zst"))) return true;
  const { PROGRAMS, hasSessions } = await import("../sources/programs.ts");
  const isNamed = (id: string): boolean => needs.programs === true || args.some((word) => word.startsWith(`${id}:`));
  return PROGRAMS.some((program) => program.compresses && isNamed(program.id) && hasSessions(program, process.env));
}

function hasDatabase(home: string): boolean {
  const agents = join(home, "agents");
  return (
    existsSync(agents) &&
    readdirSync(agents).some((id) => existsSync(join(agents, id, "agent", "openclaw-agent.sqlite")))
  );
}
