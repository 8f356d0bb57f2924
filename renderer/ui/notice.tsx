import { clsx } from "clsx";
import { Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type Tone } from "./badge.tsx";

interface NoticeProps {
  tone?: Tone;
  icon?: LucideIcon;
  /** Runs from edge to edge, as a banner. */
  banner?: boolean;
  /** It is history, not news: a screen reader is not interrupted. */
  quiet?: boolean;
  /** Small buttons. */
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "neutral", icon, banner, quiet, actions, children }: NoticeProps): ReactNode {
  const Icon = icon ?? (tone === "warning" || tone === "danger" ? TriangleAlert : Info);
  const role = tone === "danger" ? "alert" : "status";
  return (
    <div
      role={quiet ? "note" : role}
      className={clsx(
        "flex shrink-0 flex-wrap items-start gap-x-2 py-1 text-sm",
        banner ? "border-b px-4" : "rounded-md px-2.5",
        TONES[tone],
      )}
    >
      <Icon className="mt-1.25" />
      <div className="min-w-0 flex-1 basis-40 py-0.75 wrap-anywhere">{children}</div>
      {actions && <div className="ms-auto flex max-w-full flex-wrap justify-end gap-1.5">{actions}</div>}
    </div>
  );
}
