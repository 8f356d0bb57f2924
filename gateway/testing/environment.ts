import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** As `NODE_COMPILE_CACHE`, it spares each process and thread of a test from compiling the same code again. */
export const COMPILE_CACHE = fileURLToPath(new URL("../../.cache/compiled", import.meta.url));

const INHERITED =
  /^(path|pathext|display|wayland_display|xauthority|lang|tz|te?mp(dir)?|systemroot|windir|comspec|electron_override_dist_path)$/i;

/** An environment with none of the real user's folders or keys. */
export function scratchEnvironment(userFolder: string): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    HOME: userFolder,
    USERPROFILE: userFolder,
    TIDEMARK_USER_DIR: join(userFolder, "tidemark"),
  };
}
