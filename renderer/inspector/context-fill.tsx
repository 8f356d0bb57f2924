import { keepPreviousData } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ContextFill, FillItem } from "../../gateway/contract/context.ts";
import type { TranscriptAddress } from "../../gateway/contract/method.ts";
import { describeFill, namePromptPart } from "../../gateway/shared/describe-fill.ts";
import { formatCount } from "../../gateway/shared/format-number.ts";
import { sumOf } from "../../gateway/shared/units.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { scrollToEntry } from "../state/view.ts";
import { Badge } from "../ui/badge.tsx";
import { baseName, formatTokens } from "../ui/format.ts";
import { PaneSection } from "../ui/layout.tsx";
import { ShortList } from "../ui/short-list.tsx";

const FIRST_SHOWN = 4;
const FIRST_PARTS = 8;

function estimate(tokens: number): string {
  return formatTokens(tokens, "estimated");
}

function Item({ item, largest }: { item: FillItem; largest: number }): ReactNode {
  const [open, setOpen] = useState(false);
  const { kind, name, tokens, superseded, uses, count } = item;
  const folder = kind === "file" ? name.slice(0, -baseName(name).length - 1) : "";
  return (
    <li className="-mx-2">
      <button
        type="button"
        aria-expanded={open}
        title={name}
        className="flex w-full flex-col rounded-md px-2 py-1.5 text-start hover:bg-hover"
        onClick={() => setOpen(!open)}
      >
        <span className="flex w-full items-center gap-1 text-sm">
          <span className="truncate">
            <bdi className={clsx(kind === "command" && "font-mono text-xs")}>
              {kind === "file" ? baseName(name) : name}
            </bdi>
            {folder && <bdi className="ms-1.5 text-xs text-faint">{folder}</bdi>}
          </span>
          <ChevronRight className={clsx("size-3! text-faint transition-transform", open && "rotate-90")} />
          <span className="figures ms-auto ps-2 text-muted">{estimate(tokens)}</span>
        </span>
        <span
          className={clsx(
            "my-1 flex h-1 min-w-1 justify-end overflow-hidden rounded-xs",
            kind === "note" ? "bg-chart-other" : "bg-chart-tools",
          )}
          style={{ width: `${(100 * tokens) / largest}%` }}
        >
          <span className="bg-warning" style={{ width: `${(100 * superseded.tokens) / (tokens || 1)}%` }} />
        </span>
        <span className="text-xs text-faint first-letter:uppercase">{describeFill(item, estimate)}</span>
        {superseded.count > 0 && (
          <span className="text-xs text-warning">
            {formatCount(superseded.count, "read")} superseded, {estimate(superseded.tokens)}
          </span>
        )}
      </button>
      {open && (
        <ul aria-label={`Entries of ${name}`} className="ms-2 mb-1 border-s ps-1">
          {uses.map((use, at) => (
            <li key={at}>
              <button
                type="button"
                title={use.detail}
                className="flex h-6 w-full items-center gap-2 rounded-md px-2 text-start text-sm hover:bg-hover"
                // Selecting it would move the context that this list describes.
                onClick={() => scrollToEntry(use.entryId)}
              >
                <bdi className="flex-1 truncate text-left">
                  {kind === "file" ? [use.tool, use.detail].filter(Boolean).join(", ") : use.detail || use.tool}
                </bdi>
                {use.superseded && (
                  <Badge tone="warning" title="A later read returned the same lines, or the file was written anew">
                    Out of date
                  </Badge>
                )}
                <span className="figures text-muted">{estimate(use.tokens)}</span>
              </button>
            </li>
          ))}
          {count > uses.length && (
            <li className="px-2 text-xs text-faint">and {formatCount(count - uses.length, "smaller one")}</li>
          )}
        </ul>
      )}
    </li>
  );
}

function Items({ title, items, folded }: { title: string; items: FillItem[]; folded?: boolean }): ReactNode {
  const largest = items[0]?.tokens || 1;
  const total = estimate(sumOf(items.map(({ tokens }) => tokens)));
  return (
    items.length > 0 && (
      <ShortList title={title} figure={total} items={items} first={FIRST_SHOWN} folded={folded}>
        {(item) => <Item key={`${item.kind} ${item.name}`} item={item} largest={largest} />}
      </ShortList>
    )
  );
}

function Prompt({ fill: { prompt, promptRest } }: { fill: ContextFill }): ReactNode {
  const rows = prompt.map((part) => ({ name: namePromptPart(part), tokens: part.tokens }));
  if (promptRest > 0) rows.push({ name: "Everything else", tokens: promptRest });
  rows.sort((a, b) => b.tokens - a.tokens);
  const total = estimate(sumOf(rows.map(({ tokens }) => tokens)));
  return (
    <ShortList title="System prompt" figure={total} items={rows} first={FIRST_PARTS} folded>
      {({ name, tokens }) => (
        <li key={`${name} ${tokens}`} className="flex h-6 items-center gap-2 text-sm">
          <bdi className="flex-1 truncate text-left">{name}</bdi>
          <span className="figures text-muted">{estimate(tokens)}</span>
        </li>
      )}
    </ShortList>
  );
}

/** Tool use by file or command and by tool, the program's notes, and the parts of the system prompt. */
export function ContextFillSection({ address, at }: { address: TranscriptAddress; at?: string }): ReactNode {
  const fill = useGatewayQuery("context.fill", { ...address, at }, { placeholderData: keepPreviousData }).data;
  if (!fill || fill.subjects.length + fill.notes.length + fill.prompt.length === 0) return null;
  return (
    <PaneSection title="What fills this context">
      <Items title="Files and commands" items={fill.subjects} />
      <Items title="Tools" items={fill.tools} folded />
      <Items title="Added by the program" items={fill.notes} folded />
      {fill.prompt.length > 0 && <Prompt fill={fill} />}
    </PaneSection>
  );
}
