import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { countServerTokens, signThinking } from "./rules.ts";
import type { Reply, SentRequest, Wire } from "./types.ts";

const LONG_TEXT_CHARS = 5000;

function piecesOf(text: string | string[] = []): string[] {
  if (typeof text !== "string") return text;
  return text.match(text.length > LONG_TEXT_CHARS ? /(?:\s*\S+(?!\S)){1,50}|\s+/g : /\s*\S+|\s+/g) ?? [];
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: object,
  headers?: Record<string, string>,
): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** Streams a scripted reply. */
export async function play(reply: Reply, request: SentRequest, wire: Wire, response: ServerResponse): Promise<void> {
  const pause = (ms?: number): Promise<void> | undefined => (ms ? sleep(ms, undefined, { ref: false }) : undefined);
  const { error, thinking = "", tools = [] } = reply;
  await pause(reply.delayMs);
  if (error && !error.inStream) {
    return sendJson(response, error.status ?? 400, wire.errorBody(error.message, error.code), error.headers);
  }

  const text = piecesOf(reply.text);
  const output = countServerTokens(thinking + text.join("") + (tools.length > 0 ? JSON.stringify(tools) : ""));
  const usage = reply.usage === false ? undefined : { input: request.promptTokens, output, cached: 0, ...reply.usage };
  response.writeHead(200, { "content-type": "text/event-stream" });
  const writer = wire.writer((chunk) => response.write(chunk), request.model);
  const stream = async (pieces: string[], write: (piece: string) => void): Promise<void> => {
    for (const piece of pieces) {
      if (response.destroyed) return;
      write(piece);
      await pause(reply.pieceDelayMs);
    }
  };

  writer.start(usage);
  await stream(piecesOf(thinking), writer.thinking);
  if (thinking) writer.sign(signThinking(thinking));
  await stream(text, writer.text);
  for (const tool of tools) {
    writer.toolCall(tool.id ?? `call_${randomUUID().slice(0, 8)}`, tool.name, JSON.stringify(tool.arguments ?? {}));
  }
  if (reply.compaction) writer.compaction?.(reply.compaction);
  await reply.hold;
  if (reply.hang) return;
  if (reply.disconnect) return void response.write("\n", () => response.destroy());
  if (error) writer.error(wire.errorBody(error.message, error.code));
  else writer.finish(reply.stop ?? (tools.length > 0 ? "tools" : "stop"), usage);
  response.end();
}
