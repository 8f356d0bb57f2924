import { Command } from "cmdk";
import { Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { MAX_QUERY_CHARS } from "../../gateway/contract/constants.ts";
import { runCommand } from "../commands/registry.ts";
import { openSession } from "../state/view.ts";
import { PaletteFooter } from "./palette-footer.tsx";
import { CommandRow, HitRow, SessionRow } from "./palette-rows.tsx";
import { HITS_PER_PAGE, holdsPhrase, rankHits } from "./rank-hits.ts";
import { type Results, useResults } from "./use-results.ts";

interface PaletteItem {
  id: string;
  row: ReactNode;
  choose(): void;
}

const MOST_HITS = 240;

export function PaletteDialog({ onClose }: { onClose(): void }): ReactNode {
  const [opener] = useState(() => document.activeElement);
  const [text, setText] = useState("");
  const [limit, setLimit] = useState(HITS_PER_PAGE);
  const [pointed, setPointed] = useState<string>();
  const [entered, setEntered] = useState(false);
  const afterwards = useRef<() => unknown>(undefined);
  const results = useResults(text, limit);
  const groups = groupsOf(results, text, (action) => {
    afterwards.current = action;
    onClose();
  });
  if (results.found?.more && limit < MOST_HITS) {
    const row = <span className="text-accent">Show more</span>;
    groups.get("Messages")?.push({ id: "more", row, choose: showMore });
  }
  const choices = [...groups.values()].flat();
  const selected = choices.find(({ id }) => id === pointed) ?? choices[0];
  const settled = !results.pending;
  useEffect(() => {
    if (!entered || !settled) return;
    setEntered(false);
    selected?.choose();
  }, [entered, settled, selected]);

  function showMore(): void {
    setPointed(groups.get("Messages")?.at(-2)?.id);
    setLimit(limit * 2);
  }

  function type(typed: string): void {
    setText(typed);
    setLimit(HITS_PER_PAGE);
    setPointed(undefined);
    setEntered(false);
  }

  /** A quick Enter means what was typed, not what is still on show. Commands are never behind. */
  function holdEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.nativeEvent.isComposing || settled || selected?.id.startsWith("command")) return;
    event.preventDefault();
    setEntered(true);
  }

  /** A command acts on the window as it was, and may move the focus itself. After a hit, the transcript takes it. */
  function finish(event: Event): void {
    event.preventDefault();
    const { current: action } = afterwards;
    if (opener instanceof HTMLElement && !(action && selected?.id.startsWith("hit"))) opener.focus();
    action?.();
  }

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-50 animate-appear bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          onCloseAutoFocus={finish}
          className="floating fixed inset-x-0 top-[12vh] mx-auto w-170 max-w-[calc(100vw-2rem)] overflow-hidden rounded-xl outline-none"
        >
          <Dialog.Title className="sr-only">Search</Dialog.Title>
          <Command
            label="Search messages, sessions and commands"
            shouldFilter={false}
            vimBindings={false}
            value={selected?.id ?? ""}
            onValueChange={(id) => setPointed(pointed === undefined && id === choices[0]?.id ? undefined : id)}
            onKeyDown={holdEnter}
            className="flex max-h-[72vh] flex-col outline-none"
          >
            <div className="flex h-12 shrink-0 items-center gap-2.5 border-b px-4">
              <Search className="text-faint" />
              {/* cmdk names the active option only when it chose that itself, not when results arrive. */}
              <Command.Input asChild value={text} onValueChange={type}>
                <input
                  dir="auto"
                  maxLength={MAX_QUERY_CHARS}
                  placeholder="Search messages, sessions and commands"
                  aria-activedescendant={selected && elementId(selected.id)}
                  className="h-full min-w-0 flex-1 text-md outline-none"
                />
              </Command.Input>
            </div>
            <Command.List
              label="Results"
              hidden={choices.length === 0}
              className="scroll-py-8 overflow-y-auto px-2 pb-2"
            >
              {Array.from(
                groups,
                ([title, members]) => members.length > 0 && <Group key={title} {...{ title, members }} />,
              )}
            </Command.List>
            {choices.length === 0 && (
              <p role="status" className="px-4 py-10 text-center wrap-anywhere text-muted">
                {settled && results.found?.complete !== false ? `Nothing matches “${text.trim()}”.` : "Searching…"}
              </p>
            )}
            <PaletteFooter results={results} />
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function elementId(choiceId: string): string {
  return `palette-${choiceId.replace(/\s/g, "_")}`;
}

function Group({ title, members }: { title: string; members: PaletteItem[] }): ReactNode {
  return (
    <Command.Group heading={<div className="section-title px-2 pt-3 pb-1">{title}</div>}>
      {members.map(({ id, row, choose }) => (
        <Command.Item asChild key={id} value={id} onSelect={choose}>
          <div
            id={elementId(id)}
            className="flex items-center gap-2 rounded-md px-2 py-1.5 select-none data-[selected=true]:bg-selected"
          >
            {row}
          </div>
        </Command.Item>
      ))}
    </Command.Group>
  );
}

function groupsOf(results: Results, text: string, leave: (action: () => unknown) => void): Map<string, PaletteItem[]> {
  // One word is most often a search, and "start" and Enter must not start the session afresh.
  const isOneWord = /^\S+$/.test(text.trim());
  const commands = results.commands.map((command) => ({
    id: `${isOneWord && command.group === "Session" ? "later" : "command"} ${command.id}`,
    row: <CommandRow command={command} />,
    choose: () => leave(() => runCommand(command.id)),
  }));
  const sessions = results.sessions.map((session) => ({
    id: `session ${session.key}`,
    row: <SessionRow session={session} />,
    choose: () => leave(() => openSession({ key: session.key })),
  }));
  const hits = rankHits(results.found?.hits ?? [], text).map((hit) => ({
    id: `hit ${hit.key} ${hit.transcriptId} ${hit.entryId}`,
    row: <HitRow hit={hit} />,
    // In quotes, so that common words are not marked all around it.
    choose: () => leave(() => openSession({ ...hit, highlight: holdsPhrase(hit, text) ? `"${text}"` : text })),
  }));
  const typing = {
    Commands: commands.filter(({ id }) => id.startsWith("command")),
    Sessions: sessions,
    Messages: hits,
    "Session commands": commands.filter(({ id }) => id.startsWith("later")),
  };
  return new Map(Object.entries(text.trim() ? typing : { Sessions: sessions, Commands: commands }));
}
