import { type ReactNode, useEffect, useRef } from "react";
import { useGatewayEvent } from "../data/connection.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { ScreenLayout } from "../ui/layout.tsx";
import { CleanupSection } from "./cleanup-section.tsx";
import { RetentionSection } from "./retention-section.tsx";
import { TrashSection } from "./trash-section.tsx";
import { UsageSection } from "./usage-section.tsx";

export function StorageScreen(): ReactNode {
  // Not on every write: the list must hold still while it is read.
  const preview = useGatewayQuery(
    "cleanup.preview",
    {},
    { refreshOn: ["trash.changed", "home.changed"], staleTime: 0 },
  );
  // What is pinned or archived is kept, and a listed session that has changed may no longer be due.
  const counts = useGatewayQuery("sessions.list", { limit: 0 }).data?.counts;
  const kept = counts && `${counts.pinned} ${counts.archived}`;
  const lastKept = useRef(kept);
  const { refetch } = preview;
  useEffect(() => {
    if (lastKept.current && lastKept.current !== kept) void refetch();
    lastKept.current = kept;
  }, [kept, refetch]);
  useGatewayEvent("sessions.changed", ({ keys }) => {
    if (preview.data?.items.some(({ key }) => key && (keys?.includes(key) ?? true))) void refetch();
  });
  return (
    <ScreenLayout title="Storage">
      <UsageSection />
      <CleanupSection preview={preview} />
      <TrashSection />
      <RetentionSection automatic={preview.data?.automatic} />
    </ScreenLayout>
  );
}
