import { FoldVertical, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { HistoryItem } from "../../gateway/contract/compaction.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { showCompaction } from "../compaction/open-item.ts";
import { useGateway, useGatewayEvent } from "../data/connection.ts";
import { useUnavailable } from "../data/home.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { ProtectButton, useSessionProtection } from "../protect/session-protection.tsx";
import { useView } from "../state/view.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { showError, showToast } from "../ui/toast.tsx";
import { useOpenClawStatus } from "./status.ts";

type Compacted = Pick<HistoryItem, "transcriptId" | "entryId"> & { key: string };

/** After OpenClaw compacts a session: opens the loss report, and offers a way back for the rules that were dropped. */
export function LossBanner(): ReactNode {
  const gateway = useGateway();
  const openKey = useView((view) => (view.screen === "sessions" ? view.key : undefined));
  const [unseen, setUnseen] = useState<Record<string, Compacted | undefined>>({});
  const address = openKey ? unseen[openKey] : undefined;
  const detail = useGatewayQuery("compaction.detail", address).data;
  const unavailable = useUnavailable("send");
  const isRemote = useOpenClawStatus()?.reads === "remote";
  const protection = useSessionProtection(address?.key);
  const dismiss = (key: string): void => setUnseen((known) => ({ ...known, [key]: undefined }));
  const keep = useGatewayMutation("compaction.keep", {
    onSuccess(_result, { key }) {
      dismiss(key);
      showToast("The rules are back in the conversation.");
    },
  });

  async function noteCompaction(key: string): Promise<void> {
    const made = (await gateway.call("compaction.history", { key })).find(({ kind }) => kind === "compaction");
    if (!made) return;
    setUnseen((known) => ({ ...known, [key]: { key, transcriptId: made.transcriptId, entryId: made.entryId } }));
    const view = useView.getState();
    if (view.screen === "sessions" && view.key === key) showCompaction(made.entryId);
  }
  useGatewayEvent("openclaw.compacted", ({ key }) => void noteCompaction(key).catch(showError));

  const factIds = detail?.loss.items.flatMap(({ id, kind, kept }) => (kind === "rule" && !kept ? id : [])) ?? [];
  if (!address || factIds.length === 0) return null;
  const actions = (
    <>
      <Button size="small" onClick={() => showCompaction(address.entryId)}>
        Review
      </Button>
      {protection?.agent.state === "off" && <ProtectButton agent={protection.agent} />}
      {isRemote && (
        <Button
          size="small"
          busy={keep.isPending}
          unavailable={unavailable}
          tooltip="Sends them as one message, which costs a turn"
          onClick={() => keep.mutate({ ...address, factIds })}
        >
          Send back
        </Button>
      )}
      <IconButton size="small" icon={X} label="Dismiss" onClick={() => dismiss(address.key)} />
    </>
  );
  return (
    <Notice banner tone="warning" icon={FoldVertical} actions={actions}>
      OpenClaw's summary of this session left out {formatCount(factIds.length, "rule")}.
    </Notice>
  );
}
