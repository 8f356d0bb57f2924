import type { OpenClawStatus } from "../../contract/openclaw.ts";
import type { Ownership } from "../../home/ownership.ts";
import { asRecord, textIn } from "../../shared/json.ts";
import { isOpenClaws } from "./authority.ts";
import type { OpenClawSources } from "./sources.ts";

export async function readStatus(
  sources: OpenClawSources,
  ownership: Ownership,
  isRemote: boolean,
): Promise<OpenClawStatus> {
  if (isRemote) return { reads: "remote", running: true, ...sources.link.status() };
  const inDatabase = (await sources.agents()).some(({ storage }) => storage !== "files");
  const running = ownership.findOpenClaw()?.isGateway === true;
  return { reads: inDatabase ? "database" : "files", running, ...sources.link.status() };
}

/**
 * The release that runs the sessions, if OpenClaw does. Until its gateway has said, the files tell: only 2026.7 keeps
 * sessions outside a database, and config names the last release that saved it.
 */
export function findDrivingRelease(
  status: OpenClawStatus,
  openClawConfig: Record<string, unknown>,
): string | undefined {
  if (!isOpenClaws(status)) return undefined;
  if (status.version && /^\d{4}\./.test(status.version)) return status.version;
  if (status.reads === "files") return "2026.7";
  return textIn(asRecord(openClawConfig.meta).lastTouchedVersion).startsWith("2026.8.") ? "2026.8" : "2026.9";
}
