import { create } from "zustand";
import { showInspectorTab } from "../state/view.ts";

/** The entry whose row is unfolded in the Compactions tab. It outlives the tab, which a link may remount. */
export const useOpenItem = create<{ entryId?: string }>(() => ({}));

export function showCompaction(entryId: string): void {
  useOpenItem.setState({ entryId });
  showInspectorTab("compactions");
}
