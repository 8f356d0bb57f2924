import { once } from "node:events";
import { text } from "node:stream/consumers";
import { GatewayError } from "../../contract/errors.ts";
import type { Core } from "../../core.ts";
import { findInstalled, spawnInstalled } from "../../runtime/installed.ts";
import { maskSecrets } from "../../secrets.ts";
import type { OpenClawLink } from "../../sources/openclaw/link/link.ts";
import { previewOf } from "../../text.ts";
import type { SettingsPatch } from "./settings-patch.ts";

const PATIENCE_MS = 180_000;

export interface SettingsWriter {
  /** As the plan shows it. */
  name: string;
  write(change: SettingsPatch): Promise<void>;
}

type Parts = Pick<Core, "home" | "env" | "config" | "ownership">;

/** A running gateway is surely the release that reads the settings. The command works whether or not one runs. */
export function chooseWriter({ home, env, config, ownership }: Parts, link: OpenClawLink): SettingsWriter | undefined {
  const program = findInstalled("openclaw", env);
  if (ownership.findOpenClaw()?.isGateway && (link.connection === "connected" || !program)) {
    return {
      name: "config.patch, on OpenClaw's gateway",
      async write({ patch, replacePaths }) {
        const { hash } = await link.call("config.get", {});
        await link.call("config.patch", { raw: JSON.stringify(patch), baseHash: hash, replacePaths }).catch((error) => {
          // 2026.7 may restart for the change before it answers. The caller reads the file to see whether it was made.
          if (!(error instanceof GatewayError && error.code === "disconnected")) throw error;
        });
      },
    };
  }
  if (!program) return undefined;
  const args = ["config", "patch", "--stdin"];
  return {
    name: [program, ...args].join(" "),
    async write({ patch }) {
      const forHome = { ...env, OPENCLAW_STATE_DIR: home, OPENCLAW_CONFIG_PATH: config.basePath };
      const child = spawnInstalled(program, args, { env: forHome, cwd: home });
      const timer = setTimeout(() => child.kill(), PATIENCE_MS);
      // A command that has ended says why on stderr.
      child.stdin.on("error", () => undefined).end(JSON.stringify(patch));
      const ended = Promise.all([once(child, "close"), text(child.stderr), text(child.stdout)]);
      const [[code], complaint, said] = await ended.finally(() => clearTimeout(timer));
      if (code === 0) return;
      const reason = maskSecrets(complaint || said) || "It gave no answer in three minutes.";
      throw new GatewayError("config", `OpenClaw did not change its settings. ${previewOf(reason, 600)}`);
    },
  };
}
