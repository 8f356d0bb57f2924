import { clsx } from "clsx";
import type { ReactNode } from "react";
import { DEFAULT_PREFERENCES, usePreferences } from "../state/preferences.ts";
import { handleKeys } from "../ui/keys.ts";

export const PANES = {
  sidebarWidth: { label: "Resize the session list", least: 208, most: 440, direction: 1 },
  inspectorWidth: { label: "Resize the inspector", least: 328, most: 720, direction: -1 },
};
const KEY_STEP = 16;

/**
 * The draggable inner edge of the pane that holds it. CSS grid does the layout: react-resizable-panels added a tenth
 * to the first bundle, needed more code than this to keep widths in pixels, and squeezed the panes of a zoomed window.
 */
export function Splitter({ pane }: { pane: keyof typeof PANES }): ReactNode {
  const width = usePreferences((preferences) => preferences[pane]);
  const { label, least, most, direction } = PANES[pane];

  function resize(to: number): void {
    usePreferences.setState({ [pane]: Math.round(Math.max(least, Math.min(most, to))) });
  }

  return (
    <hr
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={least}
      aria-valuemax={most}
      className={clsx(
        "absolute inset-y-0 z-20 h-auto w-1.25 cursor-col-resize touch-none border-0 bg-clip-content px-px outline-none select-none hover:bg-accent/50 focus-visible:bg-accent active:bg-accent",
        direction > 0 ? "-right-0.75" : "-left-0.75",
      )}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (!currentTarget.hasPointerCapture(pointerId)) return;
        resize(direction > 0 ? clientX : window.innerWidth - clientX);
      }}
      onDoubleClick={() => resize(DEFAULT_PREFERENCES[pane])}
      onKeyDown={(event) =>
        handleKeys(event, {
          ArrowLeft: () => resize(width - direction * KEY_STEP),
          ArrowRight: () => resize(width + direction * KEY_STEP),
        })
      }
    />
  );
}
