import type { ThinkingLevel } from "../../models/types.ts";
import { textIn } from "../../shared/json.ts";
import type { SessionRow } from "../store/row.ts";

export const THINKING_LEVELS: ThinkingLevel[] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

const settingOf = (value: unknown): string => textIn(value).toLowerCase();

export function thinkingLevelOf({ thinkingLevel }: Partial<SessionRow>): ThinkingLevel {
  // OpenClaw's "adaptive" leaves the amount to the model.
  const level = settingOf(thinkingLevel).replace("adaptive", "medium");
  return THINKING_LEVELS.find((known) => known === level) ?? "off";
}

export const isVerbose = (row: SessionRow): boolean => ["on", "full"].includes(settingOf(row.verboseLevel));

export const showsThinking = (row: SessionRow): boolean => settingOf(row.reasoningLevel) !== "off";
