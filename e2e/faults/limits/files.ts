import { KB, type Limit, MB, nested, padded, prose, times } from "./limit.ts";
import { KEY, type Scene } from "./scene.ts";

const STORE = "agents/other/sessions/sessions.json";
const JOBS = "tidemark/cron/jobs.json";
const ROW = "agent:other:s0";
const JOB = { name: "Job", message: "Hello", schedule: { kind: "cron", pattern: "0 9 29 2 *" } } as const;

/** As large as OpenClaw's rows get, and laid out as it writes them, so that writing it again keeps its size. */
function storeOf(bytes: number): string {
  const count = Math.floor(bytes / (20 * KB));
  const note = prose(20 * KB - 150);
  const row = (at: number): object => ({ sessionId: `s${at}`, updatedAt: 1, note: at ? note : "@" });
  const rows = Object.fromEntries(times(count, (at) => [`agent:other:s${at}`, row(at)]));
  return padded(`${JSON.stringify(rows, null, 2)}\n`, bytes);
}

function jobsOf(count: number): string {
  return JSON.stringify({ jobs: times(count, (at) => ({ ...JOB, id: `j${at}`, enabled: true, since: 0 })) });
}

async function status({ call }: Scene): Promise<unknown> {
  const { problems, agents } = await call("home.status", {});
  return problems[0]?.message ?? agents.map(({ sessionCount }) => sessionCount);
}

async function settings(scene: Scene): Promise<unknown> {
  await scene.call("settings.get", {});
  return status(scene);
}

async function jobs({ call }: Scene): Promise<unknown> {
  const { problems, jobs } = await call("automation.status", {});
  return problems[0] ?? jobs.length;
}

export const fileLimits: Limit[] = [
  {
    name: "config: bytes",
    sizes: [4 * MB, 4 * MB + 1, 4096 * MB],
    arrange: ({ put }, size) => put("openclaw.json", size > 5 * MB ? size : padded('{note: "@"}', size)),
    act: settings,
    within: /^\[2\]$/,
    past: /openclaw.json.*larger than 4 MB/,
  },
  {
    name: "config: bytes written by Settings",
    sizes: [4 * MB - 4 * KB, 4 * MB, 15 * MB],
    async act(scene, size) {
      const path = ["agents", "defaults", "heartbeat", "prompt"];
      await scene.call("settings.set", { changes: [{ path, value: prose(size) }] });
      return status(scene);
    },
    within: /^\[2\]$/,
    past: /^[^"].*4 MB.*Nothing was changed/,
  },
  {
    name: "config: nesting",
    sizes: [100, 101, 500_000],
    arrange: ({ put }, size) => put("openclaw.json", `${"{a:".repeat(size)}1${"}".repeat(size)}`),
    act: settings,
    within: /^\[2\]$/,
    past: /openclaw.json.*100 levels/,
  },
  {
    name: "store: bytes",
    sizes: [500 * MB, 500 * MB + 1, 8192 * MB],
    arrange: ({ put }, size) => put(STORE, size > 500 * MB ? size : storeOf(size)),
    act: status,
    within: /^\[2,25600\]$/,
    past: /sessions.json.*500 MB/,
  },
  {
    name: "store: bytes after a write",
    sizes: [500 * MB - KB, 500 * MB],
    arrange: ({ put }, size) => put(STORE, storeOf(size)),
    act: async ({ call }) => (await call("sessions.patch", { key: ROW, pinned: true })).pinned,
    within: /^true$/,
    past: /500 MB.*Nothing was changed/,
  },
  {
    name: "store: bytes with comments",
    sizes: [8 * MB, 8 * MB + 2, 100 * MB],
    arrange: ({ put }, size) => put(STORE, `//\n${storeOf(size - 3)}`),
    act: status,
    within: /^\[2,409\]$/,
    past: /sessions.json cannot be used.*8 MB/,
  },
  {
    name: "store: nesting in a row",
    sizes: [1000, 100_000, 19_000_000],
    arrange: ({ put }, size) => put(STORE, `{"${ROW}":{"sessionId":"s0","updatedAt":1,"deep":${nested(size)}}}`),
    act: async ({ call }) => (await call("sessions.patch", { key: ROW, pinned: true })).pinned,
    within: /^true$/,
    past: /agent:other:s0 is too large or too deeply nested/,
  },
  {
    name: "store: values",
    sizes: [19_999_990, 20_000_010, 170_000_000],
    arrange: ({ put }, size) =>
      put(STORE, `{"${ROW}":{"sessionId":"s0","updatedAt":1,"all":[${'"",'.repeat(size)}0]}}`),
    act: status,
    within: /^\[2,1\]$/,
    past: /over 20,000,000 values/,
  },
  {
    name: "store: checkpoints in a row",
    sizes: [25, 26],
    async act({ call, rows }, size) {
      for (let count = 0; count < size; count++) {
        await call("chat.send", { key: KEY, text: prose(100_000), wait: true });
        await call("chat.send", { key: KEY, text: prose(100_000), wait: true });
        await call("compaction.run", { key: KEY, useModel: false });
      }
      return [rows()[KEY]?.compactionCheckpoints?.length, (await call("compaction.history", { key: KEY })).length];
    },
    within: /^\[25,25\]$/,
    past: /^\[25,26\]$/,
  },
  {
    name: "jobs: bytes",
    sizes: [4 * MB, 4 * MB + 1, 4096 * MB],
    arrange: ({ put }, size) => put(JOBS, size > 5 * MB ? size : padded('{"note": "@"}', size)),
    act: jobs,
    within: /^0$/,
    past: /jobs.json.*larger than 4 MB/,
  },
  {
    name: "jobs: count in the file",
    sizes: [500, 501, 25_000],
    arrange: ({ put }, size) => put(JOBS, jobsOf(size)),
    act: jobs,
    within: /^500$/,
    past: /jobs.json.*500/,
  },
  {
    name: "jobs: count after adding one",
    sizes: [500, 501],
    arrange: ({ put }, size) => put(JOBS, jobsOf(size - 1)),
    act: (scene) => scene.call("cron.save", JOB).then(() => jobs(scene)),
    within: /^500$/,
    past: /500 jobs at most/,
  },
  {
    name: "jobs: characters in a message",
    sizes: [100_000, 100_001, 15_000_000],
    act: (scene, size) => scene.call("cron.save", { ...JOB, message: "x".repeat(size) }).then(() => jobs(scene)),
    within: /^1$/,
    past: /100,?000 characters/,
  },
];
