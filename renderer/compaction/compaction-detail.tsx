import type { ReactNode } from "react";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { useGatewayMutation, useGatewayQuery } from "../data/queries.ts";
import { useSessionUnavailable } from "../data/session-abilities.ts";
import { SessionProtectionNotice, useSessionProtection } from "../protect/session-protection.tsx";
import { Loaded } from "../ui/states.tsx";
import { showToast } from "../ui/toast.tsx";
import { Ledger } from "./ledger.tsx";
import { countLost, LossReportView } from "./loss-report.tsx";
import { PartTabs } from "./part-tabs.tsx";
import { SummaryText } from "./summary-text.tsx";

interface CompactionDetailProps {
  address: Required<TranscriptAddress> & { entryId: string };
  /** Why the session cannot be changed now. */
  blocked?: string;
}

/** A past compaction's summary, ledger and loss report. */
export function CompactionDetail({ address, blocked }: CompactionDetailProps): ReactNode {
  const query = useGatewayQuery("compaction.detail", address);
  const retire = useGatewayMutation("compaction.retire");
  const cannotPin = useSessionUnavailable("pinMessage");
  const cannotSend = useSessionUnavailable("send");
  const cannotRetire = cannotPin ?? blocked;
  // Where nothing can be pinned, what is kept goes back as a message.
  const asMessage = cannotPin !== undefined;
  const cannotKeep = (asMessage ? cannotSend : undefined) ?? blocked;
  const protection = useSessionProtection(address.key);
  const isOthers = useSessionUnavailable("preview") !== undefined;
  const delivers = useGatewayQuery("rules.list", { key: address.key }).data?.delivers;
  const keepHint = isOthers ? "Keep it among this session's rules" : undefined;
  const keep = useGatewayMutation("compaction.keep", {
    // Nothing in the report changes until the model has it.
    onSuccess: () => isOthers && !asMessage && showToast("Kept. It is listed in the Rules tab."),
  });
  return (
    <Loaded query={query} label="Comparing the summary with its messages">
      {({ summary, ledger, loss }) => (
        <PartTabs
          first="loss"
          ledgerCount={ledger.length}
          lostCount={loss.encrypted ? 0 : countLost(loss)}
          summary={<SummaryText text={summary} />}
          ledger={
            <Ledger
              source={{ key: address.key, transcriptId: loss.transcriptId }}
              facts={ledger}
              unavailable={cannotRetire}
              onRetire={(factId, retired) => retire.mutate({ key: address.key, factId, retired })}
            />
          }
          loss={
            <LossReportView
              sessionKey={address.key}
              report={loss}
              unavailable={cannotKeep}
              keepHint={asMessage ? "Send it back into the conversation" : keepHint}
              putsBack={asMessage || delivers}
              rulesOnly={asMessage}
              offer={protection?.agent.state === "off" && <SessionProtectionNotice sessionKey={address.key} />}
              onKeep={(factIds) => keep.mutate({ ...address, factIds })}
            />
          }
        />
      )}
    </Loaded>
  );
}
