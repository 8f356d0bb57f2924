import { clsx } from "clsx";
import { Bell } from "lucide-react";
import type { ReactNode } from "react";
import { showScreen, useView } from "../state/view.ts";
import { Button } from "../ui/button.tsx";
import { KINDS } from "./kinds.ts";
import { useAttention } from "./use-attention.ts";

/** What needs attention in a session, for its row in the list. */
export function AttentionMarks({ sessionKey }: { sessionKey: string }): ReactNode {
  const items = useAttention(false).data?.items.filter(({ key }) => key === sessionKey);
  return items?.map(({ id, kind, reason }) => {
    const { icon: Icon, mark, colour } = KINDS[kind];
    return (
      <span key={id} role="img" aria-label={mark} title={reason} className={clsx("-ms-0.5 shrink-0", colour)}>
        <Icon />
      </span>
    );
  });
}

/** It is always there, so that nothing moves when there is something to say. */
export function AttentionButton(): ReactNode {
  const count = useAttention(false).data?.items.length ?? 0;
  const isShown = useView((view) => view.screen === "attention");
  return (
    <Button
      variant="ghost"
      icon={Bell}
      aria-label={count > 0 ? `Needs attention: ${count}` : "Needs attention"}
      tooltip="Needs attention"
      aria-pressed={isShown}
      className={clsx(count > 0 && "gap-1! px-1.5! text-warning!")}
      onClick={() => showScreen(isShown ? "sessions" : "attention")}
    >
      {count > 0 ? <span className="figures text-sm">{count}</span> : undefined}
    </Button>
  );
}
