import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { zstdCompressSync } from "node:zlib";
import { messageOf } from "../../../gateway/contract/errors.ts";
import { user } from "../../../gateway/testing/entries.ts";
import { TestDatabase } from "../../../gateway/testing/openclaw-database.ts";
import { messageLine } from "../../support/plain-home.ts";
import { KB, type Limit, MB, nested, padded, prose, times } from "./limit.ts";
import { KEY, type Scene } from "./scene.ts";

const DATABASE_KEY = "agent:other:s0";
const MESSAGE = messageLine("big", "m1", "user", "@").trimEnd();

function image(chars: number): object[] {
  return [{ type: "image", mimeType: "image/png", data: "A".repeat(chars) }];
}

/** As the window opens a session. Gives the count of its entries, and what is wrong with it. */
async function open({ call }: Scene, key = KEY): Promise<unknown> {
  const { entries } = await call("transcript.page", { key });
  await call("transcript.tokens", { key, entryIds: entries.map(({ id }) => id) });
  const { entryCount, problems } = await call("transcript.info", { key });
  return [entryCount, ...problems];
}

async function exported({ call }: Scene): Promise<string[]> {
  const { exportId } = await call("export.start", { key: KEY, format: "jsonl" });
  return [(await call("export.read", { exportId })).text.includes("nested too deeply") ? "cut" : "whole"];
}

/** Zeros stand in for what no string can hold. */
function packed(template: string, size: number): Buffer {
  return zstdCompressSync(size > 500 * MB ? Buffer.alloc(size) : padded(template, size));
}

function withDatabase({ app }: Scene, change: (database: TestDatabase) => void): void {
  const database = new TestDatabase(app.home, "other");
  database.addSession(DATABASE_KEY, "s0", [user("Hello"), user("Again")]);
  change(database);
  database.sql.close();
}

function putInColdStorage(scene: Scene, plain: Buffer): void {
  const bytes = zstdCompressSync(plain);
  withDatabase(scene, (database) => {
    database.freeze("s0", "sqlite");
    const sql = "UPDATE session_transcript_cold_archives SET archive_blob = ?, archive_sha256 = ?";
    database.sql.prepare(sql).run(bytes, createHash("sha256").update(bytes).digest("hex"));
  });
}

/** Events of 10 KB, and then spaces up to the size. */
function coldEvents(size: number): Buffer {
  const plain = Buffer.alloc(size, " ");
  const header = JSON.stringify({ type: "session", version: 4, id: "s0" });
  for (let seq = 0, at = 0; seq <= 50_000; seq++) {
    const event_json = seq
      ? messageLine(`m${seq}`, seq > 1 ? `m${seq - 1}` : null, "user", prose(10 * KB - 50))
      : header;
    at += plain.write(`${JSON.stringify({ kind: "event", row: { seq, event_json } })}\n`, at);
  }
  return plain;
}

