import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { userFolders } from "../host/user-folders.ts";

export function sampleHome(): string {
  return join(userFolders().config, "Sample");
}

/** Gives the sample home's path. It is made once and then left alone, since the user may have worked in it. */
export async function ensureSample(): Promise<string> {
  const home = sampleHome();
  if (existsSync(home)) return home;
  const { createSampleHome } = await import("./sample-home.ts");
  const staging = `${home}.partial`;
  await rm(staging, { recursive: true, force: true });
  await createSampleHome(staging, Date.now());
  await rename(staging, home);
  return home;
}
