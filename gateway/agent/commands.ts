import type { SlashCommand } from "../contract/chat.ts";
import { GatewayError } from "../contract/errors.ts";
import { splitRef } from "../models/endpoint.ts";
import { requireOpen } from "../sessions/writer.ts";
import type { SessionRow } from "../store/row.ts";
import { formatNumber } from "../units.ts";
import { type Conversation, converse } from "./converse.ts";
import type { Work } from "./queue.ts";
import { describeContext, describeStatus } from "./reports.ts";
import { mayDeliver, ownPolicyOf } from "./send-policy.ts";
import { chosenModel } from "./standing.ts";
import { THINKING_LEVELS } from "./toggles.ts";
import type { AgentParts } from "./turn.ts";

/** A command either answers at once, even while a turn runs, or waits its turn like a message. */
export type Command = SlashCommand &
  (
    | { answer(parts: AgentParts, key: string, argument: string, message: Conversation): Promise<string> }
    | { queue(parts: AgentParts, key: string, argument: string, message: Conversation): Work }
  );

const SEND_POLICIES = new Map([
  ["on", "allow"],
  ["off", "deny"],
  ["inherit", undefined],
]);

async function setOnRow({ core }: AgentParts, key: string, fields: Partial<SessionRow>): Promise<void> {
  const session = await core.sessions.find(key);
  if (session) requireOpen(session);
  await (session ? core.writer.update(key, () => fields) : core.writer.create(key, {}, fields));
}

function toggle(name: string, field: string, choices: string[], usual: string, description: string): Command {
  return {
    name,
    description,
    argument: "level",
    choices,
    async answer(parts, key, argument) {
      const value = argument.toLowerCase();
      if (!value)
        return `${name} is ${(await parts.core.sessions.find(key))?.row[field] ?? usual}. Choices: ${choices.join(", ")}.`;
      if (!choices.includes(value)) throw new GatewayError("invalid", `${name} takes one of: ${choices.join(", ")}.`);
      await setOnRow(parts, key, { [field]: value });
      return `${name} is now ${value}.`;
    },
  };
}

function reset(reason: "new" | "reset", description: string): Command {
  return {
    name: `/${reason}`,
    description,
    argument: "first message",
    queue(parts, key, text, message) {
      // A summary of the conversation that is being left is no longer wanted.
      parts.compaction.cancel(key);
      return async (slot) => {
        await parts.lifecycle.resetInLane(key, reason);
        if (text || message.images?.length) return converse(parts, { ...message, text })(slot);
        return {
          status: "command",
          reply: "Started a new conversation. The earlier one stays on this session's timeline.",
        };
      };
    },
  };
}

async function chooseModel(parts: AgentParts, key: string, ref: string): Promise<string> {
  const { core } = parts;
  if (ref.toLowerCase() === "default") {
    await setOnRow(parts, key, {
      providerOverride: undefined,
      modelOverride: undefined,
      modelOverrideSource: undefined,
    });
  } else if (ref) {
    const { provider, id } = splitRef(ref);
    if (/\s/.test(ref) || !(await core.models.describe(ref))) {
      throw new GatewayError(
        "invalid",
        `The model "${ref}" is not known. Name it as provider/id, with a provider from Settings.`,
      );
    }
    await setOnRow(parts, key, { providerOverride: provider, modelOverride: id, modelOverrideSource: "user" });
  }
  const chosen = chosenModel(core, key, await core.sessions.find(key));
  const unlisted =
    chosen && (await core.models.describe(chosen))?.windowSource === "assumed" ? " Its window is not known yet." : "";
  return chosen
    ? `This session uses ${chosen}.${unlisted}`
    : "No model is chosen. Type /model provider/id, or pick one in Settings.";
}

async function chooseSendPolicy(
  parts: AgentParts,
  key: string,
  argument: string,
  { origin }: Conversation,
): Promise<string> {
  // Anyone may be writing in a channel, and the policy is there to hold against them.
  if (origin) throw new GatewayError("invalid", "/send works only in Tidemark's window, or with `tidemark send KEY`.");
  const choice = argument.toLowerCase();
  if (SEND_POLICIES.has(choice)) await setOnRow(parts, key, { sendPolicy: SEND_POLICIES.get(choice) });
  else if (choice) throw new GatewayError("invalid", `/send takes one of: ${[...SEND_POLICIES.keys()].join(", ")}.`);
  const row = (await parts.core.sessions.find(key))?.row ?? {};
  const delivered = mayDeliver(parts.core.config.get(), key, row) ? "delivered" : "not delivered";
  return `Replies are ${delivered}, by ${ownPolicyOf(row) ? "this session's own policy" : "the settings"}.`;
}

function compactNow({ compaction }: AgentParts, key: string, argument: string): Work {
  const focus = argument.replace(/^--no-model\b\s*/, "");
  return async ({ live, signal }) => {
    live.update({ phase: "Compacting" });
    const request = {
      key,
      trigger: "manual" as const,
      signal,
      focus: focus || undefined,
      useModel: focus === argument,
    };
    const { tokensBefore, tokensAfter, model } = await compaction.compactInLane(request).catch((error) => {
      if (!(error instanceof GatewayError && error.details.offerDigest)) throw error;
      throw new GatewayError(
        error.code,
        `${error.message}\nFor a digest made without a model, use /compact --no-model.`,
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
  {
    name: "/model",
    description: 'Show or choose this session\'s model; "default" goes back',
    argument: "provider/id",
    answer: chooseModel,
  },
  toggle("/think", "thinkingLevel", THINKING_LEVELS, "off", "Set how hard the model thinks"),
  toggle("/verbose", "verboseLevel", ["on", "off"], "off", "Announce tool calls and compactions"),
  toggle("/reasoning", "reasoningLevel", ["on", "off"], "on", "Show thinking as it streams"),
  {
    name: "/send",
    description: 'Deliver or withhold replies; "inherit" follows the settings',
    argument: "policy",
    choices: [...SEND_POLICIES.keys()],
    answer: chooseSendPolicy,
  },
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

/** Any other text that starts with a slash, such as a path, is an ordinary message. */
export function parseCommand(text: string): { command: Command; argument: string } | undefined {
  const [whole = "", name = ""] = /^\s*(\/[a-z]+)(?::|\s|$)/i.exec(text) ?? [];
  const command = COMMANDS.find((candidate) => candidate.name === name.toLowerCase());
  return command && { command, argument: text.slice(whole.length).trim() };
}
