import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./button.tsx";
import { copyText } from "./toast.tsx";

/** A message from the gateway, in which `backticks` mark names and commands. */
export function Explanation({ text }: { text: string }): ReactNode {
  return text.split("`").map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("openclaw ")) return <CommandLine key={index} command={part} />;
    return (
      <code key={index} className="font-mono text-xs">
        {part}
      </code>
    );
  });
}

function CommandLine({ command }: { command: string }): ReactNode {
  return (
    <span className="mt-1.5 flex w-fit items-center gap-1 rounded-md bg-canvas py-0.5 ps-2 pe-0.5">
      <code className="min-w-0 font-mono text-xs text-ink">{command}</code>
      <IconButton size="small" icon={Copy} label="Copy the command" onClick={() => copyText(command)} />
    </span>
  );
}
