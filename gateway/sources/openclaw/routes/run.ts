import { GatewayError } from "../../../contract/errors.ts";
import { isSilentText, proseOf } from "../../../conversation/message.ts";
import type { Answer, RunningTurn } from "../../../home/agent/queue/queue.ts";
import { asRecord, asString } from "../../../shared/json.ts";
import { previewOf } from "../../../text.ts";
import { messageOfEntry } from "../../session-format/message.ts";
import type { LinkEvent, OpenClawLink } from "../link/link.ts";
import type { Payload } from "../link/socket.ts";

const MAX_ERROR_CHARS = 1000;
const WAITING = "Waiting for the model";

export interface OpenClawRun {
  runId: string;
  /** Starts the run. Absent for one that someone else started, which may end with no `chat` event. */
  start?(): Promise<void>;
}

function proseIn(message: unknown): string {
  const read = messageOfEntry({ type: "message", id: "", message });
  return read ? proseOf(read) : "";
}

/** Shows one of OpenClaw's runs as our live turn, until it ends. Stop aborts it; closing Tidemark leaves it running. */
export async function followRun(
  link: OpenClawLink,
  { key, live, stopped, signal }: RunningTurn,
  run: OpenClawRun,
): Promise<Answer> {
  const { runId } = run;
  /** All the text so far. 2026.7 carries it on across tool calls. */
  let seen = "";
  let settle: (result: Answer | Error) => void = () => {};
  const ended = new Promise<Answer | Error>((resolve) => {
    settle = resolve;
  });

  function show(text: string): void {
    if (!text.startsWith(seen)) {
      seen = "";
      live.update({ text: "" });
    }
    live.add("text", text.slice(seen.length));
    seen = text;
  }

  /** A frame has the whole text so far or, from late in 2026.9, only what to add to it or put in its place. */
  function textAfter({ message, deltaText, replace }: Payload): string {
    if (message !== undefined) return proseIn(message);
    return (replace === true ? "" : seen) + (asString(deltaText) ?? "");
  }

  function onChat(frame: Payload): void {
    const { state, message, errorMessage } = frame;
    const text = proseIn(message);
    if (state === "delta") show(textAfter(frame));
    else if (state === "aborted") settle({ status: "stopped", reply: live.turn.text });
    else if (state === "error") {
      settle(new GatewayError("model", previewOf(asString(errorMessage) ?? "OpenClaw's run failed.", MAX_ERROR_CHARS)));
    } else if (state === "final") {
      const isSilent = !text || isSilentText(text);
      if (!isSilent && seen) show(text);
      settle(isSilent ? { status: "silent", reply: "" } : { status: "replied", reply: text });
    }
  }

  function onAgent(stream: unknown, { phase, name, delta }: Payload): void {
    if (stream === "thinking") live.add("thinking", asString(delta) ?? "");
    else if (stream === "compaction") live.update({ phase: phase === "start" ? "Compacting" : WAITING });
    else if (stream === "tool" && phase === "result") live.update({ phase: WAITING });
    else if (stream === "tool" && phase === "start") {
      live.update({ phase: `Running ${asString(name) ?? "a tool"}`, text: "", thinking: "", typing: false });
    } else if (stream === "lifecycle" && phase === "start") live.update({ phase: WAITING });
    else if (stream === "lifecycle" && !run.start && (phase === "end" || phase === "error")) {
      settle({ status: seen ? "replied" : "silent", reply: seen });
    }
  }

  function onEvent({ name, payload }: LinkEvent): void {
    if (payload.runId !== runId) return;
    if (name === "chat") onChat(payload);
    if (name === "agent") onAgent(payload.stream, asRecord(payload.data));
  }

  const lost = new GatewayError(
    "disconnected",
    "The connection to OpenClaw was lost during the reply. What it stored will appear in the transcript.",
  );
  const abandon = (): void => settle({ status: "stopped", reply: live.turn.text });
  const stops = [link.events.subscribe(onEvent), link.changes.subscribe((now) => now !== "connected" && settle(lost))];
  signal.addEventListener("abort", abandon);
  try {
    signal.throwIfAborted();
    await run.start?.();
    const result = await ended;
    if (stopped.aborted) await link.call("chat.abort", { sessionKey: key, runId });
    if (result instanceof Error) throw result;
    return result;
  } finally {
    signal.removeEventListener("abort", abandon);
    for (const stop of stops) stop();
  }
}
