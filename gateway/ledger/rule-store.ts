import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { RuleScope } from "../contract/rules.ts";
import { shortHash } from "../files/short-hash.ts";
import { parseRecord } from "../shared/json.ts";
import { type Choice, type Choices, resolveChoices } from "./choices.ts";
import type { Notes } from "./notes.ts";
import { LEDGER_VERSION, readChoice } from "./stored.ts";

/** What a session belongs to, for each scope that it has. Sessions with the same name for a scope share its rules. */
export type ScopeNames = Partial<Record<RuleScope, string>>;

/** The choices that stand in each scope. */
export type ScopedChoices = Partial<Record<RuleScope, Choices>>;

/** For a session of a program other than OpenClaw. They hold whichever home is open, and a project's for every program. */
export function nameProgramScopes(programId: string, sessionId: string, project: string | undefined): ScopeNames {
  return { session: `${programId}\n${sessionId}`, agent: programId, ...(project && { project }), everywhere: "" };
}

/** For a session of a home: OpenClaw's, or our own. Its key stays the same through resets. */
export function nameHomeScopes(home: string, agentId: string, key: string): ScopeNames & { session: string } {
  return { session: `${home}\n${key}`, agent: `${home}\n${agentId}`, everywhere: "" };
}

export function locateRules(configFolder: string): string {
  return join(configFolder, "rules");
}

/** Where a scope's choices are listed, one on a line, in the user's own folder. */
export function locateScopeFile(configFolder: string, scope: RuleScope, name: string): string {
  return join(locateRules(configFolder), `${scope}-${shortHash(name, 16)}.jsonl`);
}

/** Where a brief's rules are listed. The brief itself is a document that an agent can edit, so it is never read back. */
export function locateHandoffRules(configFolder: string, id: string): string {
  return join(locateRules(configFolder), `handoff-${id}.jsonl`);
}

/** The rules that a session was handed with its briefs. */
export function readHandedRules(configFolder: string, { handoffs }: Pick<Notes, "handoffs">): Choice[] {
  return handoffs.flatMap((id) => {
    const path = locateHandoffRules(configFolder, id);
    return existsSync(path) ? decodeChoices(readFileSync(path, "utf8")) : [];
  });
}

/** Lines are only ever added, each on a fresh line, so writers need no lock and a torn one harms no other. */
export function encodeChoices(choices: readonly Choice[]): string {
  return choices
    .map(({ scope: _scope, ...choice }) => `\n${JSON.stringify({ version: LEDGER_VERSION, ...choice })}`)
    .join("");
}

function decodeChoices(text: string): Choice[] {
  return text.split("\n").flatMap((line) => readChoice(parseRecord(line.trim())));
}

/** What a session has of its own besides its file of choices. */
export interface OwnChoices {
  inTranscript?: readonly Choice[];
  /** Its last reset. What its file holds from before belongs to an earlier conversation. */
  since?: number;
}

/** The choices that stand in a scope, given the text of its file. */
export function resolveScope(scope: RuleScope, text: string, own: OwnChoices = {}): Choices {
  const { inTranscript = [], since = 0 } = scope === "session" ? own : {};
  const apart = decodeChoices(text).filter(({ time = 0 }) => time >= since);
  const all = [...inTranscript, ...apart];
  return resolveChoices(apart.length > 0 ? all.sort((a, b) => (a.time ?? 0) - (b.time ?? 0)) : all);
}

/** One answer for each item: kept for the widest scope that keeps it, else as the session, or a retirement, has it. */
export function combineScopes({ session, agent, project, everywhere }: ScopedChoices): Choices {
  const combined = new Map(session ?? resolveChoices([]));
  for (const [scope, choices] of Object.entries({ agent, project, everywhere })) {
    for (const choice of choices?.values() ?? []) {
      const counts = choice.action === "keep" || (choice.action === "retire" && !combined.has(choice.id));
      if (counts) combined.set(choice.id, { ...choice, scope: scope as RuleScope });
    }
  }
  return combined;
}
