import { create } from "zustand";
import { showScreen } from "../state/view.ts";

export const SECTIONS = ["Models", "Compaction", "Sessions", "Agents", "Protection", "Appearance"] as const;
export type SettingsSection = (typeof SECTIONS)[number];

export const useSection = create<SettingsSection>(() => "Models");

export function showSettings(section: SettingsSection): void {
  useSection.setState(section, true);
  showScreen("settings");
}
