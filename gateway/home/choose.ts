import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { openClawHome, resolveUserPath } from "../config/paths.ts";
import { readJsonFile, writeJsonFile } from "../files/json-file.ts";
import { statIfPresent } from "../files/stamp.ts";
import { ownHome, userFolders } from "../host/user-folders.ts";
import { asArray } from "../shared/json.ts";

const MAX_RECENT = 10;

export interface HomeChoice {
  path: string;
  source: "given" | "recent" | "openclaw" | "own";
  exists: boolean;
}

/** The home given, else the one last opened, else OpenClaw's, else our own. */
export function chooseHome(given?: string, env: NodeJS.ProcessEnv = process.env): HomeChoice {
  const named = given || env.TIDEMARK_HOME;
  const choose = (path: string, source: HomeChoice["source"]): HomeChoice => ({
    path,
    source,
    exists: existsSync(path),
  });
  if (named) return choose(findHomeAround(resolveUserPath(process.cwd(), named)), "given");
  const [recent] = recentHomes(env);
  if (recent) return choose(recent, "recent");
  const openclaw = openClawHome(env);
  return openclaw ? choose(openclaw, "openclaw") : choose(ownHome(env), "own");
}

/** People open the folder in which they saw their transcripts. By itself it would be an empty home inside the real one. */
function findHomeAround(path: string): string {
  if (existsSync(join(path, "agents"))) return path;
  const inner = basename(path) === "sessions" ? dirname(path) : path;
  const agents = [dirname(inner), inner].find((folder) => basename(folder) === "agents");
  if (!agents || !statIfPresent(path)?.isDirectory()) return path;
  const ids = agents === inner ? readdirSync(agents) : [basename(inner)];
  return ids.some((id) => existsSync(join(agents, id, "sessions"))) ? dirname(agents) : path;
}

/** Those that still exist, the last opened first. */
export function recentHomes(env: NodeJS.ProcessEnv = process.env): string[] {
  const listed = asArray(readJsonFile(recentFile(env))?.homes);
  return listed.filter((path) => typeof path === "string").filter((path) => existsSync(path));
}

export async function rememberHome(path: string, env: NodeJS.ProcessEnv = process.env): Promise<void> {
  const known = recentHomes(env);
  if (known[0] !== path)
    await writeJsonFile(recentFile(env), { homes: [...new Set([path, ...known])].slice(0, MAX_RECENT) });
}

export async function forgetHome(path: string, env: NodeJS.ProcessEnv = process.env): Promise<void> {
  await writeJsonFile(recentFile(env), { homes: recentHomes(env).filter((known) => known !== path) });
}

function recentFile(env: NodeJS.ProcessEnv): string {
  return join(userFolders(env).config, "recent-homes.json");
}
