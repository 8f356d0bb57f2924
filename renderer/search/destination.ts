import type { DesktopClient } from "../../gateway/contract/desktop.ts";

/** Where an export goes, a piece at a time. */
export interface Destination {
  /** Absent for a download, whose place the browser chooses. */
  path?: string;
  write(text: string): unknown;
  end(keep: boolean): unknown;
}

/** Long enough for the browser to have read it. */
const KEEP_DOWNLOAD_MS = 60_000;

/** Undefined if the user cancels. */
export async function chooseDestination(fileName: string, desktop?: DesktopClient): Promise<Destination | undefined> {
  if (!desktop) return download(fileName);
  const save = await desktop.call("startSave", { fileName });
  if (!save) return undefined;
  const { saveId, path } = save;
  return {
    path,
    write: (text) => desktop.call("writeSave", { saveId, text }),
    end: (keep) => desktop.call("endSave", { saveId, keep }),
  };
}

function download(fileName: string): Destination {
  // Blobs, unlike strings, may be kept on disk.
  const pieces: Blob[] = [];
  return {
    write: (text) => pieces.push(new Blob([text])),
    end(keep) {
      if (!keep) return;
      const href = URL.createObjectURL(new Blob(pieces, { type: "application/octet-stream" }));
      Object.assign(document.createElement("a"), { href, download: fileName }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
    },
  };
}
