import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { SessionGroup } from "../../gateway/contract/sessions.ts";

export type Theme = "system" | "light" | "dark";

export interface Preferences {
  theme: Theme;
  sidebarWidth: number;
  inspectorWidth: number;
  sidebarOpen: boolean;
  inspectorOpen: boolean;
  openGroups: Record<SessionGroup, boolean>;
  /** The sidebar has said which other programs it found, and was told that this is understood. */
  programsIntroduced: boolean;
  /** The user has put off the offer to protect their agents. */
  protectionOffered: boolean;
  /** The session last shown, by home. */
  lastSessions: Record<string, string>;
}

export const DEFAULT_PREFERENCES: Preferences = {
  theme: "system",
  sidebarWidth: 272,
  inspectorWidth: 340,
  sidebarOpen: true,
  inspectorOpen: true,
  openGroups: { pinned: true, recent: true, automated: false, archived: false },
  programsIntroduced: false,
  protectionOffered: false,
  lastSessions: {},
};

/** What the window remembers between launches. */
export const usePreferences = create<Preferences>()(persist(() => DEFAULT_PREFERENCES, { name: "preferences" }));
