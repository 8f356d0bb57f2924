import { createHash } from "node:crypto";
import type { Fact, FactKind } from "../../contract/compaction.ts";
import { isTyped, type Message, speechOf, textOf } from "../../conversation/message.ts";
import { asArray, isRecord } from "../../json.ts";
import { maskSecrets } from "../../secrets.ts";

/** A fact as a ledger stores it. A message's id is its entry's. */
export interface LedgerItem extends Fact {
  /** Never gives way. */
  pinned?: boolean;
  /** For a message that no person typed: whose it is. */
  author?: string;
  /** Only some of the message's sentences are left. */
  partial?: boolean;
  /** Sentences that a summariser quoted as standing rules. */
  rules?: string[];
  /** For a message: when it was sent. */
  time?: number;
  /** For an identifier: one of `RANK`. */
  rank?: number;
}

/** Where an identifier was met, the most important first. */
export const RANK = { typed: 0, said: 1, inResult: 2, inCall: 3 };

const KINDS: FactKind[] = ["pin", "request", "file", "identifier"];

export function itemOfMessage(message: Message): LedgerItem {
  const { entryId, time, blocks } = message;
  const item = { id: entryId, entryId, kind: "request" as const, time };
  const speech = speechOf(message);
  if (isTyped(speech)) return { ...item, text: maskSecrets(speech.text).trim(), sender: speech.sender };
  const said = textOf({ ...message, blocks: blocks.filter(({ type }) => type !== "thinking") });
  return { ...item, text: maskSecrets(said).trim(), author: authorOf(message) };
}

function authorOf({ role }: Message): string {
  if (role === "assistant") return "the agent";
  return role === "toolResult" || role === "bashExecution" ? "a tool" : "the system";
}

export function itemOfValue(kind: "file" | "identifier", text: string, entryId?: string): LedgerItem {
  return { id: `${kind}:${createHash("sha256").update(text).digest("hex").slice(0, 12)}`, kind, text, entryId };
}

export function isMessage({ kind }: Fact): boolean {
  return kind === "request" || kind === "pin";
}

export function withPin(item: LedgerItem, pinned: boolean): LedgerItem {
  const messageKind = pinned ? "pin" : "request";
  return { ...item, kind: isMessage(item) ? messageKind : item.kind, pinned: pinned || undefined };
}

/** Of a message said twice, the later stays: it may bring back a rule that was withdrawn in between. */
export function withoutRepeats(items: readonly LedgerItem[]): LedgerItem[] {
  const bySender = new Map<string | undefined, Set<string>>();
  const isLast = (item: LedgerItem): boolean => {
    if (!isMessage(item)) return true;
    const later = bySender.get(item.sender) ?? new Set();
    const repeated = later.has(item.text);
    bySender.set(item.sender, later.add(item.text));
    return !repeated || item.kind === "pin";
  };
  return items.toReversed().filter(isLast).reverse();
}

/** The length of the messages and files among these. Few identifiers reach a ledger, however many there are. */
export function charsOf(items: readonly LedgerItem[]): number {
  return items.reduce((sum, { kind, text }) => sum + (kind === "identifier" ? 0 : text.length), 0);
}

export function factOf({ id, kind, text, entryId, sender, open }: LedgerItem): Fact {
  return { id, kind, text, entryId, sender, open };
}

/** The well-formed items of a stored list. */
export function readItems(stored: unknown): LedgerItem[] {
  return asArray(stored).filter(
    (item): item is LedgerItem =>
      isRecord(item) &&
      typeof item.id === "string" &&
      typeof item.text === "string" &&
      KINDS.includes(item.kind as FactKind),
  );
}
