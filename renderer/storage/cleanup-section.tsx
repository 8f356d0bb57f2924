import type { UseQueryResult } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import type { CleanupItem, CleanupPreview } from "../../gateway/contract/maintenance.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useUnavailable } from "../data/home.ts";
import { useGatewayMutation } from "../data/queries.ts";
import { SettingGroup } from "../settings/setting-row.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { confirm } from "../ui/dialog-host.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { showToast } from "../ui/toast.tsx";
import { formatItems, RemovalList } from "./removal-list.tsx";

export function CleanupSection({ preview }: { preview: UseQueryResult<CleanupPreview> }): ReactNode {
  const unavailable = useUnavailable("maintain");
  const apply = useGatewayMutation("cleanup.apply", {
    onSettled: () => void preview.refetch(),
    onSuccess({ items, skipped }) {
      const left = skipped.length > 0 ? ` ${formatCount(skipped.length, "item")} changed meanwhile, and stayed.` : "";
      showToast(`Cleaned up ${formatItems(items)}.${left}`);
    },
  });

  async function cleanUp({ planId, items }: CleanupPreview): Promise<void> {
    const erased = items.filter(({ action }) => action === "erase");
    const description = `This also erases ${formatItems(erased)} from the Trash, which cannot be undone.`;
    if (erased.length === 0 || (await confirm({ title: "Clean up?", description, action: "Clean up", danger: true }))) {
      apply.mutate({ planId });
    }
  }

  const plan = preview.data;
  const actions = (
    <div className="flex gap-1.5">
      <IconButton icon={RefreshCw} label="Look again" busy={preview.isFetching} onClick={() => preview.refetch()} />
      {plan && plan.items.length > 0 && (
        <Button variant="primary" busy={apply.isPending} unavailable={unavailable} onClick={() => cleanUp(plan)}>
          Clean up {formatItems(plan.items)}
        </Button>
      )}
    </div>
  );
  return (
    <SettingGroup title="Cleanup" description="Exactly what the settings below would remove now." actions={actions}>
      <Loaded query={preview} label="Looking">
        {({ items, notes }) => (
          <>
            {notes.map((note) => (
              <div key={note} className="p-2">
                <Notice quiet>{note}</Notice>
              </div>
            ))}
            {items.length === 0 ? (
              <p className="px-4 py-3 text-faint">Nothing to clean up.</p>
            ) : (
              <RemovalList
                label="To be removed"
                items={items}
                idOf={idOf}
                describe={(item) => item.reason}
                trailing={badgeOf}
              />
            )}
          </>
        )}
      </Loaded>
    </SettingGroup>
  );
}

function idOf({ action, agentId, key, files }: CleanupItem): string {
  return [action, agentId, key, ...files].join("/");
}

function badgeOf({ action }: CleanupItem): ReactNode {
  return action === "erase" ? <Badge tone="danger">Erase for good</Badge> : <Badge>To the Trash</Badge>;
}
