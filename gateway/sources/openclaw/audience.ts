import type { HomeConfig } from "../../config/config.ts";
import { merge, type RawConfig } from "../../config/config-file.ts";
import { parseKey } from "../../sessions/keys.ts";
import type { Session } from "../../sessions/sources.ts";
import { asArray, asRecord, asString, textIn } from "../../shared/json.ts";
import { ANYONE, type Audience, isListed, isVouchedFor, type Sender } from "../session-format/owner.ts";

/** Who writes in a session, and whom the config names as its owner. */
export function findAudience({ key, row, agent }: Session, config: HomeConfig): Audience {
  if (!agent.capabilities.ofHome) return {};
  const {
    chatType = row.chatType,
    channel = asString(row.channel ?? row.lastChannel ?? asRecord(row.origin).provider),
  } = parseKey(key);
  const isGroup = chatType === "group" || chatType === "channel" || chatType === "room";
  return { isGroup, ...findOwners(config, channel) };
}

export function findOwners(config: HomeConfig, channel: string | undefined): Audience {
  const { commands, channels } = readSenderSettings(config);
  const ownerIds = idsIn(commands.ownerAllowFrom);
  if (ownerIds.length > 0) return { ownerIds };
  // With no owner named, the one person whom a channel lets in is the owner. Of several, none is known to be.
  const lists = Object.entries(channels).filter(([name]) => channel === undefined || name === channel);
  const soleIds = lists.flatMap(([name, settings]) => {
    const ids = idsIn(asRecord(settings).allowFrom);
    return ids.length === 1 && ids[0] !== ANYONE ? `${name}:${ids[0]}` : [];
  });
  return { soleIds };
}

/**
 * As in OpenClaw, the first of these lists that is set decides, and with none anyone may. A channel's own lists count
 * only in a group, since pairing lets further people into direct chats.
 */
export function mayRunCommands(config: HomeConfig, sender: Sender): boolean {
  const { channel = "", inGroup } = sender;
  if (isVouchedFor(sender, findOwners(config, channel))) return true;
  const { commands, channels } = readSenderSettings(config);
  const [byChannel, { groupAllowFrom, allowFrom }] = [asRecord(commands.allowFrom), asRecord(channels[channel])];
  const lists = [
    byChannel[channel],
    byChannel[ANYONE],
    commands.ownerAllowFrom,
    ...(inGroup ? [groupAllowFrom, allowFrom] : []),
  ];
  const allowed = lists.map(idsIn).find(({ length }) => length > 0);
  return !allowed || allowed.includes(ANYONE) || isListed(sender, allowed);
}

/** A config that cannot be read names no one. */
function readSenderSettings(config: HomeConfig): { commands: RawConfig; channels: RawConfig } {
  const { base = {}, overlay = {} } = config.problem("commands") ? {} : config.layers();
  const read = (key: string): RawConfig => merge(asRecord(base[key]), asRecord(overlay[key]));
  return { commands: read("commands"), channels: read("channels") };
}

function idsIn(list: unknown): string[] {
  return asArray(list).flatMap((id) => textIn(id).trim().toLowerCase() || []);
}
