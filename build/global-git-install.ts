import { execSync } from "node:child_process";
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

/**
 * `npm install -g <git URL>` prepares a temporary clone with a second `npm install`, which inherits `-g` and so links
 * that clone in place of the package. The clone is then deleted. This puts back the folder that npm will unpack into.
 */
export function undoTemporaryGlobalLink(): void {
  if (process.env.npm_config_global !== "true" || !basename(process.cwd()).startsWith("git-clone")) return;
  const installed = join(execSync("npm root --global", { encoding: "utf8" }).trim(), "tidemark");
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(installed) !== realpathSync(".")) return;
  unlinkSync(installed);
  mkdirSync(installed);
}
