import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { BUNDLE } from "../protector.ts";
import { RUNS } from "../runtime/evidence.ts";
import { SESSIONS } from "../runtime/files.ts";

export const LAUNCHER = "hook.sh";
export const LOADER = "hook.cjs";
export const NO_NODE = "Node.js 20.19 or newer was not found. Install it from nodejs.org";
const IS_WINDOWS = process.platform === "win32";
const ASKING_MS = 10_000;

/**
 * A Node that can run a hook. The packaged app cannot act as one, and a desktop gives it a short PATH, so the usual
 * places of installers and version managers are tried too.
 */
export async function findNode(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const user = env.HOME || homedir();
  const versionsIn = (folder: string, bin: string): string[] =>
    existsSync(folder) ? readdirSync(folder).map((version) => join(folder, version, bin)) : [];
  const usual = (): string[] => [
    ...["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", join(user, ".volta/bin")],
    ...versionsIn(join(user, ".nvm/versions/node"), "bin"),
    ...versionsIn(join(user, ".local/share/mise/installs/node"), "bin"),
    ...versionsIn(join(user, ".asdf/installs/nodejs"), "bin"),
    ...versionsIn(join(user, ".local/share/fnm/node-versions"), "installation/bin"),
    ...versionsIn(join(user, "Library/Application Support/fnm/node-versions"), "installation/bin"),
  ];
  const folders = [...(env.PATH ?? env.Path ?? "").split(delimiter).filter(isAbsolute), ...(IS_WINDOWS ? [] : usual())];
  for (const node of folders.map((folder) => join(folder, IS_WINDOWS ? "node.exe" : "node")).filter(existsSync)) {
    // A version manager's stand-in would choose by each project's folder, so the real program is asked for.
    const asked = promisify(execFile)(node, ["-p", "process.versions.node + ' ' + process.execPath"], {
      env,
      timeout: ASKING_MS,
    });
    const [, major, minor, path] =
      /^(\d+)\.(\d+)\S* (.+)/.exec((await asked.catch(() => undefined))?.stdout ?? "") ?? [];
    if (Number(major) > 20 || (Number(major) === 20 && Number(minor) >= 19)) return path;
  }
  return undefined;
}

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** It never changes, since Codex asks for approval again when it does. An exit code of 2 would block the prompt. */
export function writeCommand(folder: string): string {
  if (IS_WINDOWS) return `node "${join(folder, LOADER).replaceAll("\\", "/")}"`;
  return `sh ${quote(join(folder, LAUNCHER))} || true`;
}

/** Matches that command, wherever Tidemark's folder was when it was written. */
export const OUR_COMMAND = /\/protect\/[\w-]+-[\da-f]{8}\/hook\.(?:sh'|cjs")/;

/** Falls back on the host's own PATH once this Node is gone, and leaves evidence if there is none. */
export function writeLauncher(folder: string, node = "node"): string {
  const run = `{"time":%s000,"key":"","occasion":"start","text":"","rules":[],"leftOut":0,"error":"${NO_NODE}."}`;
  return `# Written by Tidemark.
folder=${quote(folder)}
unset NODE_OPTIONS
for node in ${quote(node)} node; do
  command -v "$node" >/dev/null && exec "$node" "$folder/${LOADER}"
done
mkdir -p "$folder/${SESSIONS}"
printf '${run}' "$(date +%s)" >"$folder/${SESSIONS}/launcher.${RUNS}.json"
`;
}

/**
 * Runs the bundle from V8's cache of its code, since compiling is a third of a hook's work and Node 20 keeps no such cache.
 * V8 compares only the source's length, so the cache is named for the bundle's time. A run that prepares uses the most
 * functions, and nobody waits for it, so it renews the cache.
 */
export const LOADER_SOURCE = `// Written by Tidemark.
const fs = require("node:fs");
const filename = __dirname + "/${BUNDLE}";
const cache = __dirname + "/${SESSIONS}/" + fs.statSync(filename).mtimeMs + ".compiled";
const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const source = "(function (exports, require, __filename) {" + fs.readFileSync(filename, "utf8") + "\\n})";
const script = new (require("node:vm").Script)(source, { filename, cachedData });
if (script.cachedDataRejected !== false || process.argv.length > 2)
  process.on("exit", () => {
    try {
      fs.writeFileSync(cache + process.pid, script.createCachedData(), { flush: true });
      fs.renameSync(cache + process.pid, cache);
    } catch {}
  });
script.runInThisContext()({}, require, filename);
`;