export const transcriptLimits: Limit[] = [
  {
    name: "transcript: bytes in a line",
    sizes: [256 * MB, 256 * MB + 1, 2048 * MB],
    arrange({ transcript }, size) {
      if (size > 500 * MB) truncateSync(transcript, statSync(transcript).size + size);
      else appendFileSync(transcript, padded(MESSAGE, size));
      appendFileSync(transcript, "\n");
    },
    act: (scene) => open(scene),
    within: /^\[3\]$/,
    past: /^\[2,.*256 MB/,
  },
  {
    name: "transcript: bytes in the header",
    sizes: [8 * MB, 8 * MB + 1, 100 * MB],
    arrange({ transcript }, size) {
      const header = padded('{"type":"session","version":3,"id":"s0","cwd":"@"}', size);
      writeFileSync(transcript, readFileSync(transcript, "utf8").replace(/.*/, header));
    },
    act: (scene) => open(scene),
    within: /^\[2\]$/,
    past: /^\[2,.*header/,
  },
  {
    name: "transcript: nesting in an entry",
    sizes: [500, 502, 4_999_000],
    arrange: ({ transcript }, size) =>
      appendFileSync(transcript, `{"type":"custom","id":"deep","parentId":"m1","data":${nested(size)}}\n`),
    async act(scene) {
      await open(scene);
      return exported(scene);
    },
    within: /^\["whole"\]$/,
    past: /^\["cut"\]$/,
  },
  {
    name: "transcript: values in a line",
    sizes: [4_999_990, 5_000_010, 120_000_000],
    arrange: ({ transcript }, size) =>
      appendFileSync(transcript, `{"type":"custom","id":"wide","parentId":"m1","data":[${"0,".repeat(size)}0]}\n`),
    act: (scene) => open(scene),
    within: /^\[3\]$/,
    past: /^\[2,.*5,000,000 values/,
  },
  {
    name: "transcript: characters in an image",
    sizes: [30 * MB, 30 * MB + 4, 200 * MB],
    arrange: ({ transcript }, size) => appendFileSync(transcript, messageLine("big", "m1", "user", image(size))),
    act: async ({ call }) => (await call("transcript.image", { key: KEY, entryId: "big", index: 0 })).dataUrl.length,
    within: /^31457302$/,
    past: /over 30 MB/,
  },
  {
    name: "transcript: megabytes in the context",
    sizes: [1170, 1230, 1800],
    arrange({ transcript }, size) {
      for (let at = 2; at < size / 30 + 2; at++)
        appendFileSync(transcript, messageLine(`m${at}`, `m${at - 1}`, "user", image(30 * MB)));
    },
    async act(scene) {
      const opened = await open(scene).catch(messageOf);
      return [opened, (await scene.call("chat.send", { key: KEY, text: "/new", wait: true })).outcome?.status];
    },
    within: /^\[\[41\],"command"\]$/,
    past: /over 1,200 MB.*"command"/,
  },
  {
    name: "transcript: characters shown",
    sizes: [400_000, 400_001, 50_000_000],
    arrange: ({ transcript }, size) => appendFileSync(transcript, messageLine("big", "m1", "user", prose(size))),
    async act({ call }) {
      const { entry } = await call("transcript.entry", { key: KEY, entryId: "big" });
      return (
        "blocks" in entry && entry.blocks.map((block) => "text" in block && [block.text.length, block.omittedChars])
      );
    },
    within: /^\[\[400000,null/,
    past: /^\[\[400000,\d/,
  },
  {
    name: "transcript: characters in a kept message",
    sizes: [100_000, 100_001, 50_000_000],
    arrange: ({ transcript }, size) => appendFileSync(transcript, messageLine("big", "m1", "user", prose(size))),
    act: ({ call }) => call("transcript.pin", { key: KEY, entryId: "big", pinned: true }),
    within: /^done$/,
    past: /up to 100,?000 can be kept/,
  },
  {
    name: "transcript: characters in a kept message, on a window of 16,000 tokens",
    sizes: [25_000, 35_000, 100_000],
    arrange(scene, size) {
      scene.configure({ window: 16_000 });
      appendFileSync(scene.transcript, messageLine("big", "m1", "user", prose(size)));
    },
    act: ({ call }) => call("transcript.pin", { key: KEY, entryId: "big", pinned: true }),
    within: /^done$/,
    past: /too large to keep/,
  },
  {
    name: "search: characters in a query",
    sizes: [1000, 1001, 15_000_000],
    act: async ({ call }, size) => (await call("search.query", { text: prose(size) })).hits,
    within: /^\[\]$/,
    past: /1,?000 characters/,
  },
  {
    name: "search: messages found in a session",
    sizes: [1000, 1001, 200_000],
    arrange: ({ transcript }, size) =>
      appendFileSync(transcript, times(size, (at) => messageLine(`m${at + 2}`, `m${at + 1}`, "user", "Tide")).join("")),
    async act({ call }) {
      const { matches, more } = await call("search.find", { key: KEY, text: "tide" });
      return [matches.length, more];
    },
    within: /^\[1000,false\]$/,
    past: /^\[1000,true\]$/,
  },
  {
    name: "database: bytes in an unpacked entry",
    sizes: [64 * MB, 64 * MB + 1, 1024 * MB],
    arrange: (scene, size) =>
      withDatabase(scene, ({ sql }) => {
        const entry = packed(messageLine("big", null, "user", "@").trimEnd(), size);
        sql.prepare("INSERT INTO transcript_events VALUES ('s0', 3, NULL, ?, ?)").run(entry, size);
      }),
    act: (scene) => open(scene, DATABASE_KEY),
    within: /^\[3\]$/,
    past: /^\[2,.*64 MB/,
  },
  {
    name: "database: bytes in cold storage",
    sizes: [500 * MB, 500 * MB + 1, 1536 * MB],
    arrange: (scene, size) => putInColdStorage(scene, coldEvents(size)),
    act: (scene) => open(scene, DATABASE_KEY),
    within: /^\[50000\]$/,
    past: /unpacks to over 500 MB/,
  },
  {
    name: "database: lines in cold storage",
    sizes: [5_000_000, 5_000_001, 150_000_000],
    arrange: (scene, size) => putInColdStorage(scene, Buffer.alloc(size * 3, "{}\n")),
    act: (scene) => open(scene, DATABASE_KEY),
    within: /^\[0/,
    past: /over 5,000,000 lines/,
  },
];
