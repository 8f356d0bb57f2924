import { asArray, asRecord, textIn } from "../../json.ts";
import { maskSecrets } from "../../secrets.ts";
import {
  isFailedReply,
  isInjectedReply,
  type Message,
  proseOf,
  subjectOf,
  toolCallsOf,
} from "../../transcript/message.ts";
import { speechOf } from "../../transcript/speech.ts";
import { filesChangedBy } from "./changed-files.ts";
import { identifiersIn } from "./identifiers.ts";
import { isMessage, itemOfMessage, itemOfValue, type LedgerItem } from "./item.ts";

const MAX_IDENTIFIERS_PER_RANK = 2000;
/** A result with more is a listing, not an answer. */
const MAX_IDENTIFIERS_PER_RESULT = 12;
/** In a longer result only opaque values count. */
const LISTING_CHARS = 200;

/** Gathers the facts of a conversation from its original messages, given oldest first. */
export class FactCollector {
  readonly #messages = new Map<string, LedgerItem>();
  readonly #files = new Map<string, LedgerItem>();
  readonly #identifiers = new Map<string, LedgerItem>();
  readonly #countByRank = [0, 0, 0, 0];
  readonly #awaitingResult = new Map<string, { paths: string[]; entryId: string }>();
  readonly #isWanted: (entryId: string) => boolean;

  /** Messages that no person typed are collected only where `isWanted` says so. */
  constructor(isWanted: (entryId: string) => boolean) {
    this.#isWanted = isWanted;
  }

  /** An item of an earlier ledger. */
  carry(item: LedgerItem): void {
    if (isMessage(item)) {
      this.#messages.set(item.id, { ...item, open: undefined });
      if (!item.author) this.#addIdentifiers(identifiersIn(item.text), 0, item.entryId);
    } else {
      (item.kind === "file" ? this.#files : this.#identifiers).set(item.text, item);
    }
  }

  add(message: Message): void {
    const { entryId, role, stored } = message;
    const typed = speechOf(message)?.origin === "person";
    if (typed || this.#isWanted(entryId)) {
      const item = itemOfMessage(message);
      if (item.text) this.#messages.set(entryId, item);
    }
    if (typed) this.#addIdentifiers(identifiersIn(proseOf(message)), 0, entryId);
    else if (role === "assistant") this.#addReply(message);
    else if (role === "toolResult" || role === "bashExecution") this.#addResult(message);
    // Another program's compaction lists the changed files as data, apart from its model's words.
    else if (role === "compactionSummary") this.#addFiles(asArray(asRecord(stored.details).modifiedFiles), entryId);
  }

  /** Messages in order, then files, then identifiers. */
  items(): LedgerItem[] {
    const identifiers = [...this.#identifiers.values()].filter(({ text }) => !this.#files.has(text));
    return [...this.#messages.values(), ...this.#files.values(), ...identifiers];
  }

  #addReply(message: Message): void {
    const { entryId, stored } = message;
    if (isInjectedReply(stored) || isFailedReply(stored)) return;
    this.#addIdentifiers(identifiersIn(proseOf(message)), 1, entryId);
    for (const call of toolCallsOf(message)) {
      const paths = filesChangedBy(call);
      if (paths.length > 0) this.#awaitingResult.set(call.id, { paths, entryId });
      // The paths in a command line are mostly patterns and fragments.
      this.#addIdentifiers(identifiersIn(subjectOf(call).slice(0, 1000), "command" in call.arguments), 3, entryId);
    }
  }

  #addResult(message: Message): void {
    const callId = textIn(message.stored.toolCallId);
    const change = this.#awaitingResult.get(callId);
    this.#awaitingResult.delete(callId);
    if (change && message.stored.isError !== true) this.#addFiles(change.paths, change.entryId);
    const text = proseOf(message);
    const found =
      text.length > LISTING_CHARS && this.#isFull(2) ? [] : identifiersIn(text, text.length > LISTING_CHARS);
    if (found.length <= MAX_IDENTIFIERS_PER_RESULT) this.#addIdentifiers(found, 2, message.entryId);
  }

  #addFiles(paths: unknown[], entryId: string): void {
    for (const path of paths) {
      const text = typeof path === "string" ? maskSecrets(path) : "";
      if (text && !this.#files.has(text)) this.#files.set(text, itemOfValue("file", text, entryId));
    }
  }

  #isFull(rank: number): boolean {
    return (this.#countByRank[rank] ?? 0) >= MAX_IDENTIFIERS_PER_RANK;
  }

  #addIdentifiers(found: string[], rank: number, entryId: string | undefined): void {
    for (const value of this.#isFull(rank) ? [] : found) {
      const known = this.#identifiers.get(value);
      if (known && (known.rank ?? 0) <= rank) continue;
      this.#identifiers.set(value, { ...(known ?? itemOfValue("identifier", value, entryId)), rank });
      this.#countByRank[rank] = (this.#countByRank[rank] ?? 0) + 1;
    }
  }
}
