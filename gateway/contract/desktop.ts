import { z } from "zod";

/** Where a remote gateway is, and which program answers there. */
const remoteAddress = z.strictObject({
  kind: z.enum(["tidemark", "openclaw"]),
  url: z.url({ protocol: /^(https?|wss?)$/, error: "must be an http(s):// or ws(s):// address" }).max(2048),
});
export type RemoteAddress = z.infer<typeof remoteAddress>;

export type DesktopState =
  | { status: "no-home" }
  | { status: "local"; home: string }
  | { status: "remote"; remote: RemoteAddress; connection: "connected" | "reconnecting" }
  | { status: "failed"; home: string; reason: string };

/** `generation` rises whenever another gateway takes over: whatever was read before is then stale. */
export type DesktopSnapshot = DesktopState & { generation: number };

export interface RecentHome {
  path: string;
  /** False once the folder has been moved or deleted. */
  exists: boolean;
}

const none = z.strictObject({});
const path = z.string().min(1).max(32_768);
const fileName = z.string().min(1).max(1024);

/**
 * What only the desktop app can do. A method that opens a home or a remote gateway rejects with the reason if that
 * fails, and leaves the current one open.
 */
export const desktopParams = {
  /** Answers once the first home has opened or failed to. */
  state: none,
  recentHomes: none,
  /** Without a path, asks for one in a dialog. */
  openHome: z.strictObject({ path: path.optional() }),
  /** Tidemark's own home, created on demand. */
  openOwnHome: none,
  openSample: none,
  connect: remoteAddress.extend({ token: z.string().max(4096).optional() }),
  pickTranscript: none,
  /** For a drop: opens a folder as the home, and answers a file with an `importFile` event. */
  openPath: z.strictObject({ path }),
  saveText: z.strictObject({ fileName, text: z.string() }),
  reveal: z.strictObject({ path }),
  openLink: z.strictObject({
    url: z.url({ protocol: /^(https?|mailto)$/, error: "must be an http(s) or mailto link" }).max(32_768),
  }),
  /** Makes native menus, dialogs and scroll bars match the page. */
  setTheme: z.strictObject({ theme: z.enum(["system", "light", "dark"]) }),
};

/** `null` means that the user cancelled a dialog. */
export interface DesktopResults {
  state: DesktopSnapshot;
  recentHomes: RecentHome[];
  openHome: DesktopSnapshot | null;
  openOwnHome: DesktopSnapshot;
  openSample: DesktopSnapshot;
  connect: DesktopSnapshot;
  pickTranscript: { path: string } | null;
  openPath: undefined;
  saveText: { path: string } | null;
  reveal: undefined;
  openLink: undefined;
  setTheme: undefined;
}

export type DesktopMethod = keyof typeof desktopParams;
export type DesktopParams<M extends DesktopMethod> = z.infer<(typeof desktopParams)[M]>;

/** Menu items that the page carries out. The page handles their keys itself, so that they work in a browser too. */
export const menuShortcuts = {
  newSession: "CmdOrCtrl+N",
  importTranscript: "CmdOrCtrl+I",
  exportSession: "CmdOrCtrl+E",
  connectRemote: undefined,
  settings: "CmdOrCtrl+,",
  search: "CmdOrCtrl+K",
  find: "CmdOrCtrl+F",
  compact: "CmdOrCtrl+Shift+C",
  undoCompaction: undefined,
  togglePin: "CmdOrCtrl+Shift+P",
  toggleArchive: "CmdOrCtrl+Shift+A",
  rename: "F2",
  revealSession: undefined,
  toggleSidebar: "CmdOrCtrl+B",
  toggleInspector: "CmdOrCtrl+J",
  storage: undefined,
  shortcuts: "CmdOrCtrl+/",
} as const;
export type MenuCommand = keyof typeof menuShortcuts;

export type DesktopEvent =
  | { type: "state"; state: DesktopSnapshot }
  | { type: "menu"; command: MenuCommand }
  /** A file was dropped, or named on the command line. A home is open by the time this arrives. */
  | { type: "importFile"; path: string }
  /** The user clicked a notification about this session. */
  | { type: "showSession"; key: string };

export interface DesktopClient {
  platform: "mac" | "windows" | "linux";
  /** Rejects with a `GatewayError`. */
  call<M extends DesktopMethod>(method: M, params: DesktopParams<M>): Promise<DesktopResults[M]>;
  /** Events raised before the first listener arrives are kept for it. */
  subscribe(listener: (event: DesktopEvent) => void): () => void;
  /** The path of a dropped file or folder; empty if it is not on disk. */
  pathOf(file: File): string;
}
