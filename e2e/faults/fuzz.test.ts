import fc from "fast-check";
import { expect, test } from "vitest";
import { GatewayError } from "../../gateway/contract/errors.ts";
import {
  archivedName,
  derivedTranscriptName,
  parseTranscriptName,
  transcriptName,
} from "../../gateway/home/store/file-names.ts";
import { canonicalKey, parseKey } from "../../gateway/sessions/keys.ts";
import { assistant, user } from "../../gateway/testing/entries.ts";
import { TestHome, transcriptText } from "../../gateway/testing/home.ts";

const seed = 7;
const json = fc.jsonValue({ maxDepth: 2 });
const either = (...usual: unknown[]) => fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...usual) }, json);
const some = (fields: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record(fields, { requiredKeys: Object.keys(fields).slice(0, 1) });

test("a key is refused as invalid, or has one stored spelling that means the same", () => {
  const part = fc.oneof(
    fc.constantFrom("agent", "Main", "cron", "signal", "Signal", "group", "topic", "matrix", "room", "..", ""),
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  const property = fc.property(fc.array(part, { maxLength: 7 }), (parts) => {
    let stored: string;
    try {
      stored = canonicalKey(parts.join(":"), "main");
    } catch (error) {
      return void expect(error).toBeInstanceOf(GatewayError);
    }
    expect(canonicalKey(stored, "other")).toBe(stored);
    expect(parseKey(stored).agentId).toMatch(/^[a-z0-9][\w-]*$/);
    expect(parseKey(stored).kind).toBe(parseKey(parts.join(":").trim()).kind);
  });
  fc.assert(property, { seed, numRuns: 3000 });
});

test("every file name that we make gives its session's id back", () => {
  const property = fc.property(fc.uuid(), fc.string({ unit: "grapheme" }), fc.nat(), (id, topic, time) => {
    for (const name of [transcriptName(id, topic), derivedTranscriptName(id, time)]) {
      expect(parseTranscriptName(name)).toMatchObject({ sessionId: id, kind: "live" });
      expect(parseTranscriptName(archivedName(name, "reset", time))).toEqual({
        sessionId: id,
        kind: "reset",
        archivedAt: time,
      });
    }
  });
  fc.assert(property, { seed });
});

test("whatever its lines and its row hold, a session opens and takes an append", async () => {
  const id = either("a", "b", "c", null);
  const block = some({
    type: either("text", "image", "toolCall", "thinking"),
    text: json,
    id,
    name: json,
    arguments: json,
    data: json,
  });
  const message = some({
    role: either("user", "assistant", "toolResult", "bashExecution"),
    content: fc.oneof(json, fc.array(block, { maxLength: 3 })),
    usage: json,
    toolCallId: id,
    stopReason: json,
    model: json,
  });
  const type = either(
    "message",
    "message",
    "compaction",
    "leaf",
    "custom",
    "custom_message",
    "branch_summary",
    "label",
    "session",
  );
  const entry = fc.record({
    type,
    id,
    parentId: id,
    message,
    targetId: id,
    firstKeptEntryId: id,
    summary: json,
    details: json,
    timestamp: json,
    customType: either("tidemark:pin"),
    data: json,
  });
  const line = fc.oneof(
    { weight: 5, arbitrary: entry.map((value) => Buffer.from(JSON.stringify(value))) },
    fc.uint8Array(),
  );
  const fields = [
    "label",
    "updatedAt",
    "pinnedAt",
    "sessionFile",
    "totalTokens",
    "compactionCheckpoints",
    "usageFamilySessionIds",
    "chatType",
    "model",
  ];
  const row = fc.dictionary(fc.constantFrom(...fields), json);
  const home = new TestHome();
  const { call, core } = await home.open();
  let count = 0;
  const property = fc.asyncProperty(fc.array(line, { maxLength: 8 }), row, async (lines, stored) => {
    const key = `agent:main:s${++count}`;
    const start = Buffer.from(transcriptText([user("hello"), assistant("hi")]));
    home.write(
      `agents/main/sessions/s${count}.jsonl`,
      Buffer.concat([start, ...lines.flatMap((bytes) => [Buffer.from("\n"), bytes])]),
    );
    home.write("agents/main/sessions/sessions.json", JSON.stringify({ [key]: { ...stored, sessionId: `s${count}` } }));
    await call("sessions.list", {});
    await call("transcript.page", { key });
    await call("context.gauge", { key });
    await call("transcript.usage", { key });
    await call("compaction.history", { key });
    await call("cleanup.preview", {});
    const [appended] = await core.writer.append(key, [user("more")]);
    expect((await (await core.sessions.open({ key })).transcript.whole()).leafId).toBe(appended?.id);
  });
  await fc.assert(property, { seed, numRuns: 100, endOnFailure: true });
});
