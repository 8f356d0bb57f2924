import type { HomeStatus } from "../../gateway/contract/home.ts";
import type { Remote } from "../data/connection.ts";
import { baseName } from "../ui/format.ts";

const USUAL_HOMES = new Map([
  [".openclaw", "OpenClaw"],
  [".tidemark", "Tidemark"],
]);

export function folderName(path: string): string {
  return USUAL_HOMES.get(baseName(path)) ?? baseName(path);
}

export function homeName(home: HomeStatus, remote?: Remote): string {
  if (remote && home.agents.some(({ storage }) => storage === "remote")) return remote.host;
  return remote ? `${folderName(home.path)} on ${home.host}` : folderName(home.path);
}

/** The line under the data folder's name. */
export function describeAccess({ writer }: HomeStatus, exists = true): string {
  if (!exists) return "On this computer";
  if (writer === "none") return "Read-only";
  return writer === "tidemark" ? "Data folder" : "Connected";
}
