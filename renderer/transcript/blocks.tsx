import { ImageOff } from "lucide-react";
import type { ReactNode } from "react";
import type { BlockView, EntryView } from "../../gateway/contract/transcript.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { Dialog } from "../ui/dialog.tsx";
import { openDialog } from "../ui/dialog-host.tsx";
import { baseName, formatBytes } from "../ui/format.ts";
import { CodeBox } from "../ui/plain-text.tsx";
import { getBlocks } from "./rows.ts";
import { useFold, useIsSearchHit, useTranscriptState } from "./transcript-state.ts";

export const TEXT_BUTTON = "self-start rounded-sm text-sm text-accent hover:underline";

export function ImageBlock({
  entryId,
  block,
}: {
  entryId: string;
  block: Extract<BlockView, { type: "image" }>;
}): ReactNode {
  const { address } = useTranscriptState();
  const { data, error } = useGatewayQuery(
    "transcript.image",
    { ...address, entryId, index: block.index },
    { gcTime: 5000 },
  );
  const label = `Image (${baseName(block.mimeType).toUpperCase()}, ${formatBytes(block.bytes)})`;
  if (error) {
    return (
      <p className="flex items-center gap-2 text-sm text-faint">
        <ImageOff />
        {label}. {error.message}
      </p>
    );
  }
  const enlarge = (): void =>
    openDialog((close) => (
      <Dialog wide title={label} onClose={close}>
        <img src={data?.dataUrl} alt={label} className="mx-auto max-h-[62vh] rounded-md" />
      </Dialog>
    ));
  // Its height is fixed, so nothing moves when the picture arrives.
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      onClick={enlarge}
      className="my-1 h-40 max-w-full min-w-40 cursor-zoom-in self-start overflow-hidden rounded-md border bg-inset"
    >
      {data && <img src={data.dataUrl} alt="" className="mx-auto h-full object-scale-down" />}
    </button>
  );
}

function countOmitted(blocks: BlockView[]): number {
  return blocks.reduce((sum, block) => sum + (("omittedChars" in block && block.omittedChars) || 0), 0);
}

/** A page holds only the start of long text. `more` offers the rest, and says what is too long even then. */
export function useWholeBlocks(entry: EntryView, pick = getBlocks): { blocks: BlockView[]; more: ReactNode } {
  const { address } = useTranscriptState();
  const [wanted, toggle] = useFold(`${entry.id} whole`, useIsSearchHit(entry.id));
  const needed = wanted && countOmitted(pick(entry)) > 0;
  const { data, error } = useGatewayQuery("transcript.entry", needed ? { ...address, entryId: entry.id } : undefined);
  const blocks = pick(data?.entry ?? entry);
  const omitted = countOmitted(blocks);
  const rest = formatCount(omitted, "more character");
  if (omitted === 0) return { blocks, more: null };
  if (data || error)
    return { blocks, more: <p className="text-sm text-faint">{error?.message ?? `The file holds ${rest}.`}</p> };
  const more = (
    <button type="button" className={TEXT_BUTTON} onClick={toggle}>
      Show {rest}
    </button>
  );
  return { blocks, more };
}

/** An entry's content as a program wrote it. */
export function RawBlocks({ entry, label }: { entry: EntryView; label: string }): ReactNode {
  const { blocks, more } = useWholeBlocks(entry);
  const text = blocks.flatMap((block) => (block.type === "image" ? [] : [block.text])).join("\n");
  const images = blocks.filter((block) => block.type === "image");
  return (
    <>
      {text.trim() && <CodeBox label={label} text={text} />}
      {!text.trim() && images.length === 0 && <p className="text-sm text-faint">Empty.</p>}
      {images.map((block) => (
        <ImageBlock key={block.index} entryId={entry.id} block={block} />
      ))}
      {more}
    </>
  );
}
