import { create } from "zustand";
import { showScreen } from "../state/view.ts";

export const SECTIONS = ["Models", "Compaction", "Sessions", "Agents", "Protection", "Appearance"] as const;
export type Section = (typeof SECTIONS)[number];

export const useSection = create<Section>(() => "Models");

export function showSettings(section: Section): void {
  useSection.setState(section, true);
  showScreen("settings");
}
