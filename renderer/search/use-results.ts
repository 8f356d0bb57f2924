import { keepPreviousData } from "@tanstack/react-query";
import type { SearchResult } from "../../gateway/contract/search.ts";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { fold } from "../../gateway/shared/text-match.ts";
import { type Command, useCommands } from "../commands/registry.ts";
import { useActivity } from "../data/home.ts";
import { useGatewayQuery } from "../data/queries.ts";
import { useSettled } from "../ui/use-settled.ts";

export interface Results {
  commands: Command[];
  sessions: SessionSummary[];
  found?: SearchResult;
  /** What is shown may still belong to earlier keystrokes. */
  pending: boolean;
  error: Error | null;
}

const SETTLE_MS = 50;
const WHILE_INDEXING_MS = 1000;
const MOST_SESSIONS = 5;

export function useResults(typed: string, limit: number): Results {
  const text = useSettled(typed.trim(), SETTLE_MS);
  const words = fold(typed).split(/\s+/);
  // By the starts of words, or a search for "art" and Enter would run "Start afresh".
  const commands = useCommands()
    .filter(({ id, title }) => id !== "search" && words.every((word) => ` ${fold(title)}`.includes(` ${word}`)))
    .sort((a, b) => Number(!!a.unavailable) - Number(!!b.unavailable) || a.title.localeCompare(b.title));
  const fresh = { placeholderData: keepPreviousData, staleTime: 0, gcTime: 0 };
  const listing = { filter: text.slice(0, 500), limit: MOST_SESSIONS };
  const live = useGatewayQuery("sessions.list", listing, fresh);
  const archived = useGatewayQuery("sessions.list", { ...listing, group: "archived" }, fresh);
  const indexing = useActivity({ kind: "indexing" }) !== undefined;
  // Asked even with no text, which starts the index while the user is still typing.
  const search = useGatewayQuery(
    "search.query",
    { text, limit, wait: false },
    { ...fresh, refreshOn: ["search.changed"], refetchInterval: indexing && WHILE_INDEXING_MS },
  );
  // Archived sessions have room of their own, or enough live ones would always hide them.
  const sessions = [...(live.data?.sessions ?? []), ...((text && archived.data?.sessions) || [])];
  return {
    commands,
    sessions,
    found: search.data,
    pending: text !== typed.trim() || [live, archived, search].some((one) => one.isPending || one.isPlaceholderData),
    error: search.error,
  };
}
