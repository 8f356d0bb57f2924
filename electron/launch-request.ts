import { resolve } from "node:path";
import { parseArgs } from "node:util";

/** What a launch asks for, in absolute paths, so that it can be handed to an instance that is already running. */
export interface LaunchRequest {
  home?: string;
  /** A transcript to import, or a folder to open. */
  path?: string;
}

/** Chromium's own switches and the app's folder may stand anywhere among the arguments. */
export function readLaunchRequest(args: string[], env: NodeJS.ProcessEnv, appFolder: string): LaunchRequest {
  const options = { home: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, options, strict: false });
  const home = typeof values.home === "string" ? values.home : env.TIDEMARK_HOME;
  return {
    home: home ? resolve(home) : undefined,
    path: positionals.map((path) => resolve(path)).findLast((path) => path !== resolve(appFolder)),
  };
}
