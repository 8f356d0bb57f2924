import { spawn } from "node:child_process";
import { readFileSync, writeSync } from "node:fs";
import { setPriority } from "node:os";
import { dirname } from "node:path";
import type { Occasion } from "../../contract/protect.ts";
import { asString, parseRecord, textIn } from "../../shared/json.ts";
import { type Delivery, PATIENCE_MS, runGuarded } from "../runtime/guard.ts";
import { HookedSession, type HookHost } from "./session.ts";

const OCCASIONS: Record<string, Occasion> = { compact: "compaction", clear: "reset" };
const PREPARE = "--prepare";
const LOW_PRIORITY = 10;

/** The whole run of a hook's process. Whatever happens, it ends soon and with success, so the host goes on. */
export async function runHook(host: HookHost): Promise<never> {
  try {
    const [, bundle = "", flag, id = "", transcript = ""] = process.argv;
    if (flag === PREPARE) {
      setPriority(LOW_PRIORITY);
      await new HookedSession(host, bundle, { id, transcript }).prepare();
    } else await answerHost(host, bundle, parseRecord(readFileSync(0, "utf8")) ?? {});
  } finally {
    process.exit(0);
  }
}

async function answerHost(host: HookHost, bundle: string, input: Record<string, unknown>): Promise<void> {
  const [hookEventName, id, transcript] = [
    textIn(input.hook_event_name),
    textIn(input.session_id),
    textIn(input.transcript_path),
  ];
  const agentId = host.writesCompactionFirst ? undefined : asString(input.agent_id);
  const session = new HookedSession(host, bundle, { id, transcript, cwd: asString(input.cwd) });
  const prepareApart = (): unknown =>
    spawn(process.execPath, [bundle, PREPARE, id, transcript], {
      ...{ cwd: dirname(process.execPath), stdio: "ignore" },
      ...{ detached: true, windowsHide: true },
    });

  // While the host's model writes its summary, there is time to read and choose.
  if (hookEventName === "PreCompact") {
    session.unsettle();
    prepareApart();
    return;
  }
  const occasion = hookEventName === "SessionStart" ? (OCCASIONS[textIn(input.source)] ?? "start") : "turn";
  if (occasion === "turn" && session.isSettled()) return;

  let isDone = false;
  const work = (): Promise<Delivery> =>
    (agentId ? session.planForSubagent() : session.plan(occasion)).finally(() => {
      isDone = true;
    });
  const key = `${host.program.id}:${agentId ? `agent-${agentId}` : id}`;
  const patience = PATIENCE_MS - process.uptime() * 1000;
  const { text } = (await runGuarded(dirname(bundle), { key, occasion }, work, patience)) ?? {};
  if (text) writeSync(1, JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext: text } }));
  // A long session is then read to its end, and what is owed goes with the next prompt.
  if (!isDone) prepareApart();
}
