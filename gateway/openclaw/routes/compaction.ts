import { randomUUID } from "node:crypto";
import { renderItem } from "../../compaction/ledger/text.ts";
import { factsToKeep } from "../../compaction/past-loss.ts";
import { restoringText } from "../../compaction/pins.ts";
import type { CompactionResult, HistoryItem } from "../../contract/compaction.ts";
import { fromWireError, GatewayError } from "../../contract/errors.ts";
import type { Handlers } from "../../contract/gateway.ts";
import type { Core } from "../../core.ts";
import { asRecord, asString } from "../../json.ts";
import { previewOf } from "../../text.ts";
import { proseOf } from "../../transcript/message.ts";
import { NO_SUMMARY } from "../remote/history.ts";
import type { OpenClawSources } from "../sources.ts";
import { liveSession } from "./sessions.ts";

/** Ends the message that sends dropped facts back, so that it draws no reply. */
const SILENCE = "\nAnswer this message with only NO_REPLY.";

export function compactionRoutes(
  core: Core,
  sources: OpenClawSources,
  parts: { own: Handlers; send: Handlers["chat.send"] },
): Pick<Handlers, "compaction.run" | "compaction.cancel" | "compaction.detail" | "compaction.keep"> {
  const { sessions, lanes, activities, meter, closing } = core;
  const { own, send } = parts;
  const { link } = sources;
  const running = new Map<string, { result: Promise<CompactionResult>; waiting: AbortController }>();

  async function lastCompaction(key: string): Promise<HistoryItem | undefined> {
    return (await own["compaction.history"]({ key })).find(({ kind }) => kind === "compaction");
  }

  /** Returns OpenClaw's own words on it. Only its slash command takes a focus. */
  async function askToCompact(
    key: string,
    focus: string | undefined,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    if (focus) {
      const turnId = randomUUID();
      signal.addEventListener("abort", () => void own["chat.stop"]({ key, turnId }).catch(() => undefined));
      const { outcome } = await send({ key, text: `/compact ${focus}`, images: [], turnId, wait: true });
      if (outcome?.status === "stopped") throw new GatewayError("cancelled", "Stopped.");
      if (outcome?.error) throw fromWireError(outcome.error);
      return outcome?.reply;
    }
    const answer = await lanes.run(key, () => link.call("sessions.compact", { key }, { timeoutMs: null, signal }));
    const reason = asString(answer.reason);
    if (answer.ok === false)
      throw new GatewayError("model", `OpenClaw could not compact: ${previewOf(reason ?? "", 600)}`);
    await sources.noteChange(key);
    const { agent, storeKey, row } = await sessions.get(key);
    if (agent.storage === "remote" && answer.compacted === true) {
      await sources.remote.historyOf(storeKey, row).noteLastCompaction(asRecord(answer.result));
      await sources.noteChange(key);
    }
    return reason;
  }

  async function compact(key: string, focus: string | undefined, signal: AbortSignal): Promise<CompactionResult> {
    const measure = async (): Promise<number> =>
      (await meter.measure(sessions.transcriptOf(await sessions.get(key)))).tokens;
    const [before, tokensBefore] = await Promise.all([lastCompaction(key), measure()]);
    const said = await askToCompact(key, focus, signal);
    const made = await lastCompaction(key);
    if (!made || made.entryId === before?.entryId) {
      throw new GatewayError(
        "nothing-to-do",
        `OpenClaw did not compact: ${previewOf(said || "it gave no reason", 600)}`,
      );
    }
    // Asked for by slash command, it is not always announced.
    if (focus) core.events.emit({ type: "openclaw.compacted", key });
    const { transcriptId, entryId } = made;
    const entry = await (await sessions.open({ key, transcriptId })).transcript.entry(entryId);
    const detail =
      entry.summary === undefined ? undefined : await own["compaction.detail"]({ key, transcriptId, entryId });
    return {
      entryId,
      summary: detail?.summary ?? "",
      firstKeptEntryId: asString(entry.firstKeptEntryId) ?? null,
      tokensBefore,
      tokensAfter: await measure(),
      model: made.model ?? "OpenClaw",
      dropped: detail?.loss.items ?? [],
    };
  }

  /** The reminders that are in the context now. */
  async function remindersIn(key: string): Promise<string> {
    const { messages } = await meter.measure(sessions.transcriptOf(await sessions.get(key)));
    const said = messages.flatMap((message) => (message.role === "user" ? proseOf(message) : []));
    return said.filter((text) => text.includes(restoringText([]))).join("\n");
  }

  const detail: Handlers["compaction.detail"] = async (params) => {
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
  };

  return {
    async "compaction.run"({ key: typed, focus, useModel, dryRun, keepTokens, firstKeptEntryId, summaryTokens }) {
      if (dryRun || !useModel || [keepTokens, firstKeptEntryId, summaryTokens].some((value) => value !== undefined)) {
        throw new GatewayError(
          "read-only",
          "OpenClaw compacts this session with its own model and cut, and takes only a focus. Choose Continue in Tidemark to work on a copy.",
        );
      }
      await link.connect();
      const { key } = await liveSession(core, typed);
      const known = running.get(key);
      if (known) return known.result;
      const waiting = new AbortController();
      const signal = AbortSignal.any([waiting.signal, closing]);
      const about = { kind: "compaction", key, phase: "OpenClaw is summarising" } as const;
      const result = activities
        .track(about, () => compact(key, focus?.trim(), signal))
        .finally(() => running.delete(key));
      running.set(key, { result, waiting });
      return result;
    },

    async "compaction.cancel"({ key }) {
      const reason = new GatewayError(
        "busy",
        "Stopped waiting. OpenClaw cannot cancel a compaction, and will finish it.",
      );
      running.get((await sessions.get(key)).key)?.waiting.abort(reason);
    },

    "compaction.detail": detail,

    /** OpenClaw's model sees only what is sent to it as a message, so this costs one turn. */
    async "compaction.keep"(params) {
      const text = restoringText(await factsToKeep(core, params)) + SILENCE;
      const { outcome } = await send({ key: params.key, text, images: [], wait: true });
      if (outcome?.error) throw fromWireError(outcome.error);
    },
  };
}
