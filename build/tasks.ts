import { describeElectron, ensureElectron } from "../gateway/runtime/electron-binary.ts";
import { ensureVirtualDisplay, hasDisplay } from "../gateway/runtime/linux-packages.ts";
import { runProgram } from "../gateway/runtime/programs.ts";
import { bundleNode, nodeOutput } from "./bundle-node.ts";
import { undoTemporaryGlobalLink } from "./global-git-install.ts";
import { listPackageOptions } from "./package-options.ts";
import { buildIfChanged, listSources } from "./sources.ts";

type Task = (args: string[]) => Promise<void>;

const playwright = "node_modules/@playwright/test/cli.js";

async function run(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<void> {
  const exitCode = await runProgram(program, args, { env: { ...process.env, ...env } });
  if (exitCode !== 0) process.exit(exitCode);
}

/** Runs a script on Electron's Node, the runtime that ships. It takes TypeScript as it is. */
function runOnElectron(args: string[], { display = false } = {}): Promise<void> {
  const electron = ensureElectron();
  const env = { ELECTRON_RUN_AS_NODE: "1", ELECTRON_OVERRIDE_DIST_PATH: describeElectron(electron).folder };
  if (!display || hasDisplay()) return run(electron, args, env);
  ensureVirtualDisplay();
  return run("xvfb-run", ["--auto-servernum", "--server-args=-screen 0 1920x1200x24", electron, ...args], env);
}

function buildNode(): Promise<void> {
  const sources = ["gateway", "electron", "build"].flatMap(listSources);
  return buildIfChanged(nodeOutput, sources, () => bundleNode(sources));
}

async function build(): Promise<void> {
  const rendererSources = [
    ...["renderer", "gateway/contract", "gateway/shared"].flatMap(listSources),
    "vite.config.ts",
  ];
  await Promise.all([
    buildNode(),
    buildIfChanged("dist/renderer", rendererSources, async () => (await import("vite")).build()),
  ]);
}

async function lint(): Promise<void> {
  await run(process.execPath, ["node_modules/@biomejs/biome/bin/biome", "check", "--error-on-warnings"]);
  await run(process.execPath, ["node_modules/typescript/bin/tsc"]);
}

/** A task that drives the built app. */
function driveApp(...command: string[]): Task {
  return async (args) => {
    await build();
    await runOnElectron([...command, ...args], { display: true });
  };
}

/** Where there is no display, each of Playwright's workers starts its own. */
async function testStories(args: string[]): Promise<void> {
  await build();
  if (!hasDisplay()) ensureVirtualDisplay();
  await runOnElectron([playwright, "test", "--project=stories", ...args]);
}

async function testUnits(args: string[]): Promise<void> {
  await buildNode();
  await runOnElectron(["node_modules/vitest/vitest.mjs", "run", ...args]);
}

async function packageApp(args: string[]): Promise<void> {
  await build();
  const { folder, version } = describeElectron(ensureElectron());
  const electron = [`-c.electronDist=${folder}`, `-c.electronVersion=${version}`];
  await run(process.execPath, ["node_modules/electron-builder/cli.js", ...listPackageOptions([...electron, ...args])]);
}

/** npm passes a signal on to its shell only, and some shells die of it without passing it further. */
function endWithParent(): void {
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.kill(process.pid, "SIGTERM"), 250).unref();
}

const tasks: Record<string, Task> = {
  build,
  lint,
  package: packageApp,
  async prepare() {
    await build();
    undoTemporaryGlobalLink();
  },
  async start(args) {
    endWithParent();
    await build();
    // Relative paths are the user's: npm has moved to the project's folder, and says from where.
    const cwd = process.env.INIT_CWD;
    process.exit(await runProgram(process.execPath, [`${process.cwd()}/${nodeOutput}/tidemark.js`, ...args], { cwd }));
  },
  async check() {
    await lint();
    await testUnits(["--tags-filter=!slow"]);
  },
  async test() {
    await lint();
    await build();
    await testUnits([]);
    await testStories([]);
  },
  "test:unit": testUnits,
  "test:stories": testStories,
  async "test:packaged"(args) {
    // Playwright drives the app through Node's inspector, which the installers' binary refuses.
    const driven = ["-c.electronFuses.enableNodeCliInspectArguments=true", "-c.directories.output=release/stories"];
    await packageApp(["--dir", ...driven]);
    await driveApp(playwright, "test", "--project=packaged")(args);
  },
  "test:interop": driveApp(playwright, "test", "--project=interop"),
  "test:faults": driveApp("e2e/faults/run.ts"),
  bench: driveApp("e2e/bench/run.ts"),
  screenshots: driveApp("e2e/screenshots.ts"),
  script: driveApp(),
};

const [name = "", ...args] = process.argv.slice(2);
try {
  const task = tasks[name];
  if (!task) throw new Error(`Unknown task "${name}". The tasks are: ${Object.keys(tasks).join(", ")}.`);
  await task(args);
} catch (error) {
  console.error((error as Error).message);
  process.exit(1);
}
