import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ProtectionPlan } from "../contract/protect.ts";
import { shortHash } from "../files/short-hash.ts";
import type { Program } from "../sources/program.ts";

/** What the program's own settings say. */
interface Installation {
  found: boolean;
  installed: boolean;
  /** What the user must do before the program will run our code. */
  action?: string;
}

type Steps = Pick<ProtectionPlan, "changes" | "notes" | "obstacle">;

/** Tells one program to run our code, and to stop. The feature installs, updates and removes that code itself. */
export interface Protector {
  /** Its source's id, and the name of its folder here, whose `inside.ts` is what runs in the program. */
  readonly id: string;
  readonly name: string;
  /** From `locateProtection`. */
  readonly folder: string;
  /** Whether the program writes our text into its transcript. If not, the views take it from the evidence. */
  readonly isStoredByHost?: boolean;
  /** Further files for that folder, by name, such as a manifest. They are installed and updated with the bundle. */
  listFiles?(): Promise<Record<string, string>>;
  /** Asked often, so it starts no program. */
  inspect(): Promise<Installation>;
  /** The changes outside `folder`. None if all is already so. */
  plan(on: boolean): Promise<Steps>;
  /** Makes those changes. `folder` is complete before it is switched on, and is removed after it is switched off. */
  apply(on: boolean): Promise<void>;
}

export const BUNDLE = "tidemark.cjs";
/** Beside a bundle that reads its rule weights only when it needs them. */
export const WEIGHTS = "rule-weights.cjs";

/** Where our code for a program lives: with the user's own files, so that moving or removing Tidemark cannot break it. */
export function locateProtection(configFolder: string, id: string, programFolder: string): string {
  return join(configFolder, "protect", `${id}-${shortHash(programFolder, 8)}`);
}

export interface ProtectorEnvironment {
  env: NodeJS.ProcessEnv;
  folders: { config: string };
}

/** A program's own folder, and ours for it. */
export function locateProgram(
  program: Program,
  { env, folders }: ProtectorEnvironment,
): { home: string; folder: string } {
  const home = resolve(program.locate(env, env.HOME || homedir()));
  return { home, folder: locateProtection(resolve(folders.config), program.id, home) };
}
