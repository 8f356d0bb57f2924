import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { Params } from "../../gateway/contract/gateway.ts";
import type { HomeStatus } from "../../gateway/contract/home.ts";

export type Attachment = NonNullable<Params<"chat.send">["images"]>[number];

export interface Draft {
  text: string;
  images: Attachment[];
  /** Sent texts whose turns have not begun, by turn id. If the app closes now, they return to the composer. */
  waiting: Record<string, string>;
  /** A command's answer, or why a message was not sent. `needsSetup`: a model or its key is missing. */
  answer?: { text: string; command?: string; failed?: boolean; offerDigest?: boolean; needsSetup?: boolean };
}

export const EMPTY_DRAFT: Draft = { text: "", images: [], waiting: {} };

/** The browser's storage holds about five million characters in all. A longer draft lasts while the window is open. */
const MOST_STORED_CHARACTERS = 200_000;

export function joinTexts(...texts: string[]): string {
  return texts.filter((text) => text.trim()).join("\n\n");
}

export function draftIdOf(home: HomeStatus, key: string): string {
  return `${home.host} ${home.path} ${key}`;
}

export const useDrafts = create<Record<string, Draft>>()(
  persist((): Record<string, Draft> => ({}), {
    name: "drafts",
    partialize: (drafts): Record<string, string> =>
      Object.fromEntries(
        Object.entries(drafts)
          .map(([id, { text, waiting }]) => [id, joinTexts(...Object.values(waiting), text)] as const)
          .filter(([, text]) => text && text.length <= MOST_STORED_CHARACTERS),
      ),
    merge: (stored) =>
      Object.fromEntries(Object.entries(stored ?? {}).map(([id, text]) => [id, { ...EMPTY_DRAFT, text }])),
  }),
);

export function changeDraft(id: string, change: (draft: Draft) => Partial<Draft>): void {
  useDrafts.setState(({ [id]: draft = EMPTY_DRAFT }) => ({ [id]: { ...draft, ...change(draft) } }));
}
