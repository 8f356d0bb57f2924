import type { Choices } from "../choices.ts";
import type { Notes } from "../notes.ts";
import type { ListedRule } from "../rule-list.ts";

/** What a ledger is chosen from. */
export interface Candidates {
  /** Of the whole conversation, with the messages that stay in the context. */
  notes: Notes;
  rules: readonly ListedRule[];
  choices: Choices;
  /** The entries that the model is given anyway. */
  tail: ReadonlySet<string>;
  /** The requests that are quoted where things stand. */
  requests: ReadonlySet<string>;
  /** What is carried besides rules and what the user kept. */
  kinds: readonly ("request" | "file" | "identifier")[];
}
