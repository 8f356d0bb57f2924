import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { resolveRealPath } from "../files/paths.ts";
import type { Variables } from "./variables.ts";

/** A path as people write it in config: absolute, from `~`, or relative to the home. */
export function resolveUserPath(home: string, path: string): string {
  return resolve(
    home,
    path.replace(/^~(?=$|[\\/])/, () => homedir()),
  );
}

/** OpenClaw's state folder, if there is one. */
export function openClawHome(env: Variables): string | undefined {
  const user = resolveUserPath(".", env.OPENCLAW_HOME?.trim() || env.HOME || env.USERPROFILE || homedir());
  const stated = env.OPENCLAW_STATE_DIR?.trim();
  if (stated) return [resolveUserPath(".", stated)].find(existsSync);
  const profile = env.OPENCLAW_PROFILE?.trim() || "default";
  const names = profile.toLowerCase() === "default" ? [".openclaw", ".clawdbot"] : [`.openclaw-${profile}`];
  return names.map((name) => join(user, name)).find(existsSync);
}

/** `OPENCLAW_CONFIG_PATH` belongs to the state folder that the same environment names, and to no other home. */
export function findOpenClawConfig(home: string, env: Variables): string {
  const stated = env.OPENCLAW_CONFIG_PATH?.trim();
  const itsHome = stated && openClawHome(env);
  if (stated && itsHome && resolveRealPath(itsHome) === resolveRealPath(home)) return resolveUserPath(".", stated);
  const usual = join(home, "openclaw.json");
  return [usual, join(home, "clawdbot.json")].find(existsSync) ?? usual;
}
