import type { ReactNode } from "react";

/** A quotation that bears on the text above it. */
export function Aside({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <p className="my-0.5 line-clamp-3 border-s-2 ps-2 text-sm wrap-anywhere text-faint">
      {label}: <q dir="auto">{text}</q>
    </p>
  );
}
