import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type RawConfig, valueAt } from "../../config/config-file.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import { statIfPresent } from "../../files/stamp.ts";
import { timeIn } from "../../home/store/row.ts";
import { HOME } from "../../sessions/sources.ts";
import { asRecord, textIn } from "../../shared/json.ts";
import type { OpenClawSources } from "../../sources/openclaw/sources.ts";
import { BUNDLE, locateProtection, type Protector } from "../protector.ts";
import { SESSIONS } from "../runtime/files.ts";
import { readBefore, recordBefore } from "../undo.ts";
import {
  findBan,
  isListed,
  listContainers,
  MODE,
  PLUGIN_ID,
  patchOff,
  patchOn,
  type SettingsPatch,
} from "./settings-patch.ts";
import { chooseWriter } from "./settings-writer.ts";

const FIRST_RELEASE = "2026.7";
/** OpenClaw notes a turn a moment before it calls our hook. */
const START_SLACK_MS = 60_000;

const CONSENTS =
  "OpenClaw will run Tidemark's code as a plugin, which can read your conversations and add to the system prompt.";
const REWRITE = "OpenClaw rewrites openclaw.json itself. It keeps a backup, notes its version, and drops comments.";
const RESTART = "If OpenClaw 2026.7 is running, its gateway restarts.";
const SETS_MODE =
  'The compaction mode is set to "safeguard", OpenClaw\'s documented default. Otherwise, when a context overflows, 2026.7 retries without your rules.';
const KEEPS_MODE =
  'Your choice of the compaction mode "default" stays. When a context overflows, OpenClaw 2026.7 retries without your rules, and they are back with the next message.';

type Parts = Pick<Core, "home" | "env" | "folders" | "config" | "ownership" | "sessions">;

