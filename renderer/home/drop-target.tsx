import { FileInput } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { DesktopClient } from "../../gateway/contract/desktop.ts";
import { showError } from "../ui/toast.tsx";

/** Takes a transcript or a folder dropped anywhere on the window. */
export function DropTarget({ desktop }: { desktop: DesktopClient }): ReactNode {
  const [hovering, setHovering] = useState(false);

  useEffect(() => {
    function onDragOver(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setHovering(true);
    }
    async function onDrop(event: DragEvent): Promise<void> {
      setHovering(false);
      const files = [...(event.dataTransfer?.files ?? [])];
      if (files.length > 0) event.preventDefault();
      for (const file of files) {
        const path = desktop.pathOf(file);
        if (path) await desktop.call("openPath", { path }).catch(showError);
        else showError(`${file.name} is not a file on this computer. Save it first.`);
      }
    }
    const listening = new AbortController();
    window.addEventListener("dragover", onDragOver, listening);
    window.addEventListener("dragleave", (event) => event.relatedTarget || setHovering(false), listening);
    window.addEventListener("drop", onDrop, listening);
    return () => listening.abort();
  }, [desktop]);

  if (!hovering) return null;
  return (
    <div className="pointer-events-none fixed inset-2 z-60 flex animate-appear flex-col items-center justify-center gap-3 rounded-xl border-2 border-dashed border-accent bg-canvas/90 text-md font-medium">
      <FileInput className="size-7 text-accent" />
      Drop a transcript to import it, or a folder to open it
    </div>
  );
}
