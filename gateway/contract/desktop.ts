import type { z } from "zod";
import type { desktopParams, remoteAddress } from "./desktop-params.ts";

export type RemoteAddress = z.infer<typeof remoteAddress>;

export type DesktopState =
  | { status: "no-home" }
  | { status: "local"; home: string; isSample: boolean }
  | { status: "remote"; remote: RemoteAddress; connection: "connected" | "reconnecting" | "unauthorised" }
  | { status: "failed"; home: string; reason: string };

/** `generation` rises whenever another gateway takes over: whatever was read before is then stale. */
export type DesktopSnapshot = DesktopState & { generation: number };

/** `null` means that the user cancelled a dialog. */
export interface DesktopResults {
  state: DesktopSnapshot;
  /** Those that still exist, the last opened first. */
  recentHomes: string[];
  openHome: DesktopSnapshot | null;
  openOwnHome: DesktopSnapshot;
  openSample: DesktopSnapshot;
  leaveSample: DesktopSnapshot;
  connect: DesktopSnapshot;
  pickTranscript: { path: string } | null;
  openPath: undefined;
  startSave: { saveId: string; path: string } | null;
  writeSave: undefined;
  endSave: undefined;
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
  automation: undefined,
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