/** Has OpenClaw load a plugin from our folder. OpenClaw's own command or gateway makes the change to its settings. */
export function protectOpenClaw(parts: Parts, sources: OpenClawSources): Protector {
  const { home, config, sessions } = parts;
  const folder = locateProtection(resolve(parts.folders.config), HOME.id, home);
  // Apart from our records, since OpenClaw copies a plugin's whole folder when it loads it.
  const pluginFolder = join(folder, "plugin");

  function readSettings(): RawConfig {
    const problem = config.problem("plugins");
    if (problem && Object.keys(config.layers().base).length === 0) throw new GatewayError("config", problem);
    return config.layers().base;
  }

  /** Whether the release is known to be earlier than this one. */
  function isBefore(release: string): boolean | undefined {
    const version = sources.link.status().version ?? textIn(valueAt(readSettings(), ["meta", "lastTouchedVersion"]));
    return /^\d{4}\./.test(version) ? version.localeCompare(release, "en", { numeric: true }) < 0 : undefined;
  }

  /** Only 2026.7 keeps sessions outside a database. */
  async function isFirstRelease(): Promise<boolean> {
    return isBefore("2026.8") ?? (await sessions.agents()).every(({ storage }) => storage === "files");
  }

  /** The mode, where it decides whether plugins are asked again after an overflow. A provider implies "safeguard". */
  async function findMode(): Promise<"unset" | "default" | undefined> {
    const { mode, provider } = asRecord(valueAt(readSettings(), ["agents", "defaults", "compaction"]));
    if (provider || mode === "safeguard" || !(await isFirstRelease())) return undefined;
    return mode === undefined ? "unset" : "default";
  }

  async function findPatch(on: boolean): Promise<SettingsPatch | undefined> {
    const settings = readSettings();
    if (!on) return patchOff(settings, pluginFolder, readBefore(folder));
    return patchOn(settings, pluginFolder, !isListed(settings, pluginFolder) && (await findMode()) === "unset");
  }

  function findAbsence(): string | undefined {
    if (sources.isRemote) return "This gateway is remote. Run `tidemark protect openclaw` on its own machine.";
    return existsSync(config.basePath)
      ? undefined
      : "The open data folder is not OpenClaw's. Open OpenClaw's data folder to protect it.";
  }

  /** Our code records every turn, so a later turn than its last record went without it. */
  async function findStop(): Promise<string | undefined> {
    const lastRun = statIfPresent(join(folder, SESSIONS))?.mtimeMs;
    const since = (lastRun ?? statIfPresent(pluginFolder)?.mtimeMs ?? 0) + START_SLACK_MS;
    for (const agent of await sessions.agents()) {
      for (const { systemPromptReport } of agent.capabilities.local ? (await agent.rows()).values() : []) {
        // Of a row's times, only this one is set by OpenClaw's turns and by nothing else.
        const { source, generatedAt } = asRecord(systemPromptReport);
        if (source !== "run" || (timeIn(generatedAt) ?? 0) <= since) continue;
        return `OpenClaw has answered without it${lastRun ? " since it last ran" : ""}. To load it again, run \`openclaw gateway restart\``;
      }
    }
    return undefined;
  }

  async function listNotes(on: boolean, { patch }: SettingsPatch): Promise<string[]> {
    const restart = (await isFirstRelease()) && RESTART;
    const aboutMode = patch.agents ? SETS_MODE : (await findMode()) === "default" && KEEPS_MODE;
    return [on && CONSENTS, on && aboutMode, REWRITE, restart].filter((note) => note !== false);
  }

  return {
    ...HOME,
    folder,
    listFiles: async () => describePlugin(folder, home),
    async inspect() {
      const absence = findAbsence();
      if (absence) return { found: false, installed: false, action: absence };
      const settings = readSettings();
      if (!isListed(settings, pluginFolder)) return { found: true, installed: false };
      const disabled =
        (await findPatch(true)) && "OpenClaw's settings no longer let it run. Switch it off and on again.";
      return { found: true, installed: true, action: findBan(settings) ?? disabled ?? (await findStop()) };
    },
    async plan(on) {
      const tooOld = isBefore(FIRST_RELEASE) ? `Protection needs OpenClaw ${FIRST_RELEASE} or later.` : undefined;
      const refusal = on ? (findAbsence() ?? tooOld ?? findBan(readSettings())) : undefined;
      const change = await findPatch(on);
      if (refusal || !change) return { changes: [], notes: [], obstacle: refusal };
      const writer = chooseWriter(parts, sources.link);
      if (!writer) {
        const obstacle =
          "Only OpenClaw changes its settings, and its `openclaw` command was not found. Start its gateway, or start Tidemark from a terminal in which `openclaw` runs.";
        return { changes: [], notes: [], obstacle };
      }
      const purpose = `OpenClaw merges this into ${config.basePath}.${on ? "" : " A null deletes its key."}`;
      const added = JSON.stringify(change.patch, null, 2);
      return { changes: [{ action: "run", target: writer.name, purpose, added }], notes: await listNotes(on, change) };
    },
    async apply(on) {
      const change = await findPatch(on);
      if (!change) return;
      const settings = readSettings();
      if (on && !isListed(settings, pluginFolder))
        await recordBefore(folder, { present: listContainers(settings), unset: change.patch.agents ? [MODE] : [] });
      await chooseWriter(parts, sources.link)?.write(change);
      // Settings that name a folder that is gone would stop OpenClaw from starting.
      if (await findPatch(on))
        throw new GatewayError("config", `OpenClaw did not make the change in ${config.basePath}.`);
    },
  };
}

/** The files that make the bundle a plugin. */
function describePlugin(folder: string, home: string): Record<string, string> {
  const manifest = {
    id: PLUGIN_ID,
    name: "Tidemark",
    description: "Gives the model your rules again after each compaction and automatic reset.",
    activation: { onStartup: true },
    configSchema: { type: "object", additionalProperties: false, properties: {} },
  };
  const entry = `// Written by Tidemark. To remove it: tidemark protect openclaw --off
const bundle = ${JSON.stringify(join(folder, BUNDLE))};
const { createPlugin } = require("node:module").createRequire(bundle)(bundle);

exports.register = createPlugin(${JSON.stringify({ folder, home })});
`;
  const npmManifest = { name: PLUGIN_ID, version: "1.0.0", private: true, openclaw: { extensions: ["./index.cjs"] } };
  return {
    "plugin/index.cjs": entry,
    "plugin/openclaw.plugin.json": JSON.stringify(manifest, null, 2),
    "plugin/package.json": JSON.stringify(npmManifest, null, 2),
  };
}
