import { type IpcMainEvent, type IpcMainInvokeEvent, type Session, shell, type WebContents } from "electron";
import { appOrigin, pageUrl } from "./page-protocol.ts";

/** The page gets no permission but to copy text, and can reach nothing but its own files. */
export function confineSession(session: Session): void {
  const isAllowed = (permission: string): boolean => permission === "clipboard-sanitized-write";
  session.setPermissionRequestHandler((_contents, permission, answer) => answer(isAllowed(permission)));
  session.setPermissionCheckHandler((_contents, permission) => isAllowed(permission));
  const remote = { urls: ["http://*/*", "https://*/*", "ws://*/*", "wss://*/*", "file:///*"] };
  session.webRequest.onBeforeRequest(remote, (_request, answer) => answer({ cancel: true }));
  // Except on macOS, the spelling checker would download its dictionaries.
  if (process.platform !== "darwin") session.setSpellCheckerLanguages([]);
}

/** The page never navigates or opens a window. A link to the web goes to the user's browser instead. */
export function confineContents(contents: WebContents): void {
  contents.on("will-attach-webview", (event) => event.preventDefault());
  contents.on("will-frame-navigate", (event) => {
    if (event.isMainFrame && isAppPage(event.url)) return;
    event.preventDefault();
    if (event.isMainFrame) void openIfWebLink(event.url);
  });
  contents.setWindowOpenHandler(({ url }) => {
    void openIfWebLink(url);
    return { action: "deny" };
  });
}

async function openIfWebLink(url: string): Promise<void> {
  const { desktopParams } = await import("../gateway/contract/desktop-params.ts");
  if (desktopParams.openLink.safeParse({ url }).success) await shell.openExternal(url);
}

function isAppPage(url: string): boolean {
  return url.split("#")[0] === pageUrl;
}

export function isFromAppPage({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean {
  return senderFrame?.origin === appOrigin && senderFrame.parent === null;
}
