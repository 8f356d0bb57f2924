import { type ReactNode, useState } from "react";
import { useCommand } from "../commands/registry.ts";
import { openHandoff } from "../handoff/open.tsx";
import { useView } from "../state/view.ts";
import { openExport } from "./open-export.tsx";
import { PaletteDialog } from "./palette-dialog.tsx";

/** Offers the commands that open the palette and export or hand off the open session. */
export function Palette(): ReactNode {
  const [open, setOpen] = useState(false);
  const key = useView((view) => view.key);
  useCommand({ id: "search", title: "Search everything", group: "Go to", run: () => setOpen(true) });
  useCommand({
    id: "exportSession",
    title: "Export…",
    group: "Session",
    unavailable: key ? undefined : "Open a session to export it.",
    run: () => key && openExport(key),
  });
  useCommand({
    id: "handOff",
    title: "Hand off to a fresh session…",
    group: "Session",
    unavailable: key ? undefined : "Open a session to hand it off.",
    run: () => key && openHandoff(key),
  });
  return open && <PaletteDialog onClose={() => setOpen(false)} />;
}
