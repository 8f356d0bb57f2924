import { createHash } from "node:crypto";
import type { Fact, FactKind } from "../../contract/compaction.ts";
import { asArray, isRecord } from "../../json.ts";
import { maskSecrets } from "../../secrets.ts";
import { type Message, textOf } from "../../transcript/message.ts";
import { speechOf } from "../../transcript/speech.ts";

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
  /** For an identifier: 0 if the user typed it, 1 if the agent said it, 2 in a tool's result, 3 in a call. */
  rank?: number;
}

const KINDS: FactKind[] = ["pin", "request", "file", "identifier"];

export function itemOfMessage(message: Message): LedgerItem {
  const { entryId } = message;
  const speech = speechOf(message);
  if (speech?.origin === "person") {
    return { id: entryId, entryId, kind: "request", text: maskSecrets(speech.text).trim(), sender: speech.sender };
  }
  const said = { ...message, blocks: message.blocks.filter(({ type }) => type !== "thinking") };
  return { id: entryId, entryId, kind: "request", text: maskSecrets(textOf(said)).trim(), author: authorOf(message) };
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

/** For comparing wording whatever its spacing and case. */
export function normalised(text: string): string {
  return text.replace(/\s+/g, " ").trim().toLowerCase();
}
