import type { Config } from "../../config/schema.ts";
import { parseKey } from "../../sessions/keys.ts";
import { textIn } from "../../shared/json.ts";
import type { SessionRow } from "../store/row.ts";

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
