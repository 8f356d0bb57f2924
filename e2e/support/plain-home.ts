import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

const START = Date.UTC(2026, 0, 5, 9);

export function messageLine(id: string, parentId: string | null, role: string, content: unknown): string {
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const message = { role, content: blocks, timestamp: START, ...(role === "assistant" && { stopReason: "stop" }) };
  return `${JSON.stringify({ type: "message", id, parentId, timestamp: new Date(START).toISOString(), message })}\n`;
}

/** Turns "m0", "m1" and so on, whose text starts "Message 0." */
export function chainLines(count: number): string {
  const lines = Array.from({ length: count }, (_, index) => {
    const text = `Message ${index}. ${"Words of uneven length. ".repeat((index * 7) % 23)}`;
    return messageLine(`m${index}`, index === 0 ? null : `m${index - 1}`, index % 2 ? "assistant" : "user", text);
  });
  return lines.join("");
}

export interface PlainSession {
  label: string;
  /** What follows the header. With none, the transcript is missing. */
  lines?: string;
  /** Changes the whole file's text before it is written. */
  damage?(text: string): string;
  row?: object;
}

export function sessionsFolder(home: string): string {
  return join(home, "agents", "main", "sessions");
}

/** Writes a home as another program would, newest session first. Session `n` has the file `s<n>.jsonl`. */
export async function writePlainHome(home: string, sessions: PlainSession[]): Promise<void> {
  const folder = sessionsFolder(home);
  await mkdir(folder, { recursive: true });
  const store: Record<string, object> = {};
  for (const [index, { label, lines, damage = String, row }] of sessions.entries()) {
    const sessionId = `s${index}`;
    store[`agent:main:${sessionId}`] = { sessionId, label, updatedAt: START - index * 1000, ...row };
    const header = { type: "session", version: 3, id: sessionId, timestamp: new Date(START).toISOString(), cwd: "." };
    if (lines !== undefined)
      await writeFile(join(folder, `${sessionId}.jsonl`), damage(`${JSON.stringify(header)}\n${lines}`));
  }
  await writeFile(join(folder, "sessions.json"), JSON.stringify(store));
}
