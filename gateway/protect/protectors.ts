import type { Core } from "../core.ts";
import type { OpenClawSources } from "../sources/openclaw/sources.ts";
import { protectClaudeCode } from "./claude-code/protector.ts";
import { protectCodex } from "./codex/protector.ts";
import { protectOpenClaw } from "./openclaw/protector.ts";
import { protectPi } from "./pi/protector.ts";
import type { Protector } from "./protector.ts";

type ProtectorsCore = Pick<Core, "home" | "env" | "folders" | "config" | "sessions" | "ownership">;

/** A line for each program, in the order in which they are shown. */
export function listProtectors(core: ProtectorsCore, sources: OpenClawSources): Protector[] {
  return [protectOpenClaw(core, sources), protectClaudeCode(core), protectCodex(core), protectPi(core)];
}
