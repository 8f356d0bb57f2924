import { type FSWatcher, mkdirSync, watch } from "node:fs";
import { dirname } from "node:path";
import type { RuleScope } from "../../contract/rules.ts";
import { readFileStamp } from "../../files/stamp.ts";
import type { Choices } from "../../ledger/choices.ts";
import type { Notes } from "../../ledger/notes.ts";
import {
  combineScopes,
  locateRules,
  locateScopeFile,
  type OwnChoices,
  readHandedRules,
  resolveScope,
  type ScopeNames,
} from "../../ledger/rule-store.ts";
import { readIfPresent } from "./files.ts";

const locateConfig = (folder: string): string => dirname(dirname(folder));

function listScopeFiles(folder: string, names: ScopeNames): [scope: RuleScope, path: string][] {
  const scopes = Object.entries(names) as [RuleScope, string][];
  return scopes.map(([scope, name]) => [scope, locateScopeFile(locateConfig(folder), scope, name)]);
}

/** Changes whenever the user keeps or retires something that concerns this session. */
export function stampChoices(folder: string, names: ScopeNames): string {
  return listScopeFiles(folder, names)
    .map(([, path]) => readFileStamp(path))
    .join(" ");
}

/** Lets a plugin make its next text before a turn waits for it. Where nothing can be watched, that turn makes it. */
export function watchChoices(folder: string, onEdit: () => void): FSWatcher | undefined {
  const rules = locateRules(locateConfig(folder));
  try {
    mkdirSync(rules, { recursive: true, mode: 0o700 });
    return watch(rules, { persistent: false }, onEdit).on("error", () => undefined);
  } catch {
    return undefined;
  }
}

/** What the user has kept and retired for a session. */
export function readChoices(folder: string, names: ScopeNames, own?: OwnChoices): Choices {
  const files = listScopeFiles(folder, names);
  const scopes = files.map(([scope, path]) => [scope, resolveScope(scope, readIfPresent(path) ?? "", own)]);
  return combineScopes(Object.fromEntries(scopes));
}

/** The same for a program's session, with the rules that a handoff gave it. */
export function readProgramChoices(folder: string, names: ScopeNames, notes: Notes): Choices {
  return readChoices(folder, names, { inTranscript: readHandedRules(locateConfig(folder), notes) });
}
