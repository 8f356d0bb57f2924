import type { KeyboardEvent } from "react";

/** No letter or sign is among them: text that is typed while the focus is elsewhere must do nothing. */
type PlainKey =
  `Arrow${"Up" | "Down" | "Left" | "Right"}` | `Page${"Up" | "Down"}` | "Home" | "End" | "Enter" | "Escape" | "F2";
type KeyHandlers = Partial<Record<PlainKey, () => unknown>>;

/** Runs the handler for a plain key pressed on the element itself, not in a control inside it. */
export function handleKeys(event: KeyboardEvent, handlers: KeyHandlers): void {
  const handler = handlers[event.key as PlainKey];
  if (!handler || event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  handler();
}

const PAGE_ROWS = 10;

/** The keys that move through `count` rows. */
export function movementKeys(index: number, count: number, moveTo: (index: number) => void): KeyHandlers {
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
