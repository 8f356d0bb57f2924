import { clsx } from "clsx";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { showScreen } from "../state/view.ts";
import { IconButton } from "./button.tsx";

interface TitledProps {
  title: string;
  /** Buttons or a figure, at the end of the title's line. */
  actions?: ReactNode;
  children: ReactNode;
}

/** The frame of a screen that takes the session's place: a title bar over a scrolling column. */
export function ScreenLayout({ title, actions, children }: TitledProps): ReactNode {
  return (
    <>
      <header className="flex h-11 shrink-0 items-center gap-2 border-b ps-5 pe-2">
        <h1 className="flex-1 text-md font-semibold">{title}</h1>
        {actions}
        <IconButton icon={X} label="Back to the session" onClick={() => showScreen("sessions")} />
      </header>
      <div className="min-h-0 flex-1 overflow-y-auto [scrollbar-gutter:stable]">
        <div className="mx-auto flex max-w-210 flex-col gap-8 p-6">{children}</div>
      </div>
    </>
  );
}

/** A titled part of the right pane. */
export function PaneSection({ title, actions, children }: TitledProps): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-1.5 border-b px-4 py-3 last:border-b-0">
      <div className="flex min-h-5 items-center justify-between gap-2">
        <h2 className="section-title">{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** Names and values. A row with no value is left out. */
export function Facts({ rows }: { rows: [name: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-1 text-sm">
      {rows
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-faint">{name}</dt>
            <dd className="text-end wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** A rule across the transcript, with words in it. */
export function Divider({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <div className={clsx("flex items-center gap-3 py-2 text-sm", className ?? "text-faint")}>
      <span className="h-px min-w-3 flex-1 bg-current opacity-25" />
      <div className="flex min-w-0 flex-wrap items-center justify-center gap-x-1.5 text-center">{children}</div>
      <span className="h-px min-w-3 flex-1 bg-current opacity-25" />
    </div>
  );
}
