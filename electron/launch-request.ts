import { resolve } from "node:path";
import { parseArgs } from "node:util";

/** What a launch asks for, in absolute paths, so that it can be handed to an instance that is already running. */
export interface LaunchRequest {
  home?: string;
  /** A transcript to import, or a folder to open. */
  path?: string;
}

/** Chromium's switches may stand anywhere. What comes before the app's folder, if that is named, is Electron's. */
export function readLaunchRequest(args: string[], env: NodeJS.ProcessEnv, appFolder: string): LaunchRequest {
  const options = { home: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, options, strict: false });
  const home = typeof values.home === "string" ? values.home : env.TIDEMARK_HOME;
  const paths = positionals.map((path) => resolve(path));
  return {
    home: home ? resolve(home) : undefined,
    path: paths.slice(paths.indexOf(resolve(appFolder)) + 1).at(-1),
  };
}
