import type { ReactNode } from "react";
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
  return (
    <ScreenLayout title="Storage">
      <UsageSection />
      <CleanupSection preview={preview} />
      <TrashSection />
      <RetentionSection automatic={preview.data?.automatic} />
    </ScreenLayout>
  );
}
