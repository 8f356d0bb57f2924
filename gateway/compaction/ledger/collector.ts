import { ChangedFiles } from "../../conversation/changed-files.ts";
import {
  isFailedReply,
  isInjectedReply,
  isTyped,
  type Message,
  proseOf,
  speechOf,
  subjectOf,
  toolCallsOf,
} from "../../conversation/message.ts";
import { maskSecrets } from "../../secrets.ts";
import { identifiersIn } from "./identifiers.ts";
import { isMessage, itemOfMessage, itemOfValue, type LedgerItem, RANK } from "./item.ts";

const IDENTIFIERS_PER_END = 1000;
/** A result with more is a listing, not an answer. */
const MAX_IDENTIFIERS_PER_RESULT = 12;
/** In a longer result only opaque values count. */
const LISTING_CHARS = 200;

/** Gathers the facts of a conversation from its original messages, given oldest first. */
export class FactCollector {
  #messages = new Map<string, LedgerItem>();
  #files = new Map<string, LedgerItem>();
  #identifiers = new Map<string, LedgerItem>();
  #changes = new ChangedFiles();

  /** One that starts from the items of an earlier ledger. */
  static carrying(items: readonly LedgerItem[]): FactCollector {
    const collector = new FactCollector();
    for (const item of items) collector.#carry(item);
    return collector;
  }

  get awaitedCalls(): ReadonlyMap<string, unknown> {
    return this.#changes.awaited;
  }

  copy(): FactCollector {
    const copy = new FactCollector();
    copy.#messages = new Map(this.#messages);
    copy.#files = new Map(this.#files);
    copy.#identifiers = new Map(this.#identifiers);
    copy.#changes = new ChangedFiles(this.#changes.awaited);
    return copy;
  }

  #carry(item: LedgerItem): void {
    if (isMessage(item)) {
      this.#messages.set(item.id, { ...item, open: undefined });
      if (!item.author) this.#addIdentifiers(identifiersIn(item.text), RANK.typed, item.entryId);
    } else {
      (item.kind === "file" ? this.#files : this.#identifiers).set(item.text, item);
    }
  }

  /** What no person typed is kept only if `wanted`. Of a `distant` message, only a person's identifiers are. */
  add(message: Message, { wanted, distant }: { wanted: boolean; distant: boolean }): void {
    const { entryId, role } = message;
    const speech = speechOf(message);
    const typed = isTyped(speech);
    if (typed || wanted) {
      const item = itemOfMessage(message);
      if (item.text) this.#messages.set(entryId, item);
    }
    for (const change of this.#changes.completedBy(message)) this.#addFiles([change.path], change.entryId);
    if (typed) this.#addIdentifiers(identifiersIn(speech.text), RANK.typed, entryId);
    else if (role === "assistant" && !distant) this.#addReply(message);
    else if ((role === "toolResult" || role === "bashExecution") && !distant) this.#addResult(message);
    // Another program's compaction lists the changed files as data, apart from its model's words.
    else if (role === "compactionSummary")
      this.#addFiles(
        message.changes.map(({ path }) => path),
        entryId,
      );
  }

  /** Messages in order, then files, then identifiers. */
  items(): LedgerItem[] {
    const identifiers = [...this.#identifiers.values()].filter(({ text }) => !this.#files.has(text));
    return [...this.#messages.values(), ...this.#files.values(), ...thinned(identifiers)];
  }

  #addReply(message: Message): void {
    const { entryId } = message;
    if (isInjectedReply(message) || isFailedReply(message)) return;
    this.#addIdentifiers(identifiersIn(proseOf(message)), RANK.said, entryId);
    for (const call of toolCallsOf(message)) {
      // The paths in a command line are mostly patterns and fragments.
      const opaqueOnly = "command" in call.arguments;
      this.#addIdentifiers(identifiersIn(subjectOf(call), opaqueOnly), RANK.inCall, entryId);
    }
  }

  #addResult(message: Message): void {
    const text = proseOf(message);
    const found = identifiersIn(text, text.length > LISTING_CHARS);
    if (found.length <= MAX_IDENTIFIERS_PER_RESULT) this.#addIdentifiers(found, RANK.inResult, message.entryId);
  }

  #addFiles(paths: string[], entryId: string): void {
    for (const path of paths) {
      const text = this.#files.has(path) ? path : maskSecrets(path);
      const item = this.#files.get(text) ?? itemOfValue("file", text, entryId);
      // In the order of their last change, since the oldest give way first.
      this.#files.delete(text);
      this.#files.set(text, item);
    }
  }

  #addIdentifiers(found: string[], rank: number, entryId: string | undefined): void {
    for (const value of found) {
      const known = this.#identifiers.get(value);
      if (known && (known.rank ?? RANK.typed) <= rank) continue;
      this.#identifiers.set(value, { ...(known ?? itemOfValue("identifier", value, entryId)), rank });
    }
  }
}

/** The first and last of each rank: a ledger takes them from both ends, and has no room for the middle of so many. */
function thinned(identifiers: LedgerItem[]): LedgerItem[] {
  const middles = Object.values(RANK).flatMap((wanted) =>
    identifiers.filter(({ rank }) => rank === wanted).slice(IDENTIFIERS_PER_END, -IDENTIFIERS_PER_END),
  );
  const dropped = new Set(middles);
  return identifiers.filter((item) => item.pinned || !dropped.has(item));
}
