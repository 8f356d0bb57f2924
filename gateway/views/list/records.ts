import { sep } from "node:path";
import type { SessionRecord } from "../../contract/sessions.ts";
import { fileNameOf } from "../../files/paths.ts";
import { chatTypeOf, timeIn } from "../../home/store/row.ts";
import { asNumber, asString } from "../../shared/json.ts";
import type { ListedSession } from "./listed-session.ts";

const PASSED_THROUGH = [
  "label",
  "status",
  "sessionStartedAt",
  "lastInteractionAt",
  "systemSent",
  "abortedLastRun",
  "inputTokens",
  "outputTokens",
  "thinkingLevel",
  "verboseLevel",
  "reasoningLevel",
  "elevatedLevel",
  "providerOverride",
  "modelOverride",
  "spawnedBy",
  "spawnedWorkspaceDir",
  "spawnDepth",
  "subagentRole",
  "subagentControlScope",
  "parentSessionKey",
  "forkedFromParent",
];
const RUNTIME = { id: "auto", source: "implicit" };

/** A session as OpenClaw's `sessions --json` prints it. `folder` is where its transcript file is, if it has one. */
export function toSessionRecord(listed: ListedSession, folder: string | undefined, now: number): SessionRecord {
  const { session, group, updatedAt, parsed, traits } = listed;
  const { row } = session;
  const totalTokens = asNumber(row.totalTokens) ?? null;
  const record: SessionRecord = {
    key: session.key,
    source: session.agent.source.id,
    agentId: session.agentId,
    kind: recordKind(listed),
    updatedAt,
    ageMs: now - updatedAt,
    sessionId: row.sessionId,
    sessionFile: traits
      ? row.sessionFile
      : folder && folder + sep + fileNameOf(asString(row.sessionFile) ?? `${row.sessionId}.jsonl`),
    model: asString(row.modelOverride ?? row.model) ?? null,
    modelProvider: asString(row.providerOverride ?? row.modelProvider) ?? null,
    totalTokens,
    totalTokensFresh: totalTokens !== null && row.totalTokensFresh !== false,
    contextTokens: asNumber(row.contextTokens) ?? null,
    acpRuntime: parsed.kind === "acp",
    agentRuntime: RUNTIME,
    compactionCount: asNumber(row.compactionCount) ?? 0,
    pinned: group === "pinned",
    pinnedAt: group === "pinned" ? listed.pinnedAt : undefined,
    archived: group === "archived",
    archivedAt: timeIn(row.archivedAt),
  };
  if (traits)
    Object.assign(record, {
      title: traits.title,
      project: traits.project,
      resumeCommand: session.agent.writeResumeCommand?.(row),
    });
  for (const field of PASSED_THROUGH) if (row[field] !== undefined) record[field] = row[field];
  return record;
}

function recordKind({ session: { key, row }, parsed, traits }: ListedSession): SessionRecord["kind"] {
  if (key === "global" || key === "unknown") return key;
  if (parsed.kind === "cron") return "cron";
  if (row.spawnedBy || traits?.kind === "subagent") return "spawn-child";
  const chatType = parsed.chatType ?? chatTypeOf(row);
  return chatType === "direct" ? "direct" : "group";
}
