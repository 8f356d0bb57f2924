import type { CompactionResult } from "../../gateway/contract/compaction.ts";
import { toWireError } from "../../gateway/contract/errors.ts";
import { useGateway } from "../data/connection.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { confirmCompaction } from "../openclaw/confirm-compaction.tsx";
import { openSession, revealEntry, setPreview, useView } from "../state/view.ts";
import { confirm } from "../ui/dialog-host.tsx";
import { formatTokens } from "../ui/format.ts";
import { showError, showToast } from "../ui/toast.tsx";
import { formatShrink } from "./describe.ts";

interface CompactionAddress {
  transcriptId?: string;
  entryId: string;
}

/** Each reports its own outcome, and never rejects. */
interface CompactionActions {
  compact(options: { useModel: boolean; focus?: string }): Promise<void>;
  /** From the moment that this `compact` was confirmed. */
  isCompacting: boolean;
  announce(result: CompactionResult): void;
  cancel(): Promise<void>;
  /** By default, the last one. */
  undo(compaction?: CompactionAddress): Promise<void>;
  restore(compaction: CompactionAddress): Promise<void>;
  branch(compaction: CompactionAddress): Promise<void>;
}

const LATER_WORK = "Later messages leave the context. They stay in the Branches tab, where you can return to them.";

export function useCompaction(key: string): CompactionActions {
  const gateway = useGateway();
  const cannotUndo = useSessionUnavailable("undo");
  const run = useGatewayMutation("compaction.run", { onError: () => undefined });
  const topic = `compaction of ${key}`;

  /** The user may have gone to another session meanwhile. */
  function showEnd(): void {
    if (useView.getState().key !== key) return;
    setPreview(undefined);
    useView.setState({ transcriptId: undefined });
    revealEntry(undefined);
  }

  async function undoNow(compaction?: CompactionAddress): Promise<void> {
    const { tokens } = await gateway.call("compaction.undo", { key, ...compaction });
    showEnd();
    showToast(`Compaction undone. The context is back at ${formatTokens(tokens)} tokens.`, undefined, topic);
  }

  function report(result: CompactionResult): void {
    const { entryId, model } = result;
    showToast(
      `Compacted ${formatShrink(result)}${model ? "" : ", without a model"}.`,
      entryId && !cannotUndo ? { title: "Undo", run: () => undoNow({ entryId }) } : undefined,
      topic,
    );
  }

  async function compact(options: { useModel: boolean; focus?: string }): Promise<void> {
    if (cannotUndo && !(await confirmCompaction(key))) return;
    // Now, since by the time that it ends the user may be reading something, such as the new summary.
    showEnd();
    try {
      report(await run.mutateAsync({ key, ...options }));
    } catch (error) {
      const digest = { title: "Use an offline summary", run: () => compact({ ...options, useModel: false }) };
      showError(error, toWireError(error).offerDigest ? digest : undefined);
    }
  }

  return {
    compact,
    isCompacting: run.isPending,
    announce(result) {
      showEnd();
      report(result);
    },
    cancel: () => gateway.call("compaction.cancel", { key }).catch(showError),
    async undo(compaction) {
      const description = `The session returns to the exact context that it had before. ${LATER_WORK}`;
      if (
        await confirm({ title: `Undo ${compaction ? "this" : "the last"} compaction?`, description, action: "Undo" })
      ) {
        await undoNow(compaction).catch(showError);
      }
    },
    async restore(compaction) {
      const description = `The session returns to the moment right after it. ${LATER_WORK}`;
      if (!(await confirm({ title: "Restore this compaction?", description, action: "Restore" }))) return;
      await gateway.call("compaction.restore", { key, ...compaction }).then(() => {
        showEnd();
        showToast("The session is back at that compaction.", undefined, topic);
      }, showError);
    },
    branch: (compaction) => gateway.call("compaction.branch", { key, ...compaction }).then(openSession, showError),
  };
}
