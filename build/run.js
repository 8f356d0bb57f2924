// Every npm script starts here. It is plain JavaScript because a fresh clone has nothing that runs TypeScript yet.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** @param {string} path */
function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}

/** @returns {boolean} whether each direct dependency is installed at the version that the lock file names */
function hasDependencies() {
  const { packages } = readJson("package-lock.json");
  return Object.keys({ ...packages[""].dependencies, ...packages[""].devDependencies }).every((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(manifest) && readJson(manifest).version === packages[`node_modules/${name}`].version;
  });
}

if (!hasDependencies()) {
  // `npm ci` would delete an existing node_modules. The flags undo settings inherited from an outer `npm install -g`.
  const verb = existsSync("node_modules") ? "install --no-save" : "ci";
  const command = `npm ${verb} --ignore-scripts --include=dev --global=false --location=project --dry-run=false --prefix=.`;
  console.error("Installing dependencies…");
  const { status } = spawnSync(`${command} --loglevel=error`, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const { build } = await import("rolldown");
const file = ".cache/tasks/tasks.js";
const external = Object.keys(readJson("package.json").devDependencies);
await build({ input: "build/tasks.ts", external, platform: "node", output: { file } });
await import(`../${file}`);
