import { Braces, GitBranch, RotateCcw, StickyNote, Terminal } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { EntryView } from "../../gateway/contract/transcript.ts";
import { CompactionDivider } from "../compaction/compaction-divider.tsx";
import { Badge } from "../ui/badge.tsx";
import { Divider } from "../ui/layout.tsx";
import { RawBlocks, useWholeBlocks } from "./blocks.tsx";
import { FoldLine, MarginTokens } from "./fold-line.tsx";
import { Markdown } from "./markdown.tsx";
import { AssistantMessage, KeptBadge, ResultBadges, UserMessage } from "./message.tsx";
import { type EntryOf, getText, type TranscriptRow } from "./rows.ts";
import { useTranscriptState } from "./transcript-state.ts";

type FoldedProps = { entry: EntryView } & Omit<ComponentProps<typeof FoldLine>, "part" | "ownerId" | "children">;

function Prose({ entry }: { entry: EntryView }): ReactNode {
  const { blocks, more } = useWholeBlocks(entry);
  return (
    <>
      <Markdown text={getText({ ...entry, blocks } as EntryView)} />
      {more}
    </>
  );
}

function Folded({ entry, ...line }: FoldedProps): ReactNode {
  return (
    <div className="relative">
      <MarginTokens entryId={entry.id} />
      <FoldLine part="all" ownerId={entry.id} detail={getText(entry)} badge={<KeptBadge entry={entry} />} {...line}>
        {entry.kind === "branchSummary" ? <Prose entry={entry} /> : <RawBlocks entry={entry} label={line.title} />}
      </FoldLine>
    </div>
  );
}

function Note({ entry }: { entry: EntryOf<"note"> }): ReactNode {
  const detail = `${entry.customType} · ${getText(entry)}`;
  return <Folded entry={entry} icon={StickyNote} title={entry.hidden ? "Hidden note" : "Note"} detail={detail} />;
}

function HiddenNotes({ first, rest }: { first: EntryOf<"note">; rest: EntryOf<"note">[] }): ReactNode {
  const notes = [first, ...rest];
  return (
    <div className="relative">
      <MarginTokens entryId={notes.map(({ id }) => id)} />
      <FoldLine
        part="notes"
        ownerId={first.id}
        innerIds={rest.map(({ id }) => id)}
        icon={StickyNote}
        title={`${notes.length} hidden notes`}
        detail={[...new Set(notes.map(({ customType }) => customType))].join(", ")}
      >
        <div>
          {notes.map((note) => (
            <div key={note.id} data-entry={note.id}>
              <Folded entry={note} title={note.customType} />
            </div>
          ))}
        </div>
      </FoldLine>
    </div>
  );
}

export function EntryBody({ row }: { row: TranscriptRow }): ReactNode {
  const { address } = useTranscriptState();
  const { entry } = row;
  switch (entry.kind) {
    case "user":
      return <UserMessage row={row} entry={entry} />;
    case "assistant":
      return <AssistantMessage row={row} entry={entry} />;
    case "toolResult":
      return (
        <Folded entry={entry} title={`Result of ${entry.toolName}`} code badge={<ResultBadges result={entry} />} />
      );
    case "bash": {
      const badge = entry.exitCode ? <Badge tone="danger">Exit {entry.exitCode}</Badge> : <KeptBadge entry={entry} />;
      return <Folded entry={entry} icon={Terminal} title="Shell" detail={entry.command} code badge={badge} />;
    }
    case "note":
      return row.notes.length > 0 ? <HiddenNotes first={entry} rest={row.notes} /> : <Note entry={entry} />;
    case "branchSummary":
      return <Folded entry={entry} icon={GitBranch} title="Summary of a branch" />;
    case "unknown":
      return <Folded entry={entry} icon={Braces} title="Unknown entry" detail={entry.type} code />;
    case "compaction":
      return (
        <div data-folding className="-ms-2 -me-11 scroll-mb-4">
          <CompactionDivider address={address} entry={entry} />
        </div>
      );
    case "reset":
      return (
        <div className="-ms-2 -me-11">
          <Divider>
            <RotateCcw />
            Context reset{entry.reason && entry.reason !== "reset" && ` · ${entry.reason}`}
          </Divider>
        </div>
      );
    case "event":
      return (
        <p className="flex items-center gap-1.5 text-xs/5 text-faint">
          <span className="mx-1 size-1 shrink-0 rounded-full bg-line-strong" />
          <span dir="auto" className="truncate">
            {entry.text}
          </span>
        </p>
      );
  }
}
