import type { ReactNode } from "react";
import { PlainText } from "../ui/plain-text.tsx";

const FENCE = /\r?\n?^```[\w+-]*[ \t\r]*$\n?/m;
const MOST_FENCES = 100;

/** What a person typed. Their line breaks, paths and asterisks are not meant as Markdown; only code fences are. */
export function TypedText({ text }: { text: string }): ReactNode {
  const parts = text.split(FENCE);
  return (parts.length > MOST_FENCES ? [text] : parts).map((part, index) =>
    index % 2 === 0 ? (
      <PlainText key={index} text={part.trim()} className="text-md" />
    ) : (
      <PlainText
        key={index}
        text={part}
        className="my-1.5 rounded-md border bg-canvas px-3 py-2 font-mono text-sm [tab-size:8]"
      />
    ),
  );
}
