import { useEffect, useEffectEvent } from "react";

function holdsImages(transfer: DataTransfer | null): boolean {
  const files = [...(transfer?.items ?? [])].filter(({ kind }) => kind === "file");
  return files.length > 0 && files.every(({ type }) => type.startsWith("image/"));
}

/** Takes images dropped anywhere on the window, before the window would try to import them. */
export function useImageDrop(onFiles: (files: File[]) => void): void {
  const take = useEffectEvent((event: DragEvent) => {
    if (!holdsImages(event.dataTransfer)) return;
    event.preventDefault();
    if (event.type === "drop") onFiles([...(event.dataTransfer?.files ?? [])]);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "drop"] as const) document.addEventListener(type, take, listening);
    return () => listening.abort();
  }, []);
}
