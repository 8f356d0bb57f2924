import { useRef } from "react";
import type { CleanupForecast } from "../../gateway/contract/maintenance.ts";
import { useGateway } from "../data/connection.ts";
import type { Approve } from "../settings/use-setting.ts";
import { confirm } from "../ui/dialog-host.tsx";
import { formatItems } from "./removal-list.tsx";

/** Asks before a rule is saved that would remove or erase more than today's rules do. */
export function useRuleApproval(): Approve {
  const gateway = useGateway();
  const asking = useRef(new Map<string, Promise<boolean>>());
  return (path, value) => {
    // The question takes the focus from the field, and leaving a field saves it once more.
    const change = JSON.stringify([path, value]);
    const answer =
      asking.current.get(change) ??
      gateway
        .call("cleanup.foresee", { path, value })
        .then(ask)
        .finally(() => asking.current.delete(change));
    asking.current.set(change, answer);
    return answer;
  };
}

async function ask({ items, warnings }: CleanupForecast): Promise<boolean> {
  const [moved, erased] = [
    items.filter(({ action }) => action === "trash"),
    items.filter(({ action }) => action === "erase"),
  ];
  const sentences = [
    ...warnings,
    moved.length > 0 && `As things stand, ${formatItems(moved)} would go to the Trash.`,
    erased.length > 0 && `${formatItems(erased)} now in the Trash would be erased, which cannot be undone.`,
  ].filter(Boolean);
  if (sentences.length === 0) return true;
  return confirm({
    title: "Let cleanup remove more?",
    description: sentences.join(" "),
    action: "Change the setting",
    danger: true,
  });
}
