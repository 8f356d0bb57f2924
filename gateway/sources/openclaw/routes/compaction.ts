import { randomUUID } from "node:crypto";
import { listCompactions } from "../../../compaction/history/list.ts";
import { describeCompaction } from "../../../compaction/history/losses.ts";
import { findCompaction } from "../../../compaction/history/origin.ts";
import type { CompactionResult, HistoryItem } from "../../../contract/compaction.ts";
import { fromWireError, GatewayError } from "../../../contract/errors.ts";
import type { Handlers } from "../../../contract/gateway.ts";
import type { Core } from "../../../core.ts";
import type { RuleService } from "../../../rules/service.ts";
import { asRecord, asString } from "../../../shared/json.ts";
import { previewOf } from "../../../text.ts";
import type { OpenClawSources } from "../sources.ts";
import { lossRoutes } from "./loss.ts";
import { liveSession } from "./sessions.ts";

type CompactionRoutesCore = Pick<Core, "closing" | "events" | "activities" | "sessions" | "meter" | "queues">;

export function compactionRoutes(
  core: CompactionRoutesCore,
  sources: OpenClawSources,
  parts: { ruleService: RuleService; stop: Handlers["chat.stop"]; send: Handlers["chat.send"] },
): Pick<Handlers, "compaction.run" | "compaction.cancel" | "compaction.detail" | "compaction.keep"> {
  const { sessions, queues, activities, meter, closing } = core;
  const { ruleService, stop, send } = parts;
  const { link } = sources;
  const running = new Map<string, { result: Promise<CompactionResult>; waiting: AbortController }>();

  async function lastCompaction(key: string): Promise<HistoryItem | undefined> {
    return (await listCompactions(core, await sessions.get(key))).find(({ kind }) => kind === "compaction");
  }

  /** Returns OpenClaw's own words on it. Only its slash command takes a focus. */
  async function askToCompact(
    key: string,
    focus: string | undefined,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    if (focus) {
      const turnId = randomUUID();
      signal.addEventListener("abort", () => void stop({ key, turnId }).catch(() => undefined));
      const { outcome } = await send({ key, text: `/compact ${focus}`, images: [], turnId, wait: true });
      if (outcome?.status === "stopped") throw new GatewayError("cancelled", "Stopped.");
      if (outcome?.error) throw fromWireError(outcome.error);
      return outcome?.reply;
    }
    const answer = await queues.run(key, () => link.call("sessions.compact", { key }, { timeoutMs: null, signal }));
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
      entry.summary === undefined
        ? undefined
        : await describeCompaction(
            sessions,
            ruleService,
            await findCompaction(sessions, { key, transcriptId }, entryId),
          );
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

  return {
    async "compaction.run"({ key: typed, focus, useModel, dryRun, keepTokens, firstKeptEntryId, summaryTokens }) {
      if (dryRun || !useModel || [keepTokens, firstKeptEntryId, summaryTokens].some((value) => value !== undefined)) {
        throw new GatewayError(
          "read-only",
          "OpenClaw compacts this session with its own model and cut, and takes only a focus. Choose Continue in Tidemark to work on a copy.",
          { remedies: [{ kind: "continue-copy" }] },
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

    ...lossRoutes(core, ruleService, send),
  };
}
