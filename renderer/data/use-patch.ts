import { useMutationState, useQueryClient } from "@tanstack/react-query";
import type { SessionPatch } from "./listing.ts";
import { useGatewayMutation } from "./queries.ts";

/** Patches on their way. They are drawn over the gateway's data, so a refused one simply vanishes. */
export function usePendingPatches(): SessionPatch[] {
  return useMutationState({
    filters: { mutationKey: ["sessions.patch"], status: "pending" },
    select: ({ state }) => state.variables as SessionPatch,
  });
}

/** Resolves to whether the patch was made; a refusal has been shown by then. */
export function usePatchSession(): (patch: SessionPatch) => Promise<boolean> {
  const queries = useQueryClient();
  const { mutateAsync } = useGatewayMutation("sessions.patch", {
    // Pending until the list has been read again, so that the row never jumps back.
    onSuccess: (session) => {
      queries.setQueryData(["sessions.get", { key: session.key }], session);
      return queries.invalidateQueries({ queryKey: ["listing"] });
    },
  });
  return (patch) => mutateAsync(patch).then(Boolean, () => false);
}
