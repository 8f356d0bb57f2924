import { closeSync, openSync, writeSync } from "node:fs";
import { type Message, textOf } from "../../../gateway/conversation/message.ts";
import { messageOfEntry } from "../../../gateway/sources/session-format/message.ts";
import type { NewEntry, StoredEntry } from "../../../gateway/sources/session-format/stored-entry.ts";
import { assistant, toolCalls, toolResult, usage, user } from "../../../gateway/testing/entries.ts";
import { countServerTokens } from "../../support/model-server.ts";
import type { Writer } from "./writer.ts";

export const EPOCH = Date.UTC(2026, 5, 1);
/** The last reply of every transcript. */
export const LAST_WORDS = "That is all for today.";
/** Said once in each `NEEDLE_EVERY` turns, and nowhere else. */
export const NEEDLES = ["heliotrope", "潮見表"];
const NEEDLE_EVERY = 2000;
const SYSTEM_TOKENS = 3000;
const COMPACT_AT = 180_000;

/** Chains entries as OpenClaw writes them, with the usage that the scripted model would have reported. */
export class Chain {
  readonly #writer: Writer;
  readonly #ids = new Set<string>();
  #time = EPOCH;
  leafId: string | null = null;
  tokens = SYSTEM_TOKENS;

  constructor(writer: Writer) {
    this.#writer = writer;
  }

  /** After a compaction, which left messages of this size. */
  restartAt(tokens: number): void {
    this.tokens = SYSTEM_TOKENS + tokens;
  }

  add({ type, ...fields }: NewEntry): StoredEntry {
    let id = this.#writer.hex(8);
    while (this.#ids.has(id)) id = this.#writer.hex(8);
    this.#ids.add(id);
    this.#time += 4000;
    const entry: StoredEntry = {
      type,
      id,
      parentId: this.leafId,
      timestamp: new Date(this.#time).toISOString(),
      ...fields,
    };
    const message = messageOfEntry(entry);
    const tokens = message ? tokensOf(message) : 0;
    if (message?.role === "assistant")
      Object.assign(entry.message as object, usage(this.tokens, tokens), { model: "model" });
    if (message && type === "message") Object.assign(entry.message as object, { timestamp: this.#time });
    this.tokens += tokens;
    this.leafId = id;
    return entry;
  }
}

export function tokensOf(message: Message): number {
  return countServerTokens(textOf(message)) + 4;
}

function toolUse(
  writer: Writer,
  name: string,
  args: Record<string, unknown>,
  result: string,
  isError = false,
): NewEntry[] {
  const id = `call_${writer.hex(16)}`;
  return [toolCalls([id, name, args]), toolResult(id, result, { toolName: name, isError })];
}

export function* writeTurn(writer: Writer, index: number): Generator<NewEntry> {
  const say = (sentences: number): string => (index % 6 === 5 ? writer.cjk(sentences) : writer.prose(sentences));
  const needles = index % NEEDLE_EVERY === NEEDLE_EVERY / 2 ? ` ${NEEDLES.join(" ")}` : "";
  yield user(say(writer.between(1, 3)) + needles);
  for (let calls = writer.between(0, 5); calls > 0; calls--) {
    const [path, draw] = [writer.path(), writer.random()];
    if (draw < 0.5) yield* toolUse(writer, "read", { path }, writer.code(writer.between(4, 70)));
    else if (draw < 0.8)
      yield* toolUse(writer, "exec", { command: `npm test ${path}` }, writer.log(writer.between(5, 110)));
    else yield* toolUse(writer, "write", { path, content: writer.code(writer.between(2, 16)) }, `Wrote ${path}`);
  }
  yield assistant(`${say(writer.between(2, 9))}\n\n${say(writer.between(2, 9))}`);
}

/** A working conversation of at least this size, compacted whenever it fills a 200,000-token window. */
export function writeTranscript(writer: Writer, path: string, sessionId: string, bytes: number): void {
  const file = openSync(path, "w");
  const chain = new Chain(writer);
  const write = (lines: object[]): number => writeSync(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  let written = write([{ type: "session", version: 3, id: sessionId, timestamp: new Date(EPOCH), cwd: "/workspace" }]);
  for (let index = 0; written < bytes; index++) {
    const before = chain.tokens;
    const entries = Array.from(writeTurn(writer, index), (entry) => chain.add(entry));
    const tokensBefore = chain.tokens;
    if (tokensBefore > COMPACT_AT) {
      chain.restartAt(tokensBefore - before);
      entries.push(
        chain.add({ type: "compaction", summary: writer.prose(60), firstKeptEntryId: entries[0]?.id, tokensBefore }),
      );
    }
    written += write(entries);
  }
  write([user("Anything else?"), assistant(LAST_WORDS)].map((entry) => chain.add(entry)));
  closeSync(file);
}
