import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { setPreview } from "../state/view.ts";
import { IconButton } from "../ui/button.tsx";
import { DraftStep } from "./draft-step.tsx";
import { PlanStep } from "./plan-step.tsx";
import { usePreviewWork } from "./preview-work.ts";

export function PreviewPane({ session }: { session: SessionSummary }): ReactNode {
  const [work, update] = usePreviewWork(session);
  const draft = work.showsDraft ? work.draft : undefined;
  const step = draft ? "2. Review" : "1. Plan";
  const title = useRef<HTMLHeadingElement>(null);
  // The button that led to this step is gone.
  useEffect(() => {
    if (step && document.activeElement === document.body) title.current?.focus();
  }, [step]);

  return (
    <section aria-label="Compaction preview" className="flex min-h-0 flex-1 flex-col">
      <header className="flex h-11 shrink-0 items-center gap-2 border-b ps-4 pe-2">
        <h2 ref={title} tabIndex={-1} data-pane-focus className="flex-1 font-semibold outline-none">
          Compaction preview <span className="ms-1 text-sm font-normal text-faint">{step}</span>
        </h2>
        <IconButton icon={X} label="Close the preview" onClick={() => setPreview(undefined)} />
      </header>
      {draft ? (
        <DraftStep sessionKey={session.key} draft={draft} update={update} />
      ) : (
        <PlanStep sessionKey={session.key} work={work} update={update} />
      )}
    </section>
  );
}
