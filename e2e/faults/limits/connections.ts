import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { messageOf } from "../../../gateway/contract/errors.ts";
import { tokenProtocol, WEBSOCKET_PATH, WEBSOCKET_PROTOCOL } from "../../../gateway/contract/frames.ts";
import { socketAddress } from "../../../gateway/server/socket-address.ts";
import { KB, type Limit, MB, nested, padded, tally, times } from "./limit.ts";
import { KEY, type Scene, TOKEN } from "./scene.ts";

const ASK = '{"id":1,"method":"activity.list"}';
const NOTICE = '{"text":"@","mode":"next-heartbeat"}';

async function openWebSocket({ url }: Scene): Promise<WebSocket> {
  const socket = new WebSocket(url + WEBSOCKET_PATH, [WEBSOCKET_PROTOCOL, tokenProtocol(TOKEN)], { maxPayload: 0 });
  await once(socket, "message");
  return socket;
}

/** The last answer, once each frame has one; or else why the server closed the connection. */
function exchange(socket: WebSocket, frames: string[]): Promise<unknown> {
  let answers = 0;
  return new Promise((resolve) => {
    socket.on("close", (code, reason) => resolve(`closed ${code} ${reason} after ${answers} answers`));
    socket.on("message", (data) => {
      const { id, type, error } = JSON.parse(String(data));
      if (id !== undefined && ++answers === frames.length) resolve(error?.message.slice(0, 1000) ?? type);
    });
    for (const frame of frames) socket.send(frame);
  }).finally(() => socket.terminate());
}

async function overWebSocket(scene: Scene, frames: string[]): Promise<unknown> {
  return exchange(await openWebSocket(scene), frames);
}

async function overLocalSocket({ app }: Scene, frame: string): Promise<unknown> {
  const socket = connect(socketAddress(app.home, app.env).path);
  socket.on("error", () => socket.destroy()).write(`${frame}\n`);
  return new Promise((resolve) => {
    socket.on("data", (data) => String(data).includes('"result"') && resolve("result"));
    socket.on("close", () => resolve("closed"));
  });
}

/** Gives the function that posts to the webhook, and answers with the status and any error. */
async function openWebhook({
  call,
}: Scene): Promise<(path: string, body: string, chunked?: boolean) => Promise<string>> {
  await call("automation.allow", { id: "hooks:webhook" });
  const { url } = (await call("automation.status", {})).webhook;
  return async (path, body, chunked) => {
    const headers = { authorization: `Bearer ${TOKEN}`, ...(chunked && { "transfer-encoding": "chunked" }) };
    // The rest of a refused body may be cut off after the answer.
    const sent = request(`${url}/${path}`, { method: "POST", headers }).on("error", () => undefined);
    const [response] = await once(sent.end(body), "response");
    return `${response.statusCode} ${JSON.parse(await text(response)).error ?? ""}`.trim();
  };
}

async function inTurn(count: number, step: () => Promise<string>): Promise<Record<string, number>> {
  const outcomes: string[] = [];
  while (outcomes.length < count) outcomes.push(await step());
  return tally(outcomes);
}

export const connectionLimits: Limit[] = [
  {
    name: "local socket: bytes in a request",
    sizes: [16 * MB, 16 * MB + 1, 400 * MB],
    act: (scene, size) => overLocalSocket(scene, ASK.padEnd(size)),
    within: /result/,
    past: /closed/,
  },
  {
    name: "WebSocket: bytes in a request",
    sizes: [16 * MB, 16 * MB + 1, 400 * MB],
    act: (scene, size) => overWebSocket(scene, [ASK.padEnd(size)]),
    within: /result/,
    past: /closed 1009/,
  },
  {
    name: "WebSocket: values in a request",
    sizes: [99_990, 100_010, 8_000_000],
    act: (scene, size) =>
      overWebSocket(scene, [`{"id":1,"method":"chat.send","params":{"text":"","images":[${"0,".repeat(size)}0]}}`]),
    within: /can hold 10 images/,
    past: /100,000 values/,
  },
  {
    name: "WebSocket: nesting in a setting",
    sizes: [98, 99, 90_000, 8_000_000],
    act: (scene, size) =>
      overWebSocket(scene, [
        `{"id":1,"method":"settings.set","params":{"changes":[{"path":["agents","note"],"value":${nested(size)}}]}}`,
      ]),
    within: /result/,
    past: /100 levels|100,000 values/,
  },
  {
    name: "WebSocket: requests in a second",
    sizes: [1000, 1001, 200_000],
    act: (scene, size) => overWebSocket(scene, Array(size).fill(ASK)),
    within: /result/,
    past: /closed 1008 Too many requests/,
  },
  {
    name: "WebSocket: connections",
    sizes: [256, 257, 900],
    async act(scene, size) {
      const clients: { close(): void }[] = [];
      async function join(): Promise<string> {
        clients.push(await scene.connect());
        return "in";
      }
      // The scene has the first.
      const outcomes = await inTurn(size - 1, () => join().catch(messageOf));
      for (const client of clients) client.close();
      await sleep(500);
      return outcomes;
    },
    within: /^{"in":255}$/,
    past: /^{"[^"]*too many connections[^"]*":\d+,"in":255}$/,
  },
  {
    name: "WebSocket: megabytes left unread",
    sizes: [240, 300, 3000],
    async act(scene, size) {
      const images = [{ mimeType: "image/png" as const, data: "A".repeat(5 * MB) }];
      await scene.call("chat.send", { key: KEY, text: "", images, wait: true });
      const { entries } = await scene.call("transcript.page", { key: KEY });
      const params = { key: KEY, entryId: entries.findLast(({ kind }) => kind === "user")?.id ?? "", index: 0 };
      const socket = await openWebSocket(scene);
      socket.pause();
      const answered = exchange(
        socket,
        Array(size / 5).fill(JSON.stringify({ id: 1, method: "transcript.image", params })),
      );
      await sleep(1000);
      // Answered only after all of those.
      await scene.call("transcript.image", params);
      socket.resume();
      return answered;
    },
    within: /result/,
    past: /closed 1006/,
  },
  ...[false, true].map(
    (chunked): Limit => ({
      name: `webhook: bytes in a ${chunked ? "chunked " : ""}body`,
      sizes: [256 * KB, 256 * KB + 1, 200 * MB],
      act: async (scene, size) => (await openWebhook(scene))("wake", padded(NOTICE, size), chunked),
      within: /202/,
      past: /413 A body may take 256 KB/,
    }),
  ),
  {
    name: "webhook: requests in a minute",
    sizes: [120, 121, 3000],
    async act(scene, size) {
      const post = await openWebhook(scene);
      return inTurn(size, () => post("wake", NOTICE));
    },
    within: /^{"202":120}$/,
    past: /^{"202":120,"429 Over 120 requests a minute/,
  },
  {
    name: "webhook: unfinished requests",
    sizes: [32, 33, 120],
    arrange: ({ model }) => model.respond({ hang: true }),
    async act(scene, size) {
      const post = await openWebhook(scene);
      return tally(await Promise.all(times(size, () => post("agent", '{"message":"Hello"}').catch(messageOf))));
    },
    within: /^{"202":32}$/,
    past: /^{"202":32,"429 32 earlier requests have not finished.":\d+}$/,
  },
];
