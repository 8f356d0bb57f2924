import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

/** An app that was not started from a shell lacks the shell's PATH, so the installers' usual folders follow it. */
function listProgramFolders(env: NodeJS.ProcessEnv): string[] {
  const own = [".local/bin", ".npm-global/bin", ".bun/bin", ".volta/bin"];
  const shared = process.platform === "darwin" ? ["/opt/homebrew/bin", "/usr/local/bin"] : [];
  const onPath = (env.PATH ?? env.Path ?? "").split(delimiter);
  return [...onPath, ...own.map((path) => join(env.HOME || homedir(), path)), ...shared].filter(isAbsolute);
}

/** The path of a command that the user has installed. */
export function findInstalled(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const names = process.platform === "win32" ? [`${name}.exe`, `${name}.cmd`] : [name];
  return listProgramFolders(env)
    .flatMap((folder) => names.map((each) => join(folder, each)))
    .find(existsSync);
}

/** `args` must be plain words, since Windows runs npm's launchers only through a shell. */
export function spawnInstalled(
  program: string,
  args: string[],
  { env, cwd }: { env: NodeJS.ProcessEnv; cwd: string },
): ChildProcessWithoutNullStreams {
  const options = { env: { ...env, PATH: listProgramFolders(env).join(delimiter) }, cwd, windowsHide: true };
  return program.endsWith(".cmd")
    ? spawn(`"${program}" ${args.join(" ")}`, { ...options, shell: true })
    : spawn(program, args, options);
}
