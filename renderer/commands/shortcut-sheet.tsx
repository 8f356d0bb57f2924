import type { ReactNode } from "react";
import { Dialog } from "../ui/dialog.tsx";
import { formatShortcut } from "../ui/shortcut.ts";
import { type CommandGroup, useCommands } from "./registry.ts";

type ShortcutLine = [title: string, ...shortcuts: string[]];

const GROUPS: CommandGroup[] = ["Session", "Go to", "View", "General"];

const KEYS_IN_PANES: [string, ShortcutLine[]][] = [
  [
    "In the session list",
    [
      ["Previous or next session", "Up", "Down"],
      ["Fold or unfold a group", "Left", "Right"],
      ["Menu", "Shift+F10"],
    ],
  ],
  [
    "In the transcript",
    [
      ["Previous or next entry", "Up", "Down"],
      ["Start or end", "Home", "End"],
      ["Fold or unfold", "Enter"],
      ["Clear the selection", "Escape"],
    ],
  ],
];

export function ShortcutSheet({ onClose }: { onClose(): void }): ReactNode {
  // They register in the order in which their code happens to load.
  const commands = useCommands().sort((a, b) => String(a.shortcut).localeCompare(String(b.shortcut)));
  const groups = GROUPS.map((name): [string, ShortcutLine[]] => [
    name,
    commands.flatMap(({ group, title, shortcut }): ShortcutLine[] =>
      group === name && shortcut ? [[title, shortcut]] : [],
    ),
  ]);
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: in a low window it scrolls, and holds nothing else to focus */}
      <div tabIndex={0} className="columns-2 gap-10 outline-none">
        {[...groups, ...KEYS_IN_PANES]
          .filter(([, lines]) => lines.length > 0)
          .map(([name, lines]) => (
            <section key={name} className="mb-4 break-inside-avoid">
              <h3 className="section-title mb-1">{name}</h3>
              {lines.map(([title, ...shortcuts]) => (
                <p key={title} className="flex h-6.5 items-center gap-1">
                  <span className="flex-1 truncate">{title}</span>
                  {shortcuts.map((shortcut) => (
                    <kbd
                      key={shortcut}
                      className="min-w-5 rounded-sm border bg-inset px-1.5 text-center font-sans text-xs/4.5 text-muted"
                    >
                      {formatShortcut(shortcut)}
                    </kbd>
                  ))}
                </p>
              ))}
            </section>
          ))}
      </div>
    </Dialog>
  );
}
