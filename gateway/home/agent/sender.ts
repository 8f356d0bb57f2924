import type { HomeConfig } from "../../config/config.ts";
import { GatewayError } from "../../contract/errors.ts";
import { findOwners, mayRunCommands } from "../../sources/openclaw/audience.ts";
import { isOwner } from "../../sources/session-format/owner.ts";
import { type SpeechMark, senderOfMark } from "../../sources/session-format/speech.ts";
import type { TurnInput } from "./turn/run.ts";

type Sent = Pick<TurnInput, "source" | "origin">;

/** Who sent it is stored, and no verdict, so that naming an owner later also holds for what they have said. */
export function toSpeechMark({ source, origin }: Sent): SpeechMark {
  return {
    origin: source,
    sender: origin?.group ? (origin.sender ?? origin.peer) : undefined,
    senderId: origin?.peer,
    channel: origin?.channel.trim().toLowerCase(),
  };
}

export function isFromOwner(config: HomeConfig, message: Sent): boolean {
  const sender = senderOfMark(toSpeechMark(message));
  return isOwner(sender, findOwners(config, sender.channel));
}

export function requireAllowedSender(config: HomeConfig, command: string, message: Sent): void {
  const sender = senderOfMark(toSpeechMark(message));
  // A message that names no sender is its caller's own.
  if ((sender.id === undefined && !sender.inGroup) || mayRunCommands(config, sender)) return;
  throw new GatewayError("invalid", `Only the owner can use ${command}. Owners are listed in commands.ownerAllowFrom.`);
}
