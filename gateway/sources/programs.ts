import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { claudeCode } from "./claude-code/program.ts";
import { codex } from "./codex/program.ts";
import { pi } from "./pi/program.ts";
import type { Program } from "./program.ts";

export const PROGRAMS: readonly Program[] = [claudeCode, codex, pi];

/** Whether any of them has been used here. */
export function hasProgramSessions(env: NodeJS.ProcessEnv): boolean {
  return PROGRAMS.some((program) => hasSessions(program, env));
}

export function hasSessions(program: Program, env: NodeJS.ProcessEnv): boolean {
  return program.listRoots(program.locate(env, env.HOME || homedir()), env).some(existsSync);
}
