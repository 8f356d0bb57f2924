import { type BoundSetting, type SettingChange, useSetting, useSettings } from "./use-setting.ts";

const MODEL = "agents.defaults.model";

/** Config gives the model as a name alone, or as an object with fallbacks. Saving fallbacks must keep the name. */
export function useAgentModel(): { primary: BoundSetting; fallbacks: BoundSetting } {
  const settings = useSettings();
  const alone = settings?.values[MODEL];
  const primary = useSetting(alone === undefined ? `${MODEL}.primary` : MODEL);
  const keepName: SettingChange[] = alone === undefined ? [] : [[`${MODEL}.primary`, alone]];
  const fallbacks = useSetting(`${MODEL}.fallbacks`, (value) => [...keepName, [`${MODEL}.fallbacks`, value]]);
  return { primary, fallbacks };
}
