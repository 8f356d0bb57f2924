import { keepPreviousData } from "@tanstack/react-query";
import { Copy, Ellipsis, MousePointerClick } from "lucide-react";
import type { ReactNode } from "react";
import type { Result } from "../../gateway/contract/gateway.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { formatCount, formatNumber } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { revealEntry, useView } from "../state/view.ts";
import { EntryMenu } from "../transcript/entry-menu.tsx";
import { KINDS } from "../transcript/kinds.ts";
import { IconButton } from "../ui/button.tsx";
import { formatBytes, formatCost } from "../ui/format.ts";
import { Facts, PaneSection } from "../ui/layout.tsx";
import { Menu } from "../ui/menu.tsx";
import { CodeBox } from "../ui/plain-text.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { copyText } from "../ui/toast.tsx";

const STATES: Record<EntryView["state"], string> = {
  context: "In context",
  summarised: "Summarised",
  outside: "Out of context",
};

function EntryDetails({
  address,
  details,
}: {
  address: TranscriptAddress;
  details: Result<"transcript.entry">;
}): ReactNode {
  const { entry, parentId, bytes, json, omittedChars } = details;
  const tokens = useGatewayQuery("transcript.tokens", { ...address, entryIds: [entry.id] }).data?.[entry.id];
  const reply = entry.kind === "assistant" ? entry : undefined;
  const menu = (
    <Menu trigger={<IconButton size="small" icon={Ellipsis} label="Entry actions" className="-my-1 -me-1" />}>
      <EntryMenu address={address} entry={entry} />
    </Menu>
  );
  const parent = parentId && (
    <button
      type="button"
      className="font-mono text-xs text-accent hover:underline"
      onClick={() => revealEntry(parentId)}
    >
      {parentId}
    </button>
  );
  return (
    <>
      <PaneSection title={KINDS[entry.kind].title} actions={menu}>
        <Facts
          rows={[
            [
              "State",
              [
                entry.omitted ? `Not sent: ${entry.omitted}` : STATES[entry.state],
                entry.firstKept && "first kept",
                entry.pinned && "kept",
              ]
                .filter(Boolean)
                .join(", "),
            ],
            [
              "Time",
              entry.time &&
                new Date(entry.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }),
            ],
            ["Tokens", tokens !== undefined && `~${formatNumber(tokens)}`],
            ["Model", reply?.model],
            [
              "Reported",
              reply?.usage && `${formatNumber(reply.usage.prompt)} in, ${formatNumber(reply.usage.output)} out`,
            ],
            ["Cost", !!reply?.usage?.cost && formatCost(reply.usage.cost)],
            ["Stop reason", reply?.stopReason],
            ["Size", formatBytes(bytes)],
            [
              "Id",
              <span key="id" className="font-mono text-xs">
                {entry.id}
              </span>,
            ],
            ["Parent", parent],
          ]}
        />
      </PaneSection>
      <PaneSection
        title="As stored"
        actions={
          <IconButton
            size="small"
            icon={Copy}
            label="Copy JSON"
            className="-my-1 -me-1"
            onClick={() => copyText(json)}
          />
        }
      >
        <CodeBox label="JSON" text={json} className="max-h-none!" />
        {omittedChars > 0 && (
          <p className="text-sm text-faint">The file holds {formatCount(omittedChars, "more character")}.</p>
        )}
      </PaneSection>
    </>
  );
}

function FileFacts({ address }: { address: TranscriptAddress }): ReactNode {
  const info = useGatewayQuery("transcript.info", address).data;
  if (!info) return null;
  return (
    <div className="border-t">
      <PaneSection title="Transcript">
        <Facts
          rows={[
            ["Key", address.key],
            ["Entries", formatNumber(info.entryCount)],
            ["Size", formatBytes(info.bytes)],
            ["Version", info.version],
          ]}
        />
        <p className="font-mono text-xs break-all text-faint">{info.location}</p>
      </PaneSection>
    </div>
  );
}

export function EntryTab({ address }: { address: TranscriptAddress }): ReactNode {
  const entryId = useView((view) => view.entryId);
  const params = entryId ? { ...address, entryId } : undefined;
  const query = useGatewayQuery("transcript.entry", params, { placeholderData: keepPreviousData });
  if (entryId)
    return <Loaded query={query}>{(details) => <EntryDetails address={address} details={details} />}</Loaded>;
  return (
    <>
      <EmptyState icon={MousePointerClick} title="No entry is selected">
        Select one in the transcript or the Branches tab to see its tokens and how it is stored.
      </EmptyState>
      <FileFacts address={address} />
    </>
  );
}
