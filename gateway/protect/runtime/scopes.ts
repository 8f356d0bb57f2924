import { dirname } from "node:path";
import type { RuleScope } from "../../contract/rules.ts";
import { stampOf } from "../../files/stamp.ts";
import { type Choice, type Choices, settleChoices } from "../../ledger/choices.ts";
import { combineScopes, decodeChoices, locateScopeFile, type ScopeNames } from "../../ledger/rule-store.ts";
import { readIfPresent } from "./files.ts";

function listScopeFiles(folder: string, names: ScopeNames): [scope: RuleScope, path: string][] {
  const configFolder = dirname(dirname(folder));
  const scopes = Object.entries(names) as [RuleScope, string][];
  return scopes.map(([scope, name]) => [scope, locateScopeFile(configFolder, scope, name)]);
}

/** Changes whenever the user keeps or retires something that concerns this session. */
export function stampChoices(folder: string, names: ScopeNames): string {
  return listScopeFiles(folder, names)
    .map(([, path]) => stampOf(path))
    .join(" ");
}

/** What the user has kept and retired for a session. `inTranscript` are the choices that its transcript records. */
export function readChoices(folder: string, names: ScopeNames, inTranscript: readonly Choice[] = []): Choices {
  const scopes = listScopeFiles(folder, names).map(([scope, path]) => {
    const made = [...(scope === "session" ? inTranscript : []), ...decodeChoices(readIfPresent(path) ?? "")];
    return [scope, settleChoices(made.sort((a, b) => (a.time ?? 0) - (b.time ?? 0)))];
  });
  return combineScopes(Object.fromEntries(scopes));
}
