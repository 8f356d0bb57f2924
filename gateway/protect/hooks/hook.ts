import { spawn } from "node:child_process";
import { readFileSync, rmSync, writeSync } from "node:fs";
import { setPriority } from "node:os";
import { dirname } from "node:path";
import type { Occasion } from "../../contract/protect.ts";
import { stampOf } from "../../files/stamp.ts";
import { Notes } from "../../ledger/notes.ts";
import { nameProgramScopes } from "../../ledger/rule-store.ts";
import { asArray, asString, parseRecord, textIn } from "../../shared/json.ts";
import type { Program } from "../../sources/program.ts";
import { FileSource } from "../../sources/reader/file-source.ts";
import { locateSessionFile, readIfPresent, saveSessionFile } from "../runtime/files.ts";
import { type Delivery, NOTHING, PATIENCE_MS, runGuarded } from "../runtime/guard.ts";
import { listRetired, listUntold, type Told } from "../runtime/reading.ts";
import { readChoices } from "../runtime/scopes.ts";
import { composeText } from "../runtime/text.ts";
import { readSession, type SessionReading } from "./checkpoint.ts";

const OCCASIONS: Record<string, Occasion> = { compact: "compaction", clear: "reset" };
const CATCH_UP = "--catch-up";
const LOW_PRIORITY = 10;

/** A program that runs a command at a session's start, after a compaction and before each prompt. */
export interface HookHost {
  program: Pick<Program, "id" | "format" | "open">;
  /** In characters. */
  limit: number;
  /** Whether the compaction is in the transcript when the hook runs for it. */
  writesCompactionFirst: boolean;
}

/** What the host says on standard input. */
export interface HookCall {
  occasion: Occasion;
  sessionId: string;
  transcript: string;
  cwd?: string;
  /** The sub-agent that was compacted. The session and the transcript are still its parent's. */
  agentId?: string;
}

/** The whole run of a hook's process. Whatever happens, it ends soon and with success, so the host goes on. */
export async function runHook(host: HookHost): Promise<never> {
  try {
    const [, bundle = "", flag, ...rest] = process.argv;
    if (flag === CATCH_UP) {
      setPriority(LOW_PRIORITY);
      await read(host, bundle, { sessionId: rest[0] ?? "", transcript: rest[1] ?? "" });
    } else await answerHost(host, bundle, parseRecord(readFileSync(0, "utf8")) ?? {});
  } finally {
    process.exit(0);
  }
}

async function answerHost(host: HookHost, bundle: string, input: Record<string, unknown>): Promise<void> {
  const hookEventName = textIn(input.hook_event_name);
  const call: HookCall = {
    occasion: hookEventName === "SessionStart" ? (OCCASIONS[textIn(input.source)] ?? "start") : "turn",
    sessionId: textIn(input.session_id),
    transcript: textIn(input.transcript_path),
    cwd: asString(input.cwd),
    agentId: host.writesCompactionFirst ? undefined : asString(input.agent_id),
  };
  const key = `${host.program.id}:${call.agentId ? `agent-${call.agentId}` : call.sessionId}`;
  let isDone = false;
  const work = (): Promise<Delivery> => planDelivery(host, bundle, call).finally(() => (isDone = true));
  const patience = PATIENCE_MS - process.uptime() * 1000;
  const delivery = await runGuarded(dirname(bundle), { key, occasion: call.occasion }, work, patience);
  if (delivery?.text)
    writeSync(1, JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext: delivery.text } }));
  // A long session is read to its end apart from the host, and what is owed goes with the next prompt.
  if (!isDone) {
    const args = [bundle, CATCH_UP, call.sessionId, call.transcript];
    spawn(process.execPath, args, {
      detached: true,
      stdio: "ignore",
      windowsHide: true,
      cwd: dirname(process.execPath),
    });
  }
}

function read(
  { program }: HookHost,
  bundle: string,
  { sessionId, transcript }: Pick<HookCall, "sessionId" | "transcript">,
): Promise<SessionReading> {
  const locate = (kind: string): string => locateSessionFile(dirname(bundle), `${program.id}:${sessionId}`, kind);
  return readSession({
    source: program.open?.(transcript) ?? new FileSource(transcript),
    format: program.format,
    files: [locate("latest"), locate("earlier")],
    build: stampOf(bundle),
  });
}

/**
 * What the context lacks: after a compaction the whole ledger, and otherwise what the user has chosen since.
 * It goes by what the transcript shows, so a run that failed or was rewound is made up for by the next.
 */
export async function planDelivery(host: HookHost, bundle: string, call: HookCall): Promise<Delivery> {
  const { occasion, sessionId, agentId } = call;
  if (!sessionId) throw new Error("The hook was not told which session it is for.");
  const { limit, program } = host;
  const folder = dirname(bundle);
  // What we gave, and the transcript does not show: a host writes it late, and an old one never.
  const unseenFile = locateSessionFile(folder, `${program.id}:${sessionId}`, "unseen");
  if (occasion !== "turn" && !agentId) rmSync(unseenFile, { force: true });
  const given = asArray(parseRecord(readIfPresent(unseenFile) ?? "")?.told) as Told[];

  const { notes, stored, project, context: shown } = await read(host, bundle, call);
  const choices = readChoices(folder, nameProgramScopes(program.id, sessionId, project ?? call.cwd));
  if (agentId) return composeText({ notes, choices, limit, withRequest: false });

  const unseen = given.filter(({ text }) => !stored.includes(text));
  const isAhead = occasion === "compaction" && !host.writesCompactionFirst;
  const context = isAhead
    ? { compaction: { id: "", time: Date.now() }, carried: "", told: [] }
    : { ...shown, told: [...shown.told, ...unseen] };
  const retired = listRetired(choices, context);
  const untold = listUntold(choices, context.told);
  const lacksLedger = context.compaction !== undefined && context.told.length === 0;
  let delivery = NOTHING;
  if (lacksLedger) {
    const text = await composeText({ notes, choices, limit, retired, withRequest: occasion === "compaction" });
    delivery = { ...text, occasion: "compaction" };
  } else if (retired.length + untold.size > 0) {
    delivery = await composeText({ notes: new Notes(), choices: untold, limit, retired });
    if (occasion === "turn" && delivery.text) delivery.occasion = "edit";
  }
  if (lacksLedger || delivery.text) unseen.push({ text: delivery.text, time: Date.now() });
  if (unseen.length + given.length > 0) saveSessionFile(unseenFile, { told: unseen });
  return { ...delivery, compactionId: context.compaction?.id || undefined };
}
