import { Tooltip as Primitive } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { formatShortcut } from "./shortcut.ts";

export function Shortcut({ keys }: { keys: string }): ReactNode {
  return <kbd className="font-sans text-xs whitespace-nowrap text-faint">{formatShortcut(keys)}</kbd>;
}

interface TooltipProps {
  /** With none, nothing is shown. */
  content: ReactNode;
  shortcut?: string;
  side?: "top" | "right" | "bottom" | "left";
  children: ReactElement;
}

export function Tooltip({ content, shortcut, side = "bottom", children }: TooltipProps): ReactNode {
  return (
    <Primitive.Root>
      <Primitive.Trigger asChild>{children}</Primitive.Trigger>
      {content && (
        <Primitive.Portal>
          <Primitive.Content
            side={side}
            sideOffset={6}
            collisionPadding={8}
            className="floating flex max-w-96 items-baseline gap-2 rounded-md px-2 py-1 text-sm wrap-anywhere"
          >
            <div>{content}</div>
            {shortcut && <Shortcut keys={shortcut} />}
          </Primitive.Content>
        </Primitive.Portal>
      )}
    </Primitive.Root>
  );
}
