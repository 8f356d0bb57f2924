import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { TrashItem } from "../../gateway/contract/maintenance.ts";
import { useUnavailable } from "../data/home.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { SettingGroup } from "../settings/setting-row.tsx";
import { openSession } from "../state/view.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { confirm } from "../ui/dialog-host.tsx";
import { formatTime } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";
import { showToast } from "../ui/toast.tsx";
import { formatItems, RemovalList } from "./removal-list.tsx";

export function TrashSection(): ReactNode {
  const trash = useGatewayQuery("trash.list", {}, { refreshOn: ["trash.changed", "home.changed"], staleTime: 0 });
  const unavailable = useUnavailable("maintain");
  const erase = useGatewayMutation("trash.erase");
  const restore = useGatewayMutation("trash.restore", {
    onSuccess: ({ key, title }) =>
      void showToast(`Restored “${title}”.`, key ? { title: "Open", run: () => openSession({ key }) } : undefined),
  });

  async function askToErase(title: string, items: TrashItem[]): Promise<void> {
    const description = `${formatItems(items)} will be erased. This cannot be undone. A fork keeps only the messages that it copied.`;
    if (await confirm({ title, description, action: "Erase", danger: true }))
      erase.mutate({ ids: items.map(({ id }) => id) });
  }

  function buttonsOf(item: TrashItem): ReactNode {
    const { id, title } = item;
    const busy = restore.isPending && restore.variables.id === id;
    return (
      <div className="flex gap-1">
        <Button
          size="small"
          aria-label={`Restore ${title}`}
          busy={busy}
          unavailable={unavailable}
          onClick={() => restore.mutate({ id })}
        >
          Restore
        </Button>
        <IconButton
          size="small"
          icon={Trash2}
          label={`Erase ${title}`}
          unavailable={unavailable}
          onClick={() => askToErase(`Erase “${title}”?`, [item])}
        />
      </div>
    );
  }

  const items = trash.data ?? [];
  const empty = items.length > 0 && (
    <Button busy={erase.isPending} unavailable={unavailable} onClick={() => askToErase("Empty the Trash?", items)}>
      Empty the Trash
    </Button>
  );
  return (
    <SettingGroup
      title="Trash"
      description="Deleted and cleaned-up sessions wait here, with all their files."
      actions={empty}
    >
      <Loaded query={trash}>
        {() =>
          items.length === 0 ? (
            <p className="px-4 py-3 text-faint">The Trash is empty.</p>
          ) : (
            <RemovalList
              label="In the Trash"
              items={items}
              idOf={({ id }) => id}
              describe={describe}
              trailing={buttonsOf}
            />
          )
        }
      </Loaded>
    </SettingGroup>
  );
}

function describe({ reason, deletedAt, expiresAt }: TrashItem): string {
  return [reason, formatTime(deletedAt), expiresAt && `kept until ${formatTime(expiresAt)}`]
    .filter(Boolean)
    .join(" · ");
}
