import type { ReactNode } from "react";
import type { FactKind, LostFact } from "../../gateway/contract/compaction.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { openSession, useView } from "../state/view.ts";
import { Aside } from "../ui/aside.tsx";
import { Badge } from "../ui/badge.tsx";
import { ShortList } from "../ui/short-list.tsx";

export const FACT_TITLES: Record<FactKind, string> = {
  rule: "Rules",
  pin: "Kept messages",
  file: "Changed files",
  attachment: "Attachments",
  secret: "Masked keys",
  request: "Other messages",
  identifier: "Identifiers",
};
export const FACT_KINDS = Object.keys(FACT_TITLES) as FactKind[];

const FIRST_SHOWN = { rule: 20, other: 6 };

/** The transcript that holds the messages of facts that name none. */
export interface FactSource {
  key: string;
  transcriptId: string;
}

/** Gives the function that shows a message. The current transcript goes unnamed, which keeps a preview open. */
export function useShowEntry(key: string): (place: { transcriptId: string; entryId: string }) => void {
  const timeline = useGatewayQuery("sessions.timeline", { key }).data;
  return ({ transcriptId, entryId }) => {
    // A reset renames a transcript by adding to its name.
    const holder = timeline?.find((each) => transcriptId !== "" && each.transcriptId.startsWith(transcriptId));
    openSession({ key, entryId, transcriptId: holder?.current === false ? holder.transcriptId : undefined });
  };
}

interface FactListProps<Item> {
  source: FactSource;
  title: string;
  facts: Item[];
  /** At the end of the title's line. */
  figure: string;
  folded?: boolean;
  /** A small button for the item. */
  action(fact: Item): ReactNode;
}

/** Facts of one kind, each linked to its message. */
export function FactList<Item extends LostFact & { retired?: boolean }>(props: FactListProps<Item>): ReactNode {
  const { source, facts, action, ...heading } = props;
  const showEntry = useShowEntry(source.key);
  const kind = facts[0]?.kind;
  const code = kind === "file" || kind === "identifier";
  // A message may hold hundreds of identifiers, so only its own text is singled out.
  const selected = useView(({ entryId }) =>
    code || !entryId ? -1 : facts.findIndex((fact) => fact.entryId === entryId),
  );
  const first = kind === "rule" ? FIRST_SHOWN.rule : FIRST_SHOWN.other;
  return (
    <ShortList {...heading} folded={heading.folded && selected < 0} items={facts} first={Math.max(first, selected + 1)}>
      {(fact) => {
        const { id, entryId, transcriptId = source.transcriptId, text, sender, notes, open, retired } = fact;
        return (
          <li key={id} className="border-t py-0.5">
            <div className="flex items-start gap-1">
              <button
                type="button"
                disabled={!entryId}
                aria-current={fact === facts[selected]}
                title={entryId && "Show its message"}
                onClick={() => entryId && showEntry({ transcriptId, entryId })}
                className="-ms-1 min-w-0 flex-1 rounded-md px-1 py-0.75 text-start text-sm text-muted enabled:hover:bg-hover enabled:hover:text-ink aria-[current=true]:bg-accent-soft aria-[current=true]:text-ink"
              >
                <span dir="auto" className={`line-clamp-3 wrap-anywhere ${code ? "font-mono text-xs/4.5" : ""}`}>
                  {open && (
                    <Badge tone="accent" className="me-1">
                      Last request
                    </Badge>
                  )}
                  {sender && <bdi className="font-medium">{sender}: </bdi>}
                  {retired ? <s>{text.slice(0, 400)}</s> : text.slice(0, 400)}
                </span>
                {notes && <span className="line-clamp-2 text-xs wrap-anywhere text-faint">{notes.join("; ")}</span>}
              </button>
              {action(fact)}
            </div>
            {fact.rewordedAs && <Aside label="The summary says" text={fact.rewordedAs} />}
          </li>
        );
      }}
    </ShortList>
  );
}
