import { homedir } from "node:os";
import { join } from "node:path";
import envPaths from "env-paths";
import { shortHash } from "../files/short-hash.ts";

/** The system's folders for what must stay out of every home. */
export interface UserFolders {
  /** Keys, trust and recent homes. */
  config: string;
  cache: string;
  log: string;
  /** Sockets. */
  runtime: string;
}

/** `TIDEMARK_USER_DIR` gathers all four under one folder, for a portable or throwaway set-up. */
export function userFolders(env: NodeJS.ProcessEnv = process.env): UserFolders {
  const root = env.TIDEMARK_USER_DIR;
  if (root)
    return {
      config: join(root, "config"),
      cache: join(root, "cache"),
      log: join(root, "log"),
      runtime: join(root, "run"),
    };
  const { config, cache, log } = envPaths("tidemark", { suffix: "" });
  // Not from TMPDIR or XDG_RUNTIME_DIR: a command run by cron or over SSH must find the desktop's socket.
  const runtime = process.getuid ? `/tmp/tidemark-${process.getuid()}` : join(cache, "run");
  return { config, cache, log, runtime };
}

/** Names a home, given its real path, in the user's folders. */
export function homeId(home: string): string {
  return shortHash(home, 16);
}

/** The home that Tidemark makes when the user has no other. */
export function ownHome(env: NodeJS.ProcessEnv = process.env): string {
  return join(env.HOME || homedir(), ".tidemark");
}
