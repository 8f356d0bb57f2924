import { GatewayError } from "../../../contract/errors.ts";
import { splitRef } from "../../../models/endpoint.ts";
import type { SessionRow } from "../../store/row.ts";
import { requireOpen } from "../../store/writer.ts";
import { describeKey, findChosenModel, mayDeliver, ownPolicyOf, THINKING_LEVELS } from "../session-settings.ts";
import type { TurnInput } from "../turn/run.ts";
import type { AgentParts } from "../turn/turn.ts";
import type { Command } from "./commands.ts";

const HOW_TO_STORE = "Store a second key for a provider in Settings, or with `tidemark keys set PROVIDER:NAME`.";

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

/** Anyone may be writing in a channel. */
function requireOperator(name: string, { origin }: TurnInput): void {
  if (origin)
    throw new GatewayError("invalid", `${name} works only in Tidemark's window, or with \`tidemark send KEY\`.`);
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
  const chosen = findChosenModel(core, key, await core.sessions.find(key));
  const unlisted =
    chosen && (await core.models.describe(chosen))?.windowSource === "assumed" ? " Its window is not known yet." : "";
  return chosen
    ? `This session uses ${chosen}.${unlisted}`
    : "No model is chosen. Type /model provider/id, or pick one in Settings.";
}

async function chooseSendPolicy(parts: AgentParts, key: string, argument: string, message: TurnInput): Promise<string> {
  requireOperator("/send", message);
  const choice = argument.toLowerCase();
  if (SEND_POLICIES.has(choice)) await setOnRow(parts, key, { sendPolicy: SEND_POLICIES.get(choice) });
  else if (choice) throw new GatewayError("invalid", `/send takes one of: ${[...SEND_POLICIES.keys()].join(", ")}.`);
  const row = (await parts.core.sessions.find(key))?.row ?? {};
  const delivered = mayDeliver(parts.core.config.get(), key, row) ? "delivered" : "not delivered";
  return `Replies are ${delivered}, by ${ownPolicyOf(row) ? "this session's own policy" : "the settings"}.`;
}

async function chooseKey(parts: AgentParts, key: string, argument: string, message: TurnInput): Promise<string> {
  requireOperator("/auth", message);
  const { sessions, models } = parts.core;
  const name = argument.toLowerCase();
  const named = models.storedKeys().filter((stored) => stored.includes(":"));
  const choices = named.length > 0 ? `Choices: ${[...named, "default"].join(", ")}.` : HOW_TO_STORE;
  if (name === "default") {
    await setOnRow(parts, key, { authProfileOverride: undefined, authProfileOverrideSource: undefined });
  } else if (named.includes(name)) {
    await setOnRow(parts, key, { authProfileOverride: name, authProfileOverrideSource: "user" });
  } else if (name) {
    // The argument is not repeated, as it may be the key itself.
    throw new GatewayError("invalid", `/auth takes the name of a stored key. ${choices}`);
  }
  const using = describeKey(models, (await sessions.find(key))?.row) ?? "each provider's usual one";
  return name ? `Key: ${using}.` : `Key: ${using}. ${choices}`;
}

/** The commands that change one session's row. */
export const SETTING_COMMANDS: readonly Command[] = [
  {
    name: "/model",
    description: 'Show or choose this session\'s model; "default" goes back',
    argument: "provider/id",
    answer: chooseModel,
  },
  {
    name: "/auth",
    description: 'Show or choose this session\'s key; "default" goes back',
    argument: "provider:name",
    answer: chooseKey,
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
];

/** OpenClaw's command. It is not offered, but left to the model it would draw a reply that claims to have obeyed. */
export const ELEVATED: Command = {
  name: "/elevated",
  description: "",
  argument: "level",
  answer: async () =>
    "Tidemark's agent has no shell, so there is nothing to elevate. A level that OpenClaw set stays as it is, for OpenClaw.",
};
