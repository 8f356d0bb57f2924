import type { CompactionResult, Fact, HistoryItem } from "../../contract/compaction.ts";
import { GatewayError } from "../../contract/errors.ts";
import type { Handlers } from "../../contract/gateway.ts";
import type { Core } from "../../core.ts";
import { asRecord, asString } from "../../json.ts";
import { previewOf } from "../../text.ts";
import { proseOf } from "../../transcript/message.ts";
import { NO_SUMMARY } from "../remote/history.ts";
import type { OpenClawSources } from "../sources.ts";
import { liveSession } from "./sessions.ts";

const REMINDER =
  "The last summary left out the details below. They are from earlier in this conversation: keep them in mind, but do not act on them again. Answer only NO_REPLY.";

const KIND_NAMES: Record<Fact["kind"], string> = {
  pin: "Pinned",
  request: "Said earlier",
  file: "Changed file",
  identifier: "Exact value",
};

function lineOf({ kind, sender, text }: Fact): string {
  return `\n\n${KIND_NAMES[kind]}${sender ? ` by ${sender}` : ""}: ${text}`;
}

export function compactionRoutes(
  core: Core,
  sources: OpenClawSources,
  parts: { own: Handlers; send: Handlers["chat.send"] },
): Pick<Handlers, "compaction.run" | "compaction.cancel" | "compaction.detail" | "compaction.keep"> {
  const { sessions, lanes, activities, meter, closing } = core;
  const { own, send } = parts;
  const { link } = sources;
  const running = new Map<string, Promise<CompactionResult>>();

  async function lastCompaction(key: string): Promise<HistoryItem | undefined> {
    return (await own["compaction.history"]({ key })).find(({ kind }) => kind === "compaction");
  }

  /** Returns OpenClaw's own words on it. Only its slash command takes a focus. */
  async function askToCompact(key: string, focus: string | undefined): Promise<string | undefined> {
    if (focus) return (await send({ key, text: `/compact ${focus}`, images: [], wait: true })).outcome?.reply;
    const answer = await lanes.run(key, () =>
      link.call("sessions.compact", { key }, { timeoutMs: null, signal: closing }),
    );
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

  async function compact(key: string, focus: string | undefined): Promise<CompactionResult> {
    const measure = async (): Promise<number> =>
      (await meter.measure(sessions.transcriptOf(await sessions.get(key)))).tokens;
    const [before, tokensBefore] = await Promise.all([lastCompaction(key), measure()]);
    const said = await askToCompact(key, focus);
    const made = await lastCompaction(key);
    if (!made || made.entryId === before?.entryId) {
      throw new GatewayError(
        "nothing-to-do",
        `OpenClaw did not compact: ${previewOf(said || "it gave no reason", 600)}`,
      );
    }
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
    return said.filter((text) => text.includes(REMINDER)).join("\n");
  }

  const detail: Handlers["compaction.detail"] = async (params) => {
    const { session, transcript } = await sessions.open(params);
    if (session.agent.storage === "remote" && (await transcript.entry(params.entryId)).summary === undefined) {
      throw new GatewayError("not-found", NO_SUMMARY);
    }
    const [found, reminders] = await Promise.all([own["compaction.detail"](params), remindersIn(params.key)]);
    const items = found.loss.items.map((item) => (reminders.includes(lineOf(item)) ? { ...item, kept: true } : item));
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
      const work =
        running.get(key) ??
        activities
          .track({ kind: "compaction", key, phase: "OpenClaw is summarising" }, () => compact(key, focus?.trim()))
          .finally(() => running.delete(key));
      running.set(key, work);
      return work;
    },

    async "compaction.cancel"({ key }) {
      if (running.has((await sessions.get(key)).key)) {
        throw new GatewayError("busy", "OpenClaw's gateway cannot cancel a compaction once it has begun.");
      }
    },

    "compaction.detail": detail,

    /** OpenClaw's model sees only what is sent to it as a message, so this costs one turn. */
    async "compaction.keep"({ factIds, ...address }) {
      const wanted = (await detail(address)).loss.items.filter(({ id }) => factIds.includes(id));
      if (wanted.length === 0) throw new GatewayError("not-found", "That compaction dropped none of these.");
      const lines = wanted.filter(({ kept }) => !kept).map(lineOf);
      if (lines.length === 0) return;
      const { outcome } = await send({ key: address.key, text: REMINDER + lines.join(""), images: [], wait: true });
      if (outcome?.error) throw new GatewayError(outcome.error.code, outcome.error.message);
    },
  };
}
