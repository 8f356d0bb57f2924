import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The files under a folder, without tests. */
export function listSources(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/\.test\.tsx?$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

/** Runs `build` unless `output` was built from the same files. The stamp is in `output`, so it goes when that does. */
export async function buildIfChanged(output: string, inputs: string[], build: () => Promise<unknown>): Promise<void> {
  const hash = createHash("sha256");
  for (const path of [...inputs, "package.json", "package-lock.json"]) {
    const { size, mtimeMs } = statSync(path);
    hash.update(`${path} ${size} ${mtimeMs}\n`);
  }
  const stamp = hash.digest("hex");
  const stampFile = join(output, ".stamp");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;

  console.error(`Building ${output}…`);
  await build();
  writeFileSync(stampFile, stamp);
}
