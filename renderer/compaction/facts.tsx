import { type ReactNode, useState } from "react";
import type { Fact, FactKind } from "../../gateway/contract/compaction.ts";
import { formatNumber } from "../../gateway/contract/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { openPlace, useView } from "../state/view.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";

const FACT_TITLES: Record<FactKind, string> = {
  rule: "Rules",
  pin: "Kept messages",
  file: "Changed files",
  attachment: "Attachments",
  secret: "Masked keys",
  request: "Other messages",
  identifier: "Identifiers",
};
export const FACT_KINDS = Object.keys(FACT_TITLES) as FactKind[];

const FIRST_SHOWN = 6;
const MORE_SHOWN = 100;

/** The transcript that holds the facts' messages. */
export interface FactSource {
  key: string;
  transcriptId: string;
}

/** Gives the function that shows a message. The current transcript goes unnamed, which keeps a preview open. */
export function useShowEntry({ key, transcriptId }: FactSource): (entryId: string) => void {
  const timeline = useGatewayQuery("sessions.timeline", { key }).data;
  const earlier = timeline?.find((each) => each.transcriptId === transcriptId)?.current === false;
  return (entryId) => openPlace({ key, entryId, transcriptId: earlier ? transcriptId : undefined });
}

interface FactListProps<Item extends Fact> {
  source: FactSource;
  kind: FactKind;
  facts: Item[];
  /** At the end of the title's line. */
  figure: string;
  /** A small button for the item. */
  action(fact: Item): ReactNode;
}

/** The facts of one kind, each linked to its message. */
export function FactList<Item extends Fact & { retired?: boolean }>({
  source,
  kind,
  facts,
  figure,
  action,
}: FactListProps<Item>): ReactNode {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const showEntry = useShowEntry(source);
  const code = kind === "file" || kind === "identifier";
  // A message may hold hundreds of identifiers, so only its own text is singled out.
  const selected = useView(({ entryId }) =>
    code || !entryId ? undefined : facts.find((fact) => fact.entryId === entryId),
  );
  const first = facts.slice(0, shown);
  // Those in the list stay where they are, since clicking one selects it.
  const listed = selected && !first.includes(selected) ? [selected, ...first] : first;
  return (
    <div>
      <h3 className="flex justify-between gap-2 text-sm/6 font-medium">
        {FACT_TITLES[kind]}
        <span className="figures font-normal text-faint">{figure}</span>
      </h3>
      <ul aria-label={FACT_TITLES[kind]}>
        {listed.map((fact) => (
          <li key={fact.id} className="flex items-start gap-1 border-t py-0.5">
            <button
              type="button"
              disabled={!fact.entryId}
              aria-current={fact === selected}
              title={fact.entryId && "Show its message"}
              onClick={() => fact.entryId && showEntry(fact.entryId)}
              className="-ms-1 min-w-0 flex-1 rounded-md px-1 py-0.75 text-start text-sm text-muted enabled:hover:bg-hover enabled:hover:text-ink aria-[current=true]:bg-accent-soft aria-[current=true]:text-ink"
            >
              <span dir="auto" className={`line-clamp-3 wrap-anywhere ${code ? "font-mono text-xs/4.5" : ""}`}>
                {fact.open && (
                  <Badge tone="accent" className="me-1">
                    Open
                  </Badge>
                )}
                {fact.sender && <bdi className="font-medium">{fact.sender}: </bdi>}
                {fact.retired ? <s>{fact.text.slice(0, 400)}</s> : fact.text.slice(0, 400)}
              </span>
            </button>
            {action(fact)}
          </li>
        ))}
      </ul>
      {facts.length > listed.length && (
        <Button size="small" variant="ghost" className="-ms-2" onClick={() => setShown(shown + MORE_SHOWN)}>
          Show {formatNumber(Math.min(MORE_SHOWN, facts.length - listed.length))} more
        </Button>
      )}
    </div>
  );
}
