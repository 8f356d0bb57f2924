import { createHash } from "node:crypto";
import type { Fact } from "../contract/compaction.ts";
import { type Message, speechOf, textOf } from "../conversation/message.ts";
import { maskSecrets } from "../secrets.ts";

/** One line of a ledger. A message's id is its entry's, and a rule's is its entry's and its place there. */
export interface LedgerItem extends Fact {
  time?: number;
  /** The user chose to keep it, so it never gives way. */
  kept?: boolean;
  /** For words that the owner did not type: whose they are. */
  author?: string;
  /** What a reader must know to take it rightly, such as the question that it answers. */
  notes?: string[];
  /** Not all of its message is in the ledger. */
  partial?: boolean;
  /** For an identifier: one of `RANK`. */
  rank?: number;
}

/** Where an identifier was met, the most important first. */
export const RANK = { typed: 0, said: 1, inResult: 2, inCall: 3 };

export const BYSTANDER = "not the owner";

/** Any message, as it is kept whole. */
export function messageToItem(message: Message, transcriptId?: string): LedgerItem {
  const { entryId, time, blocks } = message;
  const item = { id: entryId, entryId, transcriptId, kind: "pin" as const, time };
  const { origin, text = "", sender } = speechOf(message) ?? {};
  if (origin === "owner" || origin === "other") {
    return { ...item, text: maskSecrets(text).trim(), sender, author: origin === "other" ? BYSTANDER : undefined };
  }
  const said = textOf({ ...message, blocks: blocks.filter(({ type }) => type !== "thinking") });
  return { ...item, text: maskSecrets(said).trim(), author: nameAuthor(message) };
}

function nameAuthor({ role }: Message): string {
  if (role === "assistant") return "from the agent";
  return role === "toolResult" || role === "bashExecution" ? "from a tool" : "from the system";
}

/** An item that is known by its text, wherever it was said. */
export function valueToItem(kind: "file" | "identifier" | "rule" | "pin", text: string, entryId?: string): LedgerItem {
  return { id: `${kind}:${createHash("sha256").update(text).digest("hex").slice(0, 12)}`, kind, text, entryId };
}

/** The id of what a message says besides its rules, which can be retired without them. */
export function remainderId(messageId: string): string {
  return `${messageId}:rest`;
}

export function toFact({ id, kind, text, entryId, transcriptId, sender, open, notes }: LedgerItem): Fact {
  return { id, kind, text, entryId, transcriptId, sender, open, notes };
}
