import type { KeyboardEvent } from "react";

/** Runs the handler for a plain key pressed on the element itself, not in a control inside it. */
export function handleKeys(event: KeyboardEvent, handlers: Record<string, () => unknown>): void {
  const handler = handlers[event.key];
  if (!handler || event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  handler();
}

const PAGE_ROWS = 10;

/** The keys that move through `count` rows. */
export function movementKeys(
  index: number,
  count: number,
  moveTo: (index: number) => void,
): Record<string, () => void> {
  const by = (step: number) => (): void => {
    if (count > 0) moveTo(Math.max(0, Math.min(count - 1, index + step)));
  };
  return {
    ArrowDown: by(1),
    ArrowUp: by(-1),
    PageDown: by(PAGE_ROWS),
    PageUp: by(-PAGE_ROWS),
    Home: by(-Infinity),
    End: by(Infinity),
  };
}
