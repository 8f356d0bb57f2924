import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

interface Running {
  child: ChildProcessWithoutNullStreams;
  /** What it has printed so far. */
  output: { stdout: string; stderr: string };
  finished: Promise<Finished>;
}

export interface Shell {
  /** The working folder. */
  folder: string;
  /** Does not exist until something is put there. */
  home: string;
  env: NodeJS.ProcessEnv;
  start(...args: string[]): Running;
  run(...args: string[]): Promise<Finished>;
  /** Runs with `--json`, expects success, and parses stdout. */
  json<Value>(...args: string[]): Promise<Value>;
  /** Writes a file of the home: text as it is, anything else as JSON. */
  put(path: string, content: unknown): string;
}

export const BUILT_COMMAND = fileURLToPath(new URL("../../dist/node/tidemark.js", import.meta.url));

/** Runs the built command line as real processes, for a user whose folders last as long as the test. */
export function createShell(): Shell {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "tm-")));
  const home = join(folder, "home");
  const { PATH, SystemRoot, ELECTRON_RUN_AS_NODE, NODE_COMPILE_CACHE } = process.env;
  const inherited = { PATH, SystemRoot, ELECTRON_RUN_AS_NODE, NODE_COMPILE_CACHE };
  const env = { ...inherited, HOME: folder, TIDEMARK_USER_DIR: folder, TIDEMARK_HOME: home };
  const started: Running[] = [];
  onTestFinished(async () => {
    for (const { child } of started) child.kill("SIGKILL");
    await Promise.all(started.map(({ finished }) => finished));
    rmSync(folder, { recursive: true, force: true });
  });

  function start(...args: string[]): Running {
    const child = spawn(process.execPath, [BUILT_COMMAND, ...args], { cwd: folder, env });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        output[name] += text;
      });
    }
    const running = { child, output, finished: once(child, "close").then(([code]) => ({ code, ...output })) };
    started.push(running);
    return running;
  }

  return {
    folder,
    home,
    env,
    start,
    run: (...args) => start(...args).finished,
    async json(...args) {
      const { code, stdout, stderr } = await start(...args, "--json").finished;
      expect(code, stderr).toBe(0);
      return JSON.parse(stdout);
    },
    put(path, content) {
      const file = join(home, path);
      mkdirSync(join(file, ".."), { recursive: true });
      writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
      return file;
    },
  };
}
