import { renderItem } from "../../compaction/ledger/text.ts";
import { factsToKeep } from "../../compaction/past-loss.ts";
import { restoringText } from "../../compaction/pins.ts";
import { fromWireError, GatewayError } from "../../contract/errors.ts";
import type { Handlers } from "../../contract/gateway.ts";
import { proseOf } from "../../conversation/message.ts";
import type { Core } from "../../core.ts";
import { NO_SUMMARY } from "../remote/history.ts";

/** Ends the message that sends dropped facts back, so that it draws no reply. */
const SILENCE = "\nAnswer this message with only NO_REPLY.";

/** The loss report of a compaction of OpenClaw's, and sending its items back. */
export function lossRoutes(
  core: Core,
  own: Handlers,
  send: Handlers["chat.send"],
): Pick<Handlers, "compaction.detail" | "compaction.keep"> {
  const { sessions, meter } = core;

  /** The reminders that are in the context now. */
  async function remindersIn(key: string): Promise<string> {
    const { messages } = await meter.measure(sessions.transcriptOf(await sessions.get(key)));
    const said = messages.flatMap((message) => (message.role === "user" ? proseOf(message) : []));
    return said.filter((text) => text.includes(restoringText([]))).join("\n");
  }

  return {
    async "compaction.detail"(params) {
      const { session, transcript } = await sessions.open(params);
      if (session.agent.storage === "remote" && (await transcript.entry(params.entryId)).summary === undefined) {
        throw new GatewayError("not-found", NO_SUMMARY);
      }
      const [found, reminders] = await Promise.all([own["compaction.detail"](params), remindersIn(params.key)]);
      const factIds = found.loss.items.map(({ id }) => id);
      const lost = reminders && factIds.length > 0 ? await factsToKeep(core, { ...params, factIds }) : [];
      const sent = new Set(lost.flatMap((fact) => (reminders.includes(renderItem(fact)) ? fact.id : [])));
      const items = found.loss.items.map((item) => (sent.has(item.id) ? { ...item, kept: true } : item));
      return { ...found, loss: { ...found.loss, items } };
    },

    /** OpenClaw's model sees only what is sent to it as a message, so this costs one turn. */
    async "compaction.keep"(params) {
      const text = restoringText(await factsToKeep(core, params)) + SILENCE;
      const { outcome } = await send({ key: params.key, text, images: [], wait: true });
      if (outcome?.error) throw fromWireError(outcome.error);
    },
  };
}
