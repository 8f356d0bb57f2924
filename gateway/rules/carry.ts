import { readFileSync } from "node:fs";
import { ignoreMissing } from "../files/errors.ts";
import type { Choices } from "../ledger/choices.ts";
import { Notes } from "../ledger/notes.ts";
import { isInForce, listPossible, listRules, withRevisions } from "../ledger/rule-list.ts";
import { locateScopeFile } from "../ledger/rule-store.ts";
import { readStoredLedger, type StoredLedger } from "../ledger/stored.ts";
import { asString, parseRecord } from "../shared/json.ts";

/** What crossed an automatic reset that another program made. Ours store it in the new transcript. */
export interface Carried {
  /** The reset's entry, or the session id of the transcript that it began. */
  into: string;
  state: StoredLedger;
}

/** What outlasts an automatic reset: the rules in force and what may be rules, without the messages around them. */
export function keepLastingRules(notes: Notes, choices: Choices): Notes {
  const rules = listRules(notes, choices);
  const lasting = withRevisions([...rules.filter(isInForce), ...listPossible(rules)], rules);
  const ids = new Set([...lasting].map(({ id }) => id));
  const messages = [...notes.messages.values()].flatMap(({ attachments: _gone, unanswered: _past, ...message }) => {
    const lasts = ({ start }: { start: number }): boolean => ids.has(`${message.id}:${start}`);
    const [statements, quoted] = [message.statements.filter(lasts), message.quoted?.filter(lasts)];
    return statements.length > 0 || quoted?.length ? { ...message, text: "", statements, quoted } : [];
  });
  return new Notes({ messages });
}

/** Beside the session's choices, so that it outlasts the transcript that the rules were said in. */
export function locateCarried(configFolder: string, sessionName: string): string {
  return locateScopeFile(configFolder, "session", sessionName).replace(/\.jsonl$/, ".carried.json");
}

export function readCarried(path: string): Carried | undefined {
  try {
    const stored = parseRecord(readFileSync(path, "utf8")) ?? {};
    const [into, state] = [asString(stored.into), readStoredLedger(stored)];
    return into && state ? { into, state } : undefined;
  } catch (error) {
    return ignoreMissing(error);
  }
}
