import { clsx } from "clsx";
import { memo, type ReactNode } from "react";

/** Whole lines where possible. */
const PIECE = /[\s\S]{1,8000}(?:\n|$)|[\s\S]{1,8000}/gu;

/** Text exactly as it is. A long one is laid out in pieces, each only when it comes into view. */
export const PlainText = memo(function PlainText({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <div className={clsx("wrap-anywhere whitespace-pre-wrap", className)}>
      {[...text.matchAll(PIECE)].map(({ index, 0: piece }) => (
        <div
          key={index}
          className={clsx(
            "[unicode-bidi:plaintext]",
            index > 0 && "[contain-intrinsic-height:auto_2000px] [content-visibility:auto]",
          )}
        >
          {piece}
        </div>
      ))}
    </div>
  );
});

export function CodeBox({ text, label, className }: { text: string; label: string; className?: string }): ReactNode {
  return (
    <figure
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
      tabIndex={0}
      className={clsx("max-h-80 overflow-y-auto rounded-md border bg-inset px-3 py-2 font-mono text-xs/4.5", className)}
    >
      <PlainText text={text} />
    </figure>
  );
}
