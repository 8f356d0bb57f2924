import { randomUUID } from "node:crypto";
import { type Command, Option } from "commander";
import type { MessageOrigin, Notice } from "../../contract/chat.ts";
import { MAX_MESSAGE_CHARS } from "../../contract/constants.ts";
import { fromWireError, GatewayError } from "../../contract/errors.ts";
import type { GatewayEvent } from "../../contract/gateway.ts";
import { examples } from "../arguments.ts";
import { type Invocation, withGateway } from "../kit.ts";
import { print, printJson, warn, write } from "../output.ts";
import { onInterrupt } from "../terminal.ts";

type SendOptions = Partial<MessageOrigin> & { agent?: string; sessionId?: string };

interface Outgoing {
  key?: string;
  origin?: MessageOrigin;
  sessionId?: string;
  text: string;
}

export function addSendCommands(program: Command): void {
  program
    .command("send")
    .description("run one turn or slash command, and stream the reply")
    .argument("[key]", "the session; leave it out to route by origin")
    .argument("[text]", 'the message, or "-" to read it from standard input')
    .option("--channel <name>", "where the message came from; with the flags below, this chooses the session")
    .option("--account <id>", "the channel account that received it")
    .option("--peer <id>", "the sender's id")
    .option("--sender <name>", "the sender's name")
    .option("--group <id>", "the group, channel or room")
    .addOption(new Option("--group-kind <kind>", "what --group names").choices(["group", "channel", "room"]))
    .option("--thread <id>", "the thread or topic")
    .option("--agent <id>", "the agent that a routed message is for")
    .option("--session-id <id>", "stay in this session although a reset is due")
    .addHelpText(
      "after",
      examples(
        'tidemark send main "Plan a weekend in Lisbon"',
        "tidemark send main /status",
        'tidemark send --channel telegram --group 42 --sender Ana "Hello"',
      ),
    )
    .action(async (first: string | undefined, second: string | undefined, options: SendOptions, command: Command) => {
      const message = readMessage(first, second, options);
      await withGateway(command, { create: true, modernNode: true }, (invocation) => send(invocation, message));
    });
}

function readMessage(first: string | undefined, second: string | undefined, options: SendOptions): Outgoing {
  const { agent, sessionId, channel, account, peer, sender, group, groupKind, thread } = options;
  const details = { agentId: agent, account, peer, sender, group, groupKind, thread };
  if (!channel && Object.values(details).some(Boolean)) throw new GatewayError("invalid", "An origin needs --channel.");
  const [key, text] = channel && second === undefined ? [undefined, first] : [first, second];
  if (text === undefined)
    throw new GatewayError("invalid", 'Give a session and a message, as in: tidemark send main "Hello"');
  return { key, text, sessionId, origin: channel ? { channel, ...details } : undefined };
}

/** Stops once there is too much, which the gateway then refuses. */
async function readInput(): Promise<string> {
  let text = "";
  for await (const piece of process.stdin.setEncoding("utf8")) {
    text += piece;
    if (text.length > MAX_MESSAGE_CHARS) break;
  }
  return text;
}

async function send({ gateway, json, share }: Invocation, message: Outgoing): Promise<void> {
  await share();
  const text = message.text === "-" ? await readInput() : message.text;
  const turnId = randomUUID();
  const told = new Set<string>();
  let key = message.key;
  let stopWanted = false;
  let streamed = false;
  let lineIsOpen = false;

  function endLine(): void {
    if (lineIsOpen) print();
    lineIsOpen = false;
  }
  function tell(notices: Notice[]): void {
    for (const { level, text } of notices) {
      if (!told.has(text)) warn(level === "warning" ? `Warning: ${text}` : text);
      told.add(text);
    }
  }
  /** A routed message's key is known only once it is queued, so a stop may have to wait for that. */
  function stopIfWanted(): void {
    if (!stopWanted || !key) return;
    stopWanted = false;
    // If stopping fails, the turn reports why.
    gateway.call("chat.stop", { key, turnId }).catch(() => undefined);
  }
  function follow(event: GatewayEvent): void {
    if (event.type === "chat.delta" && event.turnId === turnId && event.part === "text" && !json) {
      write(event.delta);
      streamed = lineIsOpen = true;
    }
    if (event.type !== "chat.state") return;
    const { running, queued } = event.state;
    if ([running, ...queued].some((turn) => turn?.turnId === turnId)) key = event.key;
    stopIfWanted();
    if (running?.turnId !== turnId) return;
    if (!running.text) endLine();
    tell(running.notices);
    if (running.retry) tell([{ level: "warning", text: `${running.retry.reason} Trying again.` }]);
  }

  const unsubscribe = gateway.subscribe(follow);
  const stopListening = onInterrupt(() => {
    stopWanted = true;
    stopIfWanted();
  });
  try {
    const { outcome } = await gateway.call("chat.send", { ...message, text, turnId, wait: true });
    if (!outcome) return;
    endLine();
    tell(outcome.notices);
    if (outcome.error) throw fromWireError(outcome.error);
    if (outcome.status === "stopped") throw new GatewayError("cancelled", "Stopped.");
    if (json) printJson({ key: outcome.key, status: outcome.status, reply: outcome.reply });
    else if (!streamed && outcome.reply) print(outcome.reply);
  } finally {
    endLine();
    unsubscribe();
    stopListening();
  }
}
