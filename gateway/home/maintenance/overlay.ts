import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type RawConfig, readConfigFile, writeConfigFile } from "../../config/config-file.ts";
import type { Core } from "../../core.ts";
import { replaceFile } from "../../files/durable.ts";
import { archivedName } from "../store/file-names.ts";

/** Rewrites `tidemark.json`. That drops its comments too, so a copy is kept; returns where. */
export async function editOverlay(
  core: Pick<Core, "now" | "config" | "events" | "ownership">,
  edit: (overlay: RawConfig) => RawConfig,
): Promise<string> {
  const { config, ownership, events, now } = core;
  await ownership.claim();
  const copy = join(ownership.folder, archivedName("tidemark.json", "bak", now()));
  await replaceFile(copy, await readFile(config.overlayPath));
  await writeConfigFile(config.overlayPath, edit(readConfigFile(config.overlayPath)));
  events.emit({ type: "home.changed" });
  return copy;
}
