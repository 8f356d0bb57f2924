import type { Config } from "../../config/schema.ts";
import type { Core } from "../../core.ts";
import type { Models, ThinkingLevel } from "../../models/types.ts";
import { parseKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import { asString, textIn } from "../../shared/json.ts";
import type { SessionRow } from "../store/row.ts";

export const THINKING_LEVELS: ThinkingLevel[] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

const readSetting = (value: unknown): string => textIn(value).toLowerCase();

export function thinkingLevelOf({ thinkingLevel }: Partial<SessionRow>): ThinkingLevel {
  // OpenClaw's "adaptive" leaves the amount to the model.
  const level = readSetting(thinkingLevel).replace("adaptive", "medium");
  return THINKING_LEVELS.find((known) => known === level) ?? "off";
}

export const isVerbose = (row: SessionRow): boolean => ["on", "full"].includes(readSetting(row.verboseLevel));

export const showsThinking = (row: SessionRow): boolean => readSetting(row.reasoningLevel) !== "off";

export function findChosenModel(
  { models, sessions }: Pick<Core, "models" | "sessions">,
  key: string,
  session: Session | undefined,
): string | null {
  return models.chainFor(parseKey(key).agentId ?? sessions.defaultAgentId(), session?.row)[0] ?? null;
}

/** The session's own key, if it has one. */
export function describeKey(models: Models, row: Partial<SessionRow> = {}): string | undefined {
  const name = asString(row.authProfileOverride)?.toLowerCase();
  if (!name) return undefined;
  return models.storedKeys().includes(name)
    ? `${name}, for ${name.split(":")[0]}'s models`
    : `${name} is not stored, so the provider's usual one is used`;
}

export function ownPolicyOf({ sendPolicy }: Partial<SessionRow>): "allow" | "deny" | undefined {
  const own = textIn(sendPolicy).toLowerCase();
  return own === "allow" || own === "deny" ? own : undefined;
}

/** Whether replies may be delivered: the session's own policy, else any rule that denies, else one that allows, else the default. */
export function mayDeliver({ session }: Config, key: string, row: Partial<SessionRow>): boolean {
  const own = ownPolicyOf(row);
  if (own) return own === "allow";

  const rawKey = key.toLowerCase();
  const { rest: shortKey, channel: keyChannel, chatType: keyType } = parseKey(rawKey);
  const channel = textIn(row.channel ?? row.provider ?? keyChannel).toLowerCase();
  const typeOf = (name: string): string =>
    name
      .toLowerCase()
      .replace(/^dm$/, "direct")
      .replace(/^room$/, "channel");
  const chatType = typeOf(textIn(row.chatType ?? keyType ?? "direct"));
  const actions = session.sendPolicy.rules
    .filter(({ match }) => !match.channel || match.channel.toLowerCase() === channel)
    .filter(({ match }) => !match.chatType || typeOf(match.chatType) === chatType)
    .filter(({ match }) => rawKey.startsWith(match.rawKeyPrefix?.toLowerCase() ?? ""))
    .filter(({ match }) => [shortKey, rawKey].some((name) => name.startsWith(match.keyPrefix?.toLowerCase() ?? "")))
    .map(({ action }) => action);
  return actions.length > 0 ? !actions.includes("deny") : session.sendPolicy.default === "allow";
}
