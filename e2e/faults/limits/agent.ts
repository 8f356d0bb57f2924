import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Params } from "../../../gateway/contract/gateway.ts";
import { type Limit, MB, prose, times } from "./limit.ts";
import { KEY, type Scene } from "./scene.ts";

async function send({ call }: Scene, message: Partial<Params<"chat.send">> = {}): Promise<string | undefined> {
  const { outcome } = await call("chat.send", { key: KEY, text: "Hello", ...message, wait: true });
  return outcome?.error?.message ?? outcome?.notices[0]?.text ?? outcome?.status;
}

async function converse(scene: Scene): Promise<void> {
  for (let turn = 0; turn < 3; turn++) await send(scene, { text: prose(100_000) });
}

/** The end of what the model is told when it calls a tool. */
async function useTool(scene: Scene, name: string, input: object): Promise<unknown> {
  scene.model.script({ tools: [{ name, arguments: input }] });
  await send(scene);
  const { messages } = await scene.model.waitForRequest(2);
  if (messages.some(({ images }) => images > 0)) return "an image";
  return messages.at(-1)?.text.slice(-100);
}

/** Lines up to the size, the last of which is "needle"; or zeros, for a size far past any limit. */
function haystack(size: number): Buffer | number {
  return size > 100 * MB ? size : Buffer.concat([Buffer.alloc(size - 7, "hay\n"), Buffer.from("\nneedle")]);
}

export const agentLimits: Limit[] = [
  {
    name: "message: characters",
    sizes: [8_000_000, 8_000_001, 16_000_000],
    act: (scene, size) => send(scene, { text: prose(size) }),
    within: /replied/,
    past: /8,?000,?000 characters/,
  },
  {
    name: "message: characters from a pipe",
    sizes: [8_000_000, 9_000_000, 4_000_000_000],
    async act(scene, size) {
      const { stdin, stdout, stderr } = scene.start("send", KEY, "-");
      const million = prose(1_000_000);
      // A refusal closes the pipe.
      pipeline(Readable.from(times(size / 1_000_000, () => million)), stdin).catch(() => undefined);
      return (await Promise.all([text(stdout), text(stderr)])).join("");
    },
    within: /^"OK/,
    past: /8,?000,?000 characters/,
  },
  {
    name: "message: images",
    sizes: [10, 11, 10_000],
    act: (scene, size) => send(scene, { images: times(size, () => ({ mimeType: "image/png", data: "AAAA" })) }),
    within: /replied/,
    past: /10 (items|images)/,
  },
  {
    name: "message: characters in an image",
    sizes: [7_000_000, 7_000_004, 16_000_000],
    act: (scene, size) => send(scene, { images: [{ mimeType: "image/png", data: "A".repeat(size) }] }),
    within: /replied/,
    past: /7,?000,?000 characters/,
  },
  {
    name: "tools: characters in an answer, on a window of 16,000 tokens",
    sizes: [8000, 8100, 30 * MB],
    arrange(scene, size) {
      scene.configure({ window: 16_000 });
      scene.put("workspace/hay.txt", haystack(size));
    },
    act: (scene) => useTool(scene, "read", { path: "hay.txt" }),
    within: /needle"$/,
    past: /Go on with offset/,
  },
  {
    name: "session: characters in a name",
    sizes: [512, 513, 15_000_000],
    act: async ({ call }, size) => (await call("sessions.patch", { key: KEY, label: "x".repeat(size) })).label?.length,
    within: /^512$/,
    past: /512 characters/,
  },
  {
    name: "session: characters in a key",
    sizes: [1024, 1025, 15_000_000],
    act: (scene, size) => send(scene, { key: "agent:main:".padEnd(size, "x") }),
    within: /replied/,
    past: /1,?024 characters/,
  },
  {
    name: "compaction: characters in a focus",
    sizes: [10_000, 10_001, 15_000_000],
    arrange: converse,
    act: async ({ call }, size) => "entryId" in (await call("compaction.run", { key: KEY, focus: prose(size) })),
    within: /^true$/,
    past: /10,?000 characters/,
  },
  {
    name: "compaction: characters in a summary",
    sizes: [4_000_000, 4_000_001, 15_000_000],
    arrange: converse,
    async act({ call }, size) {
      const { draftId } = await call("compaction.draft", { key: KEY, useModel: false });
      return (await call("compaction.revise", { key: KEY, draftId, summary: prose(size) })).summary.length;
    },
    within: /^\d{7}$/,
    past: /4,?000,?000 characters/,
  },
  {
    name: "turn: model calls",
    sizes: [200, 201],
    arrange: ({ model }, size) =>
      model.script(...times(size - 1, () => ({ tools: [{ name: "list", arguments: {} }] }))),
    act: (scene) => send(scene),
    within: /replied/,
    past: /paused after 200 model calls/,
  },
  {
    name: "turn: bytes in MEMORY.md",
    sizes: [32 * MB, 32 * MB + 1, 4096 * MB],
    arrange: ({ put }, size) => put("workspace/MEMORY.md", haystack(size)),
    act: (scene) => send(scene),
    within: /replied/,
    past: /Left out of the system prompt: MEMORY.md is larger than 32 MB/,
  },
  {
    name: "tools: bytes read",
    sizes: [32 * MB, 32 * MB + 1, 4096 * MB],
    arrange: ({ put }, size) => put("workspace/large.txt", haystack(size)),
    act: (scene) => useTool(scene, "read", { path: "large.txt" }),
    within: /Lines 1-15000 of \d+. Go on with offset 15001/,
    past: /larger than 32 MB/,
  },
  {
    name: "tools: bytes edited",
    sizes: [32 * MB, 32 * MB + 1, 4096 * MB],
    arrange: ({ put }, size) => put("workspace/large.txt", haystack(size)),
    act: (scene) => useTool(scene, "edit", { path: "large.txt", oldText: "needle", newText: "thread" }),
    within: /Edited/,
    past: /larger than 32 MB/,
  },
  {
    name: "tools: bytes in an image",
    sizes: [3.5 * MB, 3.5 * MB + 1, 4096 * MB],
    arrange: ({ put }, size) => put("workspace/large.png", size),
    act: (scene) => useTool(scene, "read", { path: "large.png" }),
    within: /an image/,
    past: /larger than 3.5 MB/,
  },
  {
    name: "tools: bytes searched in a file",
    sizes: [4 * MB, 4 * MB + 1, 4096 * MB],
    arrange: ({ put }, size) => put("workspace/large.txt", haystack(size)),
    act: (scene) => useTool(scene, "search", { query: "needle" }),
    within: /large.txt:\d+: needle/,
    past: /Not searched, being .*: 1 file/,
  },
  {
    name: "tools: files searched",
    sizes: [20_000, 20_001, 60_000],
    arrange: ({ put }, size) => times(size, (at) => put(`workspace/${at % 100}/${at}.txt`, "hay")),
    act: (scene) => useTool(scene, "search", { query: "needle" }),
    within: /Nothing found/,
    past: /Stopped after 20,?000 files/,
  },
];
