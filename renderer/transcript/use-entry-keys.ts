import type { Virtualizer } from "@tanstack/react-virtual";
import type { KeyboardEvent } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { useCommand } from "../commands/registry.ts";
import { useGateway } from "../data/connection.ts";
import { revealEntry, selectEntry, setHighlight, useView } from "../state/view.ts";
import { handleKeys } from "../ui/keys.ts";
import { runAction } from "../ui/menu.tsx";
import { showError, showToast } from "../ui/toast.tsx";
import { holdsEntry, listEntries, type TranscriptRow } from "./rows.ts";
import { KEEP_SHORTCUT, useKeepAction } from "./use-keep-action.ts";

export function findEntry(rows: TranscriptRow[], id: string | undefined): EntryView | undefined {
  return rows.flatMap(listEntries).find((entry) => entry.id === id);
}

export function useEntryKeys(
  address: TranscriptAddress,
  rows: TranscriptRow[],
  list: Virtualizer<HTMLElement, Element>,
): (event: KeyboardEvent) => void {
  const gateway = useGateway();
  const keepAction = useKeepAction(address);
  useCommand({
    id: "keepMessage",
    title: "Keep the message, or stop",
    group: "Session",
    shortcut: KEEP_SHORTCUT,
    run() {
      const entry = findEntry(rows, useView.getState().entryId);
      const keep = entry && keepAction(entry);
      if (keep) runAction(keep);
      else showToast("Select a message first.");
    },
  });

  async function goToStart(): Promise<void> {
    const tree = await gateway.call("transcript.tree", { ...address, limit: 1 });
    revealEntry(tree.rows[0]?.id);
  }

  return (event) => {
    const { entryId } = useView.getState();
    const index = rows.findIndex((row) => holdsEntry(row, entryId));

    function move(step: number): void {
      const next = index < 0 ? (list.range?.endIndex ?? 0) : index + step;
      if (!rows[next]) return;
      selectEntry(rows[next].entry.id);
      list.scrollToIndex(next);
    }

    handleKeys(event, {
      ArrowUp: () => move(-1),
      ArrowDown: () => move(1),
      Home: () => goToStart().catch(showError),
      End: () => revealEntry(undefined),
      Escape: () => {
        selectEntry(undefined);
        setHighlight(undefined);
      },
      Enter: () => {
        const folds = [...event.currentTarget.querySelectorAll<HTMLElement>("[aria-current=true] [data-fold]")];
        const closed = folds.filter((fold) => fold.ariaExpanded === "false");
        for (const fold of closed.length > 0 ? closed : folds) fold.click();
      },
    });
  };
}
