import type { HomeStatus } from "../../gateway/contract/home.ts";
import type { Remote } from "../data/connection.ts";
import { baseName } from "../ui/format.ts";

export function homeName(home: HomeStatus, remote?: Remote): string {
  if (remote && home.agents.some(({ storage }) => storage === "remote")) return remote.host;
  return remote ? `${baseName(home.path)} on ${home.host}` : baseName(home.path);
}

export function describeWriter({ writer, created }: HomeStatus): string {
  if (writer === "none") return "Read-only";
  if (writer === "openclaw") return "Edits through OpenClaw";
  return created ? "Tidemark's home" : "Tidemark edits if you ask";
}
