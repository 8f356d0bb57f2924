import type { SlashCommand } from "../../contract/chat.ts";
import type { Conversation } from "./converse.ts";
import type { Work } from "./queue.ts";
import type { AgentParts } from "./turn.ts";

/** A command either answers at once, even while a turn runs, or waits its turn like a message. */
export type Command = SlashCommand &
  (
    | { answer(parts: AgentParts, key: string, argument: string, message: Conversation): Promise<string> }
    | { queue(parts: AgentParts, key: string, argument: string, message: Conversation): Work }
  );
