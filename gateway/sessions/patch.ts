import { GatewayError } from "../contract/errors.ts";
import { readFlags, type SessionRow } from "../home/store/row.ts";
import type { StoreDraft } from "../home/store/session-store.ts";
import { changeFlags, whyNotArchive, whyNotPin } from "../shared/pin-and-archive.ts";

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
  const before = readFlags(row);
  const { pinned, archived } = changeFlags(before, patch);
  const noArchive = patch.archived && whyNotArchive(isMain);
  if (noArchive)
    throw new GatewayError("invalid", `${noArchive} To put its conversation away, start it afresh with /new.`);
  const noPin = patch.pinned && whyNotPin(archived);
  if (noPin)
    throw new GatewayError("invalid", `${noPin} Unarchive it first.`, {
      remedies: [{ kind: "unarchive", key: storeKey }],
    });
  if (patch.label) {
    for (const [key, other] of store.entries()) {
      if (other.label === patch.label && key !== storeKey) {
        throw new GatewayError("conflict", `Session ${key} is already called "${patch.label}". Choose another name.`);
      }
    }
  }
  const stamp = (on: boolean, was: boolean, at: number | undefined): number | undefined => {
    if (!on) return undefined;
    return was ? at : now;
  };
  return {
    archivedAt: stamp(archived, before.archived, row.archivedAt),
    pinnedAt: stamp(pinned, before.pinned, row.pinnedAt),
    label: patch.label === undefined ? row.label : patch.label || undefined,
  };
}
