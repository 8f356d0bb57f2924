import type { Params } from "../../gateway/contract/gateway.ts";
import type { Drafts } from "../state/drafts.ts";

export type Attachment = NonNullable<Params<"chat.send">["images"]>[number];

/** What the composer shows. */
export interface Draft {
  text: string;
  images: Attachment[];
}

/** A message that has left the composer. It is stored until the gateway says that it was sent. */
export interface Outgoing extends Draft {
  messageId: string;
  /** Of the composer that it left. */
  draftId: string;
  key: string;
  /** For an edit: the entry that it takes the place of. */
  replaces?: string;
  sentAt: number;
  /** It was not sent, so it shows in the composer again. Two tabs may both learn that, and it still shows once. */
  returned?: boolean;
}

const OUTBOX = "outbox ";

export const outboxId = (messageId: string): string => OUTBOX + messageId;
export const editDraftId = (draftId: string, entryId: string): string => `edit ${entryId} ${draftId}`;
/** Apart from the text, so that a keystroke does not store them again. */
const imagesId = (draftId: string): string => `images ${draftId}`;

/** Oldest first. */
export function listOutgoing(drafts: Drafts, draftId: string): Outgoing[] {
  return Object.entries(drafts)
    .flatMap(([id, message]) => (id.startsWith(OUTBOX) && message ? (message as Outgoing) : []))
    .filter((message) => message.draftId === draftId)
    .sort((a, b) => a.sentAt - b.sentAt);
}

/** Messages that came back stand before what was typed since, in the order in which they were written. */
export function readDraft(drafts: Drafts, draftId: string): Draft {
  const typed = { text: drafts[draftId] ?? "", images: drafts[imagesId(draftId)] ?? [] } as Draft;
  const parts = [...listOutgoing(drafts, draftId).filter(({ returned }) => returned), typed];
  return {
    text: parts.flatMap(({ text }) => text || []).join("\n\n"),
    images: parts.flatMap(({ images }) => images),
  };
}

/** What to store for a change to the composer. Messages that came back become part of its text. */
export function planDraftChange(drafts: Drafts, draftId: string, change: Partial<Draft>): Drafts {
  const returned = listOutgoing(drafts, draftId).filter((message) => message.returned);
  const { text, images } = { ...readDraft(drafts, draftId), ...change };
  return {
    ...Object.fromEntries(returned.map(({ messageId }) => [outboxId(messageId), undefined])),
    [draftId]: text || undefined,
    ...((change.images || returned.length > 0) && { [imagesId(draftId)]: images.length > 0 ? images : undefined }),
  };
}
