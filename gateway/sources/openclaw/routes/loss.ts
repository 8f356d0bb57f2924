import { describeCompaction, findDropped } from "../../../compaction/history/losses.ts";
import { findCompaction } from "../../../compaction/history/origin.ts";
import { fromWireError, GatewayError } from "../../../contract/errors.ts";
import type { Handlers } from "../../../contract/gateway.ts";
import type { Core } from "../../../core.ts";
import { findPresent } from "../../../ledger/reminders.ts";
import { renderReminder } from "../../../ledger/render.ts";
import type { RuleService } from "../../../rules/service.ts";
import { rebuildContext } from "../../../views/context/rebuild.ts";
import { NO_SUMMARY } from "../remote/history.ts";

/** Ends the message that sends dropped rules back, so that it draws no reply. */
const SILENCE = "\nAnswer this message with only NO_REPLY.";

/** The loss report of a compaction of OpenClaw's, and sending its rules back. */
export function lossRoutes(
  core: Pick<Core, "sessions">,
  ruleService: RuleService,
  send: Handlers["chat.send"],
): Pick<Handlers, "compaction.detail" | "compaction.keep"> {
  const { sessions } = core;
  return {
    async "compaction.detail"(params) {
      const { session, transcript } = await sessions.open(params);
      if (session.agent.storage === "remote" && (await transcript.entry(params.entryId)).summary === undefined) {
        throw new GatewayError("not-found", NO_SUMMARY);
      }
      return describeCompaction(sessions, ruleService, await findCompaction(sessions, params, params.entryId));
    },

    /** A remote gateway's model sees only what is sent to it as a message, so this costs one turn. */
    async "compaction.keep"(params) {
      const { chosen, revisions } = await findDropped(sessions, ruleService, params);
      // An old request would be carried out again.
      if (chosen.some(({ kind }) => kind !== "rule")) throw new GatewayError("invalid", "Only rules can be sent back.");
      const { messages } = await rebuildContext((await sessions.open({ key: params.key })).transcript);
      const present = findPresent(chosen, messages);
      const missing = chosen.filter((rule) => !present.has(rule));
      if (missing.length === 0) return;
      const text = renderReminder([...missing, ...revisions]) + SILENCE;
      const { outcome } = await send({ key: params.key, text, images: [], wait: true });
      if (outcome?.error) throw fromWireError(outcome.error);
    },
  };
}
