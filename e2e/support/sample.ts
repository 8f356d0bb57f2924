import { rmSync } from "node:fs";
import { cp, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSampleHome } from "../../gateway/sample/sample-home.ts";
import { scratchEnvironment } from "../../gateway/testing/environment.ts";

let original: Promise<string> | undefined;

async function createOriginal(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "tidemark-sample-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  await createSampleHome(join(folder, "home"), Date.now(), scratchEnvironment(folder));
  return join(folder, "home");
}

/** Making the sample takes a second or two, so each worker does that once. */
export async function copySample(home: string): Promise<void> {
  original ??= createOriginal();
  await cp(await original, home, { recursive: true });
}
