import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../ui/button.tsx";
import { copyText } from "../ui/toast.tsx";

/** A message from the gateway, in which `backticks` mark what to type. A command can be copied. */
export function Explanation({ text }: { text: string }): ReactNode {
  return text.split("`").map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index}>
        <code className="rounded-sm bg-canvas px-1 py-px font-mono text-xs text-ink">{part}</code>
        {part.startsWith("openclaw ") && (
          <IconButton
            size="small"
            icon={Copy}
            label="Copy the command"
            className="-my-1 align-middle"
            onClick={() => copyText(part)}
          />
        )}
      </span>
    ),
  );
}
