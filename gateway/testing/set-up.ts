import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COMPILE_CACHE, scratchEnvironment } from "./environment.ts";

/** Vitest runs this once, and its workers inherit the result. So even a test that passes no `env` reads nothing real. */
export default function setUp(): () => void {
  const user = mkdtempSync(join(tmpdir(), "tidemark-user-"));
  const scratch = scratchEnvironment(user);
  for (const name of Object.keys(process.env)) {
    if (!/^(ELECTRON_RUN_AS_NODE$|CI$|NO_COLOR$|VITEST|PROPERTY_)/.test(name)) delete process.env[name];
  }
  Object.assign(process.env, scratch, { NODE_COMPILE_CACHE: COMPILE_CACHE });
  return () => rmSync(user, { recursive: true, force: true });
}
