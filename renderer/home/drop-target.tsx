import { FileInput } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useDesktop, useGateway } from "../data/connection.ts";
import { showError } from "../ui/toast.tsx";
import { uploadTranscript } from "./import-file.ts";

/** Takes a transcript or a folder dropped anywhere on the window. */
export function DropTarget(): ReactNode {
  const desktop = useDesktop();
  const gateway = useGateway();
  const [hovering, setHovering] = useState<string>();

  useEffect(() => {
    function onDragOver(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // The composer has the first say, and takes images.
      setHovering(
        event.defaultPrevented
          ? "Drop to attach to your message"
          : `Drop a transcript to import it${desktop ? ", or a folder to open it" : ""}`,
      );
      event.preventDefault();
    }
    async function onDrop(event: DragEvent): Promise<void> {
      setHovering(undefined);
      if (event.defaultPrevented) return;
      const files = [...(event.dataTransfer?.files ?? [])];
      if (files.length > 0) event.preventDefault();
      for (const file of files) {
        const path = desktop?.pathOf(file);
        if (!desktop) await uploadTranscript(gateway, file).catch(showError);
        else if (path) await desktop.call("openPath", { path }).catch(showError);
        else showError(`${file.name} is not a file on this computer. Save it first.`);
      }
    }
    const listening = new AbortController();
    window.addEventListener("dragover", onDragOver, listening);
    window.addEventListener("dragleave", (event) => event.relatedTarget || setHovering(undefined), listening);
    window.addEventListener("drop", onDrop, listening);
    return () => listening.abort();
  }, [desktop, gateway]);

  if (!hovering) return null;
  return (
    <div className="pointer-events-none fixed inset-2 z-60 flex animate-appear flex-col items-center justify-center gap-3 rounded-xl border-2 border-dashed border-accent bg-canvas/96 text-md font-medium">
      <FileInput className="size-7 text-accent" />
      {hovering}
    </div>
  );
}
