import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Files written by other programs, kept beside the repository and not in it. */
export const SAMPLES = fileURLToPath(new URL("../../../shared/samples/", import.meta.url));
export const NO_SAMPLES = !existsSync(SAMPLES);
export const NEEDS_SAMPLES = "(skipped where ../shared/samples is absent)";
