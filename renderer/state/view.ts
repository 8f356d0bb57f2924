import { create } from "zustand";
import { usePreferences } from "./preferences.ts";

export type Screen = "sessions" | "attention" | "usage" | "storage" | "automation" | "settings";

export const INSPECTOR_TABS = [
  { id: "context", title: "Context" },
  { id: "rules", title: "Rules" },
  { id: "tree", title: "Branches" },
  { id: "compactions", title: "Compactions" },
  { id: "entry", title: "Details" },
] as const;
export type InspectorTab = (typeof INSPECTOR_TABS)[number]["id"];

/** An open compaction preview. Its fields are absent until the plan has arrived. */
export interface Preview {
  /** Null: a hard checkpoint, which keeps nothing. */
  firstKeptEntryId?: string | null;
  tokensAfter?: number;
}

export interface SessionLocation {
  key: string;
  /** Absent: the session's current transcript. */
  transcriptId?: string;
  entryId?: string;
  /** Text to mark in the transcript. */
  highlight?: string;
}

export interface View extends Partial<SessionLocation> {
  screen: Screen;
  inspectorTab: InspectorTab;
  /** Each new object scrolls the transcript: to the entry, or without one to the end. */
  scrollRequest?: { entryId?: string };
  preview?: Preview;
}

const INITIAL_VIEW: View = { screen: "sessions", inspectorTab: "context" };

export const useView = create<View>(() => INITIAL_VIEW);

export function resetView(): void {
  useView.setState(INITIAL_VIEW, true);
}

/** Shows a session, at an entry or else at its end. */
export function openSession({ key, transcriptId, entryId, highlight }: SessionLocation): void {
  useView.setState((view) => ({
    screen: "sessions",
    key,
    transcriptId,
    entryId,
    highlight,
    scrollRequest: { entryId },
    preview: view.key === key && view.transcriptId === transcriptId ? view.preview : undefined,
  }));
}

export function closeSession(): void {
  useView.setState(({ screen, inspectorTab }) => ({ screen, inspectorTab }), true);
}

/** Selects an entry where it is, moving nothing. */
export function selectEntry(entryId: string | undefined): void {
  useView.setState({ entryId });
}

/** Selects an entry of the open transcript and scrolls to it; with none, returns to the end of the active branch. */
export function revealEntry(entryId: string | undefined): void {
  useView.setState({ entryId, scrollRequest: { entryId } });
}

export function setHighlight(highlight: string | undefined): void {
  useView.setState({ highlight });
}

export function showScreen(screen: Screen): void {
  useView.setState({ screen });
}

export function showInspectorTab(inspectorTab: InspectorTab): void {
  useView.setState({ screen: "sessions", inspectorTab, preview: undefined });
  usePreferences.setState({ inspectorOpen: true });
}

/** Opens or updates the compaction preview; `undefined` closes it. */
export function setPreview(preview: Preview | undefined): void {
  useView.setState({ preview });
}

/** Scrolls to an entry, or with none to the end, and leaves the selection as it is. */
export function scrollToEntry(entryId: string | undefined): void {
  useView.setState({ scrollRequest: { entryId } });
}
