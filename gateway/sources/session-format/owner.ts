/** What tells the owner from a bystander where a message does not. Ids are as the config lists them. */
export interface Audience {
  /** Whether several people write in this session. */
  isGroup?: boolean;
  /** The senders whom the config names as owners. Anyone else is then known not to be one. */
  ownerIds?: readonly string[];
  /** Where it names none: each channel's only allowed sender. */
  soleIds?: readonly string[];
}

export interface Sender {
  id?: string;
  channel?: string;
  inGroup?: boolean;
}

export const ANYONE = "*";
/** Prefixes that say what kind of id follows, where any other names a channel. */
const ID_KINDS = /^(?:user|pk|tg):/;

/** In a group, only someone whom the config vouches for. In a direct chat, anyone whom it does not rule out. */
export function isOwner(sender: Sender, audience: Audience): boolean {
  if (isVouchedFor(sender, audience)) return true;
  const { ownerIds = [] } = audience;
  const isRuledOut = sender.id !== undefined && ownerIds.length > 0 && !ownerIds.includes(ANYONE);
  return !sender.inGroup && !isRuledOut;
}

export function isVouchedFor(sender: Sender, { ownerIds = [], soleIds = [] }: Audience): boolean {
  return isListed(sender, ownerIds) || isListed(sender, soleIds);
}

/** "123" and "user:123" are the sender 123 on any channel, and "telegram:123" only on that one. */
export function isListed({ id, channel }: Sender, list: readonly string[]): boolean {
  if (id === undefined) return false;
  return list.some((entry) => {
    const listedOn = /^([a-z-]+):/.exec(entry.replace(ID_KINDS, ""))?.[1];
    return bareId(entry) === bareId(id) && (!listedOn || !channel || listedOn === channel.trim().toLowerCase());
  });
}

/** WhatsApp spells a number in two ways. */
function bareId(id: string): string {
  return id
    .trim()
    .toLowerCase()
    .replace(/^(?:[a-z-]+:)*\+?|@s\.whatsapp\.net$/g, "");
}
