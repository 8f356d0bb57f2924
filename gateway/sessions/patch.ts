import { GatewayError } from "../contract/errors.ts";
import { isArchived, isPinned, type SessionRow } from "../home/store/row.ts";
import type { StoreDraft } from "../home/store/session-store.ts";

export interface SessionPatch {
  pinned?: boolean;
  archived?: boolean;
  label?: string | null;
}

export interface PatchSubject {
  storeKey: string;
  row: SessionRow;
  isMain: boolean;
  store: Pick<StoreDraft, "entries">;
}

/** The fields that a pin, an archive or a rename changes. `updatedAt` stays, so the row keeps its place in Recent. */
export function planPatch(
  { storeKey, row, isMain, store }: PatchSubject,
  patch: SessionPatch,
  now: number,
): Partial<SessionRow> {
  const archived = patch.archived ?? isArchived(row);
  if (patch.archived && isMain)
    throw new GatewayError(
      "invalid",
      "The main session cannot be archived. To put its conversation away, start it afresh with /new.",
    );
  if (patch.pinned && archived)
    throw new GatewayError("invalid", "An archived session cannot be pinned. Unarchive it first.", {
      remedies: [{ kind: "unarchive", key: storeKey }],
    });
  if (patch.label) {
    for (const [key, other] of store.entries()) {
      if (other.label === patch.label && key !== storeKey) {
        throw new GatewayError("conflict", `Session ${key} is already called "${patch.label}". Choose another name.`);
      }
    }
  }
  const pinned = !archived && (patch.pinned ?? isPinned(row));
  const stamp = (on: boolean, was: boolean, at: number | undefined): number | undefined => {
    if (!on) return undefined;
    return was ? at : now;
  };
  return {
    archivedAt: stamp(archived, isArchived(row), row.archivedAt),
    pinnedAt: stamp(pinned, isPinned(row), row.pinnedAt),
    label: patch.label === undefined ? row.label : patch.label || undefined,
  };
}
