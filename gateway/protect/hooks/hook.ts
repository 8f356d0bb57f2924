import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import { dirname, join } from "node:path";
import type { Occasion } from "../../contract/protect.ts";
import { asString, parseRecord, textIn } from "../../shared/json.ts";
import { BUNDLE } from "../protector.ts";
import { type Injection, PATIENCE_MS, runGuarded } from "../runtime/guard.ts";
import { HookedSession, type HookHost, WRITING_MS } from "./session.ts";

const OCCASIONS: Record<string, Occasion> = { compact: "compaction", clear: "reset" };
const PREPARE = "--prepare";
const LOW_PRIORITY = 10;

/** The whole run of a hook's process. Whatever happens, it ends soon and with success, so the host goes on. */
export async function runHook(host: HookHost): Promise<never> {
  try {
    const [, loader = "", flag, id = "", transcript = "", delay = 0] = process.argv;
    const bundle = join(dirname(loader), BUNDLE);
    if (flag === PREPARE) {
      setPriority(Math.max(getPriority(), LOW_PRIORITY));
      await new Promise((resolve) => setTimeout(resolve, Number(delay)));
      await new HookedSession(host, bundle, { id, transcript }).prepare();
    } else await answerHost(host, loader, bundle, parseRecord(readFileSync(0, "utf8")) ?? {});
  } finally {
    process.exit(0);
  }
}

async function answerHost(
  host: HookHost,
  loader: string,
  bundle: string,
  input: Record<string, unknown>,
): Promise<void> {
  const [hookEventName, transcript] = [textIn(input.hook_event_name), textIn(input.transcript_path)];
  // As the window names it. In Codex, a sub-agent has a transcript of its own, but its parent's session id.
  const id = host.program.identify(transcript)?.id ?? textIn(input.session_id);
  const agentId = host.writesCompactionFirst ? undefined : asString(input.agent_id);
  // It outlives a hook that gives up, and what is owed then goes with the next prompt.
  const prepareApart = (delay = 0): ChildProcess =>
    process
      .getBuiltinModule("node:child_process")
      .spawn(process.execPath, [loader, PREPARE, id, transcript, `${delay}`], {
        cwd: dirname(process.execPath),
        stdio: "ignore",
        detached: true,
        windowsHide: true,
      });
  const readApart = (): Promise<unknown> => once(prepareApart(), "exit");
  const session = new HookedSession(host, bundle, { id, transcript, cwd: asString(input.cwd), readApart });

  // While the host's model writes its summary, there is time to read and choose.
  if (hookEventName === "PreCompact") {
    session.unsettle();
    prepareApart();
    return;
  }
  const occasion = hookEventName === "SessionStart" ? (OCCASIONS[textIn(input.source)] ?? "start") : "turn";
  if (occasion !== "turn" || !session.isSettled()) {
    const work = (): Promise<Injection> => (agentId ? session.planForSubagent() : session.plan(occasion));
    const key = `${host.program.id}:${agentId ? `agent-${agentId}` : id}`;
    const patience = PATIENCE_MS - process.uptime() * 1000;
    const { text } = (await runGuarded(dirname(bundle), { key, occasion }, work, patience)) ?? {};
    if (text) writeSync(1, JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext: text } }));
  }
  // So that no later hook has rules to find, or more than one turn to read.
  if (occasion === "turn" && session.askToReadAhead()) prepareApart(WRITING_MS);
}
