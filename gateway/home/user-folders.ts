import { createHash } from "node:crypto";
import { homedir, tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import envPaths from "env-paths";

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
  const shared = join(tmpdir(), `tidemark-${process.getuid?.() ?? userInfo().username}`);
  return { config, cache, log, runtime: env.XDG_RUNTIME_DIR ? join(env.XDG_RUNTIME_DIR, "tidemark") : shared };
}

/** Names a home, given its real path, in the user's folders. */
export function homeId(home: string): string {
  return createHash("sha256").update(home).digest("hex").slice(0, 16);
}

/** The home that Tidemark makes when the user has no other. */
export function ownHome(env: NodeJS.ProcessEnv = process.env): string {
  return join(env.HOME || homedir(), ".tidemark");
}
