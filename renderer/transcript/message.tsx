import { clsx } from "clsx";
import { BellOff, Bookmark } from "lucide-react";
import type { ReactNode } from "react";
import type { BlockView, EntryView } from "../../gateway/contract/transcript.ts";
import { Badge } from "../ui/badge.tsx";
import { formatModel, formatTime } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { CodeBox } from "../ui/plain-text.tsx";
import { ImageBlock, RawBlocks, TEXT_BUTTON, useWholeBlocks } from "./blocks.tsx";
import { FoldLine, MarginTokens } from "./fold-line.tsx";
import { Markdown } from "./markdown.tsx";
import { type EntryOf, getBlocks, getText, type TranscriptRow } from "./rows.ts";
import { useFold, useIsSearchHit } from "./transcript-state.ts";
import { TypedText } from "./typed-text.tsx";

const LONG_MESSAGE = { characters: 1400, lines: 16 };

export function KeptBadge({ entry }: { entry?: EntryView }): ReactNode {
  if (!entry?.pinned) return null;
  return (
    <Badge tone="accent" title="Listed in the Rules tab, to be carried word for word">
      <Bookmark />
      Kept
    </Badge>
  );
}

export function ResultBadges({ result }: { result: EntryOf<"toolResult"> }): ReactNode {
  return (
    <>
      {result.isError && <Badge tone="danger">Failed</Badge>}
      <KeptBadge entry={result} />
    </>
  );
}

function Byline({ name, detail, entry }: { name: string; detail?: string; entry: EntryView }): ReactNode {
  return (
    <p className="flex h-6 items-center gap-2 text-xs text-faint select-none">
      <bdi className="truncate text-sm font-semibold text-(--text)">{name}</bdi>
      <span className="truncate">{[detail, entry.time && formatTime(entry.time)].filter(Boolean).join(" · ")}</span>
      <KeptBadge entry={entry} />
    </p>
  );
}

function Block({
  row: { entry, results },
  block,
  part,
}: {
  row: TranscriptRow;
  block: BlockView;
  part: string;
}): ReactNode {
  const fold = { part, ownerId: entry.id };
  switch (block.type) {
    case "text":
      if (!block.text.trim()) return null;
      if (entry.kind === "user") return <TypedText text={block.text} />;
      return <Markdown text={block.text} className="py-px text-md" />;
    case "image":
      return <ImageBlock entryId={entry.id} block={block} />;
    case "thinking":
      return (
        <FoldLine {...fold} title="Thinking" detail={block.text.replaceAll("**", "").trim() || "not disclosed"}>
          <Markdown
            text={block.text.trim() || "The provider did not disclose it."}
            className="border-s-2 ps-3 text-muted"
          />
        </FoldLine>
      );
    case "toolCall": {
      const result = results.get(block.id);
      const badge = result && <ResultBadges result={result} />;
      return (
        <FoldLine {...fold} resultId={result?.id} title={block.name} detail={block.headline} code badge={badge}>
          <CodeBox label="Arguments" text={block.text} className="bg-transparent!" />
          {result ? <RawBlocks entry={result} label="Result" /> : <p className="text-sm text-faint">No result.</p>}
        </FoldLine>
      );
    }
    case "unknown":
      return (
        <FoldLine {...fold} title="Unknown content" detail={block.text} code>
          <CodeBox label="Content" text={block.text} />
        </FoldLine>
      );
  }
}

function listOwnBlocks(entry: EntryView): BlockView[] {
  return (entry.kind === "user" && entry.typed) || getBlocks(entry);
}

function Blocks({ row }: { row: TranscriptRow }): ReactNode {
  const { blocks, more } = useWholeBlocks(row.entry, listOwnBlocks);
  return (
    <div className="flex flex-col">
      {blocks.map((block, index) => (
        <Block key={index} row={row} block={block} part={String(index)} />
      ))}
      {more}
    </div>
  );
}

export function UserMessage({ row, entry }: { row: TranscriptRow; entry: EntryOf<"user"> }): ReactNode {
  const text = getText({ ...entry, blocks: listOwnBlocks(entry) });
  const long = text.length > LONG_MESSAGE.characters || text.split("\n").length > LONG_MESSAGE.lines;
  const [open, toggle] = useFold(`${entry.id} long`, useIsSearchHit(entry.id));
  const person = entry.origin !== "system";
  return (
    <div
      className={clsx(
        "relative -ms-2 flex flex-col rounded-lg px-2 pt-1 pb-2",
        person
          ? "bg-ink/4 group-aria-[current=true]/entry:bg-transparent"
          : "outline -outline-offset-1 outline-line outline-dashed",
      )}
    >
      <MarginTokens entryId={entry.id} />
      <Byline name={entry.sender ?? (person ? "You" : "Automated prompt")} entry={entry} />
      <div
        className={clsx(
          long && !open && "max-h-56 overflow-clip mask-b-from-75%",
          entry.origin === "command" && "font-mono",
        )}
      >
        <Blocks row={row} />
      </div>
      {long && (
        <button type="button" data-fold aria-expanded={open} className={clsx(TEXT_BUTTON, "mt-1")} onClick={toggle}>
          {open ? "Show less" : "Show more"}
        </button>
      )}
      {entry.typed && (
        <div className="-mb-1 [--text:var(--color-faint)]">
          <FoldLine part="sent" ownerId={entry.id} title="As sent" detail="with text that a program added">
            <RawBlocks entry={entry} label="As sent" />
          </FoldLine>
        </div>
      )}
    </div>
  );
}

const STOPS: Record<string, string> = { aborted: "Stopped before the end", length: "Cut off at the output limit" };

export function AssistantMessage({ row, entry }: { row: TranscriptRow; entry: EntryOf<"assistant"> }): ReactNode {
  const hasByline = row.opensTurn || entry.pinned || entry.injected;
  const stop = STOPS[entry.stopReason ?? ""];
  const model = entry.injected ? undefined : entry.model && formatModel(entry.model);
  const opensWithCall = entry.blocks.find((block) => block.type !== "text" || block.text.trim())?.type === "toolCall";
  return (
    <div className="relative flex flex-col">
      {(hasByline || !opensWithCall) && <MarginTokens entryId={entry.id} />}
      {hasByline && <Byline name={entry.injected ? "Automated reply" : "Agent"} detail={model} entry={entry} />}
      {entry.silent ? (
        <FoldLine part="silent" ownerId={entry.id} icon={BellOff} title="Silent turn" detail="nothing was delivered">
          <Blocks row={row} />
        </FoldLine>
      ) : (
        <Blocks row={row} />
      )}
      {stop && <p className="text-sm/6 text-faint italic">{stop}</p>}
      {entry.error && entry.stopReason !== "aborted" && (
        <Notice tone="danger" quiet>
          {entry.error}
        </Notice>
      )}
      {entry.blocks.length === 0 && !entry.error && !stop && <p className="text-sm/6 text-faint italic">Empty reply</p>}
    </div>
  );
}
