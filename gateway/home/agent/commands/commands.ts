import type { SlashCommand } from "../../../contract/chat.ts";
import { GatewayError } from "../../../contract/errors.ts";
import { formatNumber } from "../../../shared/format-number.ts";
import { findCommand } from "../../../shared/slash-commands.ts";
import type { Work } from "../queue/queue.ts";
import { isFromOwner } from "../sender.ts";
import { answerMessage, type TurnInput } from "../turn/run.ts";
import type { AgentParts } from "../turn/turn.ts";
import { describeContext, describeStatus } from "./reports.ts";
import { ELEVATED, SETTING_COMMANDS } from "./settings.ts";

/** A command either answers at once, even while a turn runs, or waits its turn like a message. */
export type Command = SlashCommand &
  (
    | { answer(parts: AgentParts, key: string, argument: string, message: TurnInput): Promise<string> }
    | { queue(parts: AgentParts, key: string, argument: string, message: TurnInput): Work }
  );

function reset(reason: "new" | "reset", description: string): Command {
  return {
    name: `/${reason}`,
    description,
    argument: "first message",
    queue(parts, key, text, message) {
      // A summary of the conversation that is being left is no longer wanted.
      parts.compaction.cancel(key);
      return async (slot) => {
        await parts.lifecycle.resetInQueue(key, reason, { keepsRules: !isFromOwner(parts.core.config, message) });
        if (text || message.images?.length) return answerMessage(parts, { ...message, text })(slot);
        return {
          status: "command",
          reply: "Started a new conversation. The earlier one stays on this session's timeline.",
        };
      };
    },
  };
}

function compactNow({ compaction }: AgentParts, key: string, argument: string): Work {
  const focus = argument.replace(/^--no-model\b\s*/, "");
  return async ({ live, signal }) => {
    live.update({ phase: "Compacting" });
    const request = {
      key,
      trigger: "manual" as const,
      focus: focus || undefined,
      useModel: focus === argument,
    };
    const { tokensBefore, tokensAfter, model } = await compaction.compactInQueue(request, signal).catch((error) => {
      if (!(error instanceof GatewayError && error.details.offerDigest)) throw error;
      throw new GatewayError(
        error.code,
        `${error.message}\nFor an offline summary, made without a model, use /compact --no-model.`,
        error.details,
      );
    });
    return {
      status: "command",
      reply: `🧹 Compacted ${formatNumber(tokensBefore)} → ~${formatNumber(tokensAfter)} tokens, ${model ? `with ${model}` : "without a model"}.`,
    };
  };
}

async function stop({ core, chats, compaction }: AgentParts, key: string): Promise<string> {
  const compacting = core.activities.list().some((activity) => activity.key === key && activity.kind === "compaction");
  // Behind a compaction started from the window, messages are only waiting, and go on.
  const stopped = (!compacting || chats.state(key).running !== null) && chats.stop(key);
  compaction.cancel(key);
  return stopped || compacting ? "Stopped." : "Nothing is running.";
}

export const COMMANDS: readonly Command[] = [
  { name: "/compact", description: "Summarise older messages now", argument: "focus", queue: compactNow },
  reset("new", "Start a new conversation here; the earlier one is kept"),
  reset("reset", "The same as /new"),
  {
    name: "/status",
    description: "Show the session, its model and its context use",
    answer: ({ core }, key) => describeStatus(core, key),
  },
  {
    name: "/context",
    description: "Show what fills the context",
    answer: ({ core }, key) => describeContext(core, key),
  },
  ...SETTING_COMMANDS,
  {
    name: "/stop",
    description: "Stop the running turn or compaction",
    answer: stop,
  },
  {
    name: "/help",
    description: "List the commands",
    answer: async () => COMMANDS.map(({ name, description }) => `${name}: ${description}`).join("\n"),
  },
];

export function parseCommand(text: string): { command: Command; argument: string } | undefined {
  return findCommand(text, [...COMMANDS, ELEVATED]);
}
