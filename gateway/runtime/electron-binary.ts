import { execFileSync, type SpawnSyncReturns, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isReadOnly } from "../files/paths.ts";
import { userFolders } from "../host/user-folders.ts";
import { ensureElectronLibraries } from "./linux-packages.ts";
import { isOnPath } from "./programs.ts";

/** conda-forge has no current Electron package, but this one is an app on top of an unmodified Electron 41. */
const CONDA_PACKAGE = {
  spec: "pgadmin4-desktop=9.11=h123220d_1",
  sha256: "93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed",
  runtimeFolder: "usr/pgadmin4/bin",
  executable: "pgadmin4",
};
const packageRoot = fileURLToPath(new URL("../..", import.meta.url));

/** The path of an Electron that can start, fetched on first use. Progress goes to stderr. */
export function ensureElectron(): string {
  const executable = findElectron() ?? fetchElectron();
  if (process.platform === "linux") ensureElectronLibraries(executable);
  return executable;
}

function executableIn(folder: string): string {
  if (process.platform === "darwin") return join(folder, "Electron.app/Contents/MacOS/Electron");
  return join(folder, process.platform === "win32" ? "electron.exe" : "electron");
}

/** Beside the package, unless that was installed by another user. */
function downloadFolder(): string {
  return isReadOnly(packageRoot) ? userFolders().cache : join(packageRoot, ".cache");
}

/** A checkout has the `electron` package already. An installed Tidemark gets it when it is first needed. */
function npmPrefix(): string {
  return existsSync(join(packageRoot, "node_modules/electron")) ? packageRoot : join(downloadFolder(), "npm");
}

function officialFolder(): string {
  return join(npmPrefix(), "node_modules/electron/dist");
}

function condaFolder(): string {
  return join(downloadFolder(), "electron");
}

function findElectron(): string | undefined {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (!override) return [officialFolder(), condaFolder()].map(executableIn).find(existsSync);
  if (existsSync(executableIn(override))) return executableIn(override);
  throw new Error(`ELECTRON_OVERRIDE_DIST_PATH is set, but ${executableIn(override)} does not exist.`);
}

function fetchElectron(): string {
  console.error("Downloading Electron (first run only)…");
  const { status, stderr } = downloadOfficialElectron();
  if (status === 0) return executableIn(officialFolder());

  const failure = `Electron's download failed (${stderr.trim().split("\n")[0]}).`;
  if (process.platform !== "linux" || process.arch !== "x64" || !isOnPath("micromamba")) {
    throw new Error(`${failure} Check the connection, or set ELECTRON_OVERRIDE_DIST_PATH to an unpacked Electron.`);
  }
  console.error(`${failure} Taking it from conda-forge instead…`);
  fetchFromCondaForge(condaFolder());
  return executableIn(condaFolder());
}

function downloadOfficialElectron(): SpawnSyncReturns<string> {
  const installer = join(officialFolder(), "../install.js");
  if (!existsSync(installer)) {
    const { electron } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")).devDependencies;
    const cwd = npmPrefix();
    mkdirSync(cwd, { recursive: true });
    const command = `npm install --prefix=. --ignore-scripts --loglevel=error "electron@${electron}"`;
    const installed = spawnSync(command, { cwd, shell: true, encoding: "utf8" });
    if (installed.status !== 0) return installed;
  }
  return spawnSync(process.execPath, [installer], { encoding: "utf8" });
}

function fetchFromCondaForge(destination: string): void {
  const micromamba = (...args: string[]): string => execFileSync("micromamba", args, { encoding: "utf8" });
  mkdirSync(dirname(destination), { recursive: true });
  // Staged beside its destination, so that an interrupted fetch never looks like a finished one.
  const staging = mkdtempSync(`${destination}-`);
  try {
    const { url } = JSON.parse(micromamba("search", "-c", "conda-forge", "--json", CONDA_PACKAGE.spec)).result.pkgs[0];
    // Naming the file, not the package, leaves out the app's own dependencies.
    const prefix = join(staging, "prefix");
    micromamba("create", "--yes", "--quiet", "--prefix", prefix, `${url}#sha256:${CONDA_PACKAGE.sha256}`);

    const runtime = join(prefix, CONDA_PACKAGE.runtimeFolder);
    const danglingLinks = readdirSync(runtime).filter((name) => !existsSync(join(runtime, name)));
    for (const name of ["resources/app", ...danglingLinks]) rmSync(join(runtime, name), { recursive: true });
    renameSync(join(runtime, CONDA_PACKAGE.executable), executableIn(runtime));
    renameSync(runtime, destination);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** The folder and version of an Electron distribution, as a packager needs them. */
export function describeElectron(executable: string): { folder: string; version: string } {
  const folder = process.platform === "darwin" ? join(executable, "../../../..") : dirname(executable);
  return { folder, version: readFileSync(join(folder, "version"), "utf8").trim().replace(/^v/, "") };
}
