import { type BoundSetting, type SettingChange, useSetting, useSettings } from "./use-setting.ts";

const MODEL = "agents.defaults.model";

interface AgentModel {
  primary: BoundSetting;
  fallbacks: BoundSetting;
  /** The changes that take a provider's models out of both. */
  withoutProvider(id: string): SettingChange[];
}

/** Config gives the model as a name alone, or as an object with fallbacks. Saving fallbacks must keep the name. */
export function useAgentModel(): AgentModel {
  const settings = useSettings();
  const alone = settings?.values[MODEL];
  const primaryPath = alone === undefined ? `${MODEL}.primary` : MODEL;
  const primary = useSetting(primaryPath);
  const keepName: SettingChange[] = alone === undefined ? [] : [[`${MODEL}.primary`, alone]];
  const fallbacks = useSetting(`${MODEL}.fallbacks`, (value) => [...keepName, [`${MODEL}.fallbacks`, value]]);

  function withoutProvider(id: string): SettingChange[] {
    const isIts = (ref: unknown): boolean => String(ref).toLowerCase().startsWith(`${id}/`);
    const refs = (fallbacks.value as string[] | undefined) ?? [];
    const changes: SettingChange[] = [];
    if (isIts(primary.value)) changes.push([primaryPath, primary.origin === "openclaw.json" ? "" : null]);
    if (refs.some(isIts)) changes.push([`${MODEL}.fallbacks`, refs.filter((ref) => !isIts(ref))]);
    return changes;
  }
  return { primary, fallbacks, withoutProvider };
}
