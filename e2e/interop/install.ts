import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { isOnPath } from "../../gateway/runtime/programs.ts";

/** The last OpenClaw that keeps sessions in files, and one that keeps them in SQLite. The benchmark compares with these. */
export const PEER_VERSIONS = ["2026.7.1", "2026.9.6"] as const;
/** Those, and two whose databases have earlier schemas. */
export const INTEROP_VERSIONS = [...PEER_VERSIONS, "2026.8.2", "2026.9.5"] as const;
export type PeerVersion = (typeof INTEROP_VERSIONS)[number];

const AGENT_PACKAGES = {
  "claude-code": ["@anthropic-ai/claude-code", "2.1.358"],
  codex: ["@openai/codex", "0.177.4"],
  pi: ["@earendil-works/pi-coding-agent", "1.11.0"],
} as const;
export type AgentId = keyof typeof AGENT_PACKAGES;

/** Holds a folder for each installed program and, where the machine's Node will not do, `node24/`. */
function peersFolder(): string {
  return process.env.TIDEMARK_PEERS ?? fileURLToPath(new URL("../../.cache/peers", import.meta.url));
}

/** The folder of OpenClaw's package, installed on first use. */
export function ensurePeer(version: PeerVersion): string {
  return ensurePackage("openclaw", version, version);
}

/** The folder of a coding agent's package, installed on first use. Claude Code's licence forbids bundling it. */
export function ensureAgent(id: AgentId): string {
  const [name, version] = AGENT_PACKAGES[id];
  return ensurePackage(name, version, `${id}-${version}`);
}

/** The path of ccusage's native program, without the script that starts it. */
export function ensureCcusage(): string {
  const folder = ensurePackage("ccusage", "20.0.24", "ccusage");
  const name = process.platform === "win32" ? "ccusage.exe" : "ccusage";
  return join(folder, `../@ccusage/ccusage-${process.platform}-${process.arch}/bin`, name);
}

function ensurePackage(name: string, version: string, folderName: string): string {
  const folder = join(peersFolder(), folderName);
  if (!existsSync(folder)) {
    console.error(`Installing ${name} ${version} (first run only)…`);
    // Staged, so that an interrupted install never looks like a finished one.
    const staging = `${folder}.partial`;
    mkdirSync(staging, { recursive: true });
    writeFileSync(join(staging, "package.json"), JSON.stringify({ private: true }));
    const command = `npm install ${name}@${version} --ignore-scripts --no-audit --no-fund --loglevel=error --prefix=.`;
    const { status } = spawnSync(command, { cwd: staging, shell: true, stdio: ["ignore", 2, 2] });
    if (status !== 0) throw new Error(`npm could not install ${name} ${version}.`);
    renameSync(staging, folder);
  }
  return join(folder, "node_modules", name);
}

/** The path of a Node that every peer accepts. Electron's own may be too old for them. */
export function ensurePeerNode(): string {
  const prefix = join(peersFolder(), "node24");
  const own = join(prefix, process.platform === "win32" ? "node.exe" : "bin/node");
  if (existsSync(own)) return own;
  const asked = spawnSync("node", ["-p", "[process.versions.node, process.execPath].join('\\n')"], {
    encoding: "utf8",
  });
  const [version = "", path = ""] = asked.stdout?.trim().split(/\r?\n/) ?? [];
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if ((major === 24 && minor >= 16) || (major === 26 && minor >= 1) || major > 26) return path;
  if (!isOnPath("micromamba")) throw new Error(`OpenClaw needs Node 24.16 or newer on PATH, and this is ${version}.`);
  console.error("Taking Node 24 for OpenClaw from conda-forge (first run only)…");
  execFileSync("micromamba", ["create", "-yq", "--prefix", prefix, "-c", "conda-forge", "nodejs>=24.16,<25"]);
  return own;
}
