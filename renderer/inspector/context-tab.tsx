import { keepPreviousData } from "@tanstack/react-query";
import { clsx } from "clsx";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ContextGauge, Limits } from "../../gateway/contract/context.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { formatCount, formatNumber } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { CATEGORIES, presentCategories } from "../gauge/categories.ts";
import { TimelineSection } from "../lifecycle/timeline-section.tsx";
import { scrollToEntry, selectEntry, useView } from "../state/view.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { formatPercent, formatTokens } from "../ui/format.ts";
import { Facts, PaneSection } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { CostSection } from "../usage/cost-section.tsx";
import { ContextFillSection } from "./context-fill.tsx";
import { ContextMessages } from "./context-messages.tsx";

const LARGEST_SHOWN = 5;

function Breakdown({
  gauge: { tokens, tokensSource, window, windowNote, categories },
}: {
  gauge: ContextGauge;
}): ReactNode {
  const present = presentCategories(categories).sort((a, b) => categories[b] - categories[a]);
  const largest = Math.max(...Object.values(categories));
  return (
    <>
      <p className="figures text-sm text-faint">
        <span className="text-xl font-semibold tracking-tight text-ink">
          {tokensSource === "estimated" && "~"}
          {formatNumber(tokens)}
        </span>{" "}
        tokens{window && `, ${formatPercent(tokens / window)} of the ${windowNote ? "assumed " : ""}window`}
      </p>
      <ul className="mt-1 flex flex-col gap-1.5 text-sm">
        {present.map((category) => (
          <li key={category} className="grid grid-cols-[7.5rem_1fr_2.75rem] items-center gap-2">
            {CATEGORIES[category].title}
            <span
              className={clsx("h-1.5 min-w-1 rounded-xs transition-[width]", CATEGORIES[category].fill)}
              style={{ width: `${(100 * categories[category]) / largest}%` }}
            />
            <span className="figures text-end text-muted">{formatTokens(categories[category], "estimated")}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

function Largest({ entries }: { entries: ContextGauge["largest"] }): ReactNode {
  return (
    <PaneSection title="Largest entries">
      <div className="-mx-2">
        {entries.slice(0, LARGEST_SHOWN).map(({ entryId, category, tokens, preview }) => (
          <button
            key={entryId}
            type="button"
            title={CATEGORIES[category].title}
            className="flex h-6 w-full items-center gap-2 rounded-md px-2 text-start text-sm hover:bg-hover"
            // Selecting it would move the context that this list describes.
            onClick={() => scrollToEntry(entryId)}
          >
            <span className={clsx("size-2 shrink-0 rounded-xs", CATEGORIES[category].fill)} />
            <span dir="auto" className="flex-1 truncate">
              {preview || CATEGORIES[category].title}
            </span>
            <span className="figures text-muted">{formatTokens(tokens, "estimated")}</span>
          </button>
        ))}
      </div>
    </PaneSection>
  );
}

function LimitsInEffect({ limits }: { limits: Limits }): ReactNode {
  const { program, scaled, window, flushAt, compactAt, reserve, keepRecent, manualKeepRecent, summary, ledger } =
    limits;
  const compacts = compactAt !== null;
  const rows: [string, number | string | null][] = [
    ["Context window", window],
    ["Notes are saved from", flushAt],
    compacts ? ["Compaction above", compactAt] : ["Automatic compaction", "Off"],
    ["Reserve", compacts ? reserve : null],
    ["Recent messages, automatic", compacts ? keepRecent : null],
    ["Recent messages, manual", manualKeepRecent || "None"],
    ["Summary, at most", summary],
    ["Word for word, at most", ledger],
  ];
  const badge = program ? (
    <Badge title={`${program} runs this session, and compacts it by its own settings`}>{program}'s</Badge>
  ) : (
    scaled && <Badge title="The configured values would not fit this window">Scaled to fit</Badge>
  );
  return (
    <PaneSection title="Limits in effect" actions={badge}>
      <div className="tabular-nums">
        <Facts rows={rows.map(([name, value]) => [name, typeof value === "number" ? formatNumber(value) : value])} />
      </div>
    </PaneSection>
  );
}

/** What the model would receive now, or from the selected entry. */
export function ContextTab({ session, address }: { session: SessionSummary; address: TranscriptAddress }): ReactNode {
  const at = useView((view) => view.entryId);
  const [listing, setListing] = useState(false);
  const query = useGatewayQuery("context.gauge", { ...address, at }, { placeholderData: keepPreviousData });
  if (listing) return <ContextMessages address={address} at={at} onClose={() => setListing(false)} />;

  const endTitle = address.transcriptId ? "In context when it ended" : "In context now";
  const clear = at && (
    <Button variant="ghost" size="small" icon={X} className="-my-1 -me-2" onClick={() => selectEntry(undefined)}>
      Back to now
    </Button>
  );
  return (
    <Loaded query={query} label="Counting tokens">
      {(gauge) => (
        <>
          <PaneSection title={at ? "At the selected entry" : endTitle} actions={clear}>
            {gauge.messageCount > 0 ? <Breakdown gauge={gauge} /> : <p className="text-sm text-faint">No messages.</p>}
            {gauge.windowNote && <p className="mt-1 text-sm text-faint">{gauge.windowNote}</p>}
            {gauge.messagesNote && <p className="mt-1 text-sm text-faint">{gauge.messagesNote}</p>}
            {gauge.messageCount > 0 && (
              <Button size="small" className="mt-2" onClick={() => setListing(true)}>
                Read {formatCount(gauge.messageCount, "message")}
              </Button>
            )}
          </PaneSection>
          <ContextFillSection address={address} at={at} />
          {gauge.largest.length > 0 && <Largest entries={gauge.largest} />}
          <CostSection sessionKey={address.key} />
          {gauge.budget && <LimitsInEffect limits={gauge.budget} />}
          <TimelineSection session={session} />
        </>
      )}
    </Loaded>
  );
}
