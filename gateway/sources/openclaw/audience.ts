import type { HomeConfig } from "../../config/config.ts";
import { parseKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import { asArray, asRecord, asString, textIn } from "../../shared/json.ts";
import type { Audience } from "../session-format/speech.ts";

/** Who writes in a session, and whom OpenClaw's config names as its owner. */
export function findAudience({ key, row, agent }: Session, config: HomeConfig): Audience {
  if (!agent.capabilities.ofHome) return {};
  const {
    chatType = row.chatType,
    channel = asString(row.channel ?? row.lastChannel ?? asRecord(row.origin).provider),
  } = parseKey(key);
  const isGroup = chatType === "group" || chatType === "channel" || chatType === "room";
  // A config that cannot be read names no one.
  const { commands, channels } = config.problem("commands") ? {} : config.layers().base;
  const named = idsIn(asRecord(commands).ownerAllowFrom);
  // With no owner named, the one person whom a channel lets in is the owner. Of several, none is known to be.
  const lists = Object.entries(asRecord(channels)).filter(([name]) => channel === undefined || name === channel);
  const sole = lists.flatMap(([, settings]) => {
    const { allowFrom } = asRecord(settings);
    return asArray(allowFrom).length === 1 ? idsIn(allowFrom) : [];
  });
  return { isGroup, ownerIds: named.length > 0 ? named : sole };
}

/** "telegram:123" and "user:123" are the sender 123. */
function idsIn(list: unknown): string[] {
  const ids = asArray(list).map((id) =>
    textIn(id)
      .trim()
      .toLowerCase()
      .replace(/^(?:[a-z-]+:)+/, ""),
  );
  return ids.filter((id) => id !== "" && id !== "*");
}
