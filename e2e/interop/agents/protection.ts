import { spawn } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { finish } from "../../support/finish.ts";
import type { Agent } from "./agent.ts";
import { Codex } from "./codex.ts";

export const BUILT = fileURLToPath(new URL("../../../dist", import.meta.url));

/** Runs the built command line as the agent's user, to its end, so that Tidemark is closed again afterwards. */
export async function runTidemark<Printed>(agent: Agent, args: string[], built = BUILT): Promise<Printed> {
  const words = [join(built, "node", "tidemark.js"), ...args, "--json"];
  const { code, stdout, stderr } = await finish(spawn("node", words, { env: agent.env, cwd: agent.project }));
  if (code !== 0) throw new Error(`tidemark ${args.join(" ")}: ${stderr}`);
  return JSON.parse(stdout);
}

/** Does what Codex's terminal does when its user trusts the hooks that need review. */
export async function approveHooks(agent: Codex): Promise<void> {
  const { data } = await agent.call("hooks/list", { threadId: undefined, cwds: [agent.project] });
  const hooks: { key: string; currentHash: string }[] = data[0].hooks;
  const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
  const edits = [{ keyPath: "hooks.state", value, mergeStrategy: "upsert" }];
  await agent.call("config/batchWrite", { edits, reloadUserConfig: true });
}

/** Switches protection on, with whatever the program then asks of its user. */
export async function protect(agent: Agent, built = BUILT): Promise<void> {
  await runTidemark(agent, ["protect", agent.id, "--yes"], built);
  if (agent instanceof Codex) await approveHooks(agent);
}

/** What Tidemark added to the last request. Codex keeps the user's words by itself, so only this part proves anything. */
export function listAdded(agent: Agent): string[] {
  return agent.lastRequest().text.match(/<tidemark>\n.*?\n<\/tidemark>/gs) ?? [];
}
