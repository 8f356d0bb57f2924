import type { ReactNode } from "react";
import { PlainText } from "../ui/plain-text.tsx";

/** As the model gets it. Markdown would swallow parts of the paths and quotations that a ledger holds. */
export function SummaryText({ text }: { text: string }): ReactNode {
  return text.trim() ? (
    <PlainText text={text} className="text-sm" />
  ) : (
    <p className="text-sm text-faint italic">The summary is empty.</p>
  );
}
