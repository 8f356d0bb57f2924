import { createContext, use } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { useView } from "../state/view.ts";

/** What the rows of one transcript share. It outlives a row that is scrolled away. */
export interface TranscriptState {
  address: TranscriptAddress;
  tokens: Record<string, number>;
  /** The parts that the reader folded or unfolded. */
  unfolded: ReadonlyMap<string, boolean>;
  setUnfolded(part: string, unfolded: boolean): void;
}

export const TranscriptContext = createContext<TranscriptState | null>(null);

export function useTranscriptState(): TranscriptState {
  const shared = use(TranscriptContext);
  if (!shared) throw new Error("An entry is drawn outside a transcript.");
  return shared;
}

/** Whether a search led to one of these entries, so that all their text has to show. */
export function useIsSearchHit(...entryIds: (string | undefined)[]): boolean {
  return useView(({ highlight, entryId }) => Boolean(highlight && entryId && entryIds.includes(entryId)));
}

export function useFold(part: string, byDefault: boolean): [unfolded: boolean, toggle: () => void] {
  const { unfolded, setUnfolded } = useTranscriptState();
  const open = unfolded.get(part) ?? byDefault;
  return [open, () => setUnfolded(part, !open)];
}
