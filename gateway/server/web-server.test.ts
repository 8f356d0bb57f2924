import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { HEARTBEAT_MS, MAX_REQUEST_BYTES, tokenProtocol, WEBSOCKET_PROTOCOL } from "../contract/frames.ts";
import { connectWebSocket } from "../shared/websocket-client.ts";
import { scriptedGateway } from "../testing/transport.ts";
import { MAX_REQUESTS_PER_SECOND } from "./web-client.ts";
import { listenOnWeb, MAX_CLIENTS } from "./web-server.ts";

const token = "a token, with ünïcode";

async function serve(options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tidemark-web-"));
  const interfaceFolder = join(folder, "renderer");
  mkdirSync(interfaceFolder);
  writeFileSync(join(interfaceFolder, "index.html"), "<title>Tidemark</title>");
  writeFileSync(join(folder, "private.js"), "private");
  const gateway = scriptedGateway();
  const proxies = [new URL("https://tidemark.example")];
  const server = await listenOnWeb(gateway, {
    host: "127.0.0.1",
    port: 0,
    token,
    proxies,
    interfaceFolder,
    ...options,
  });
  onTestFinished(async () => {
    await Promise.all([server.close(), gateway.close()]);
    rmSync(folder, { recursive: true });
  });
  return { ...server, gateway, port: Number(new URL(server.url).port) };
}

async function connect(url: string, given?: string): Promise<any> {
  const remote = await connectWebSocket({ url, token: given });
  onTestFinished(remote.close);
  return remote;
}

function rawSocket(url: string, headers = {}, protocols = [WEBSOCKET_PROTOCOL, tokenProtocol(token)]) {
  return new WebSocket(`${url}gateway`, protocols, { headers });
}

async function get(port: number, path: string, options = {}) {
  const [response] = await once(request({ host: "127.0.0.1", port, path, ...options }).end(), "response");
  return response.resume();
}

test("calls and events cross, with the token taken from the address", async () => {
  const { url, gateway } = await serve();
  const remote = await connect(`${url}#token=${encodeURIComponent(token)}`);
  const event = new Promise(remote.subscribe);
  gateway.emit({ type: "home.changed" });
  expect([await remote.call("echo", { a: 1 }), await event]).toEqual([{ a: 1 }, { type: "home.changed" }]);
});

test.each([undefined, "wrong", `${token}!`])("the token %s is refused", async (given) => {
  await expect(connect((await serve()).url, given)).rejects.toMatchObject({ code: "unauthorised" });
});

test("nothing sent without the token reaches the gateway", async () => {
  const { url, gateway } = await serve();
  const socket = rawSocket(url, {}, []);
  socket.on("open", () => socket.send('{"id":1,"method":"echo"}'));
  expect([(await once(socket, "close"))[0], gateway.calls]).toEqual([4401, []]);
});

test("a short token and a port in use are named", async () => {
  await expect(serve({ token: "" })).rejects.toThrow("at least 16 characters");
  const { port } = await serve();
  await expect(serve({ port })).rejects.toThrow(`Port ${port} is in use`);
});

test.each([
  ["an SSH tunnel on another port", { host: "localhost:9000", origin: "http://localhost:9000" }],
  ["IPv6", { host: "[::1]:9000", origin: "http://[::1]:9000" }],
  ["a named proxy that keeps Host", { host: "tidemark.example", origin: "https://tidemark.example" }],
  ["a named proxy that rewrites Host", { origin: "https://tidemark.example" }],
])("%s is let in", async (_name, headers) => {
  const socket = rawSocket((await serve()).url, headers);
  expect(String((await once(socket, "message"))[0])).toBe('{"type":"ready"}');
});

test.each([
  ["another site", { origin: "https://other.example" }],
  ["another local port", { host: "localhost:9000", origin: "http://localhost:3000" }],
  ["a sandboxed frame", { origin: "null" }],
  ["a name that was not listed", { host: "other.example", origin: "http://other.example" }],
  ["a name that only starts like ours", { host: "localhost.other.example" }],
])("%s is refused even with the token", async (_name, headers) => {
  await expect(once(rawSocket((await serve()).url, headers), "open")).rejects.toThrow("403");
});

test("only the interface's own files are served, under the content policy", async () => {
  const { port } = await serve();
  const page = await get(port, "/?any");
  expect([page.statusCode, page.headers["content-type"]]).toEqual([200, "text/html; charset=utf-8"]);
  expect(page.headers["content-security-policy"]).toContain("default-src 'none'");
  for (const path of ["/../private.js", "/%2e%2e/private.js", "/..%2fprivate.js", "//", "/%"]) {
    expect((await get(port, path)).statusCode, path).toBe(404);
  }
  expect((await get(port, "/", { method: "POST" })).statusCode).toBe(405);
  expect((await get(port, "/", { headers: { host: "other.example" } })).statusCode).toBe(403);
});

test("an oversized message or a flood ends that connection alone", async () => {
  const { url, gateway } = await serve();
  const bystander = await connect(url, token);
  const large = rawSocket(url);
  large.on("open", () => large.send(" ".repeat(MAX_REQUEST_BYTES + 1)));
  expect((await once(large, "close"))[0]).toBe(1009);

  const flood = rawSocket(url);
  await once(flood, "open");
  for (let id = 0; id < 2 * MAX_REQUESTS_PER_SECOND; id++) flood.send(JSON.stringify({ id, method: "hold" }));
  expect([(await once(flood, "close"))[0], gateway.calls.length]).toEqual([1008, MAX_REQUESTS_PER_SECOND]);
  expect(await bystander.call("name", {})).toBe("gateway");
});

test("one client too many is told so, and gets in once another has left", async () => {
  const { url } = await serve();
  const [first] = await Promise.all(Array.from({ length: MAX_CLIENTS }, () => connect(url, token)));
  await expect(connect(url, token)).rejects.toThrow("too many connections");
  first.close();
  await expect.poll(async () => (await connect(url, token)).call("name", {})).toBe("gateway");
});

test("a request of too many values is refused unparsed, and the link stays", async () => {
  const { url, gateway } = await serve();
  const remote = await connect(url, token);
  await expect(remote.call("echo", Array(100_001).fill(0))).rejects.toThrow("100,000 values");
  expect([await remote.call("name", {}), gateway.calls]).toEqual(["gateway", ["name"]]);
});

test("a client reconnects after a drop, and gives up only when the token has changed", async () => {
  const first = await serve();
  const remote = await connect(first.url, token);
  const states: string[] = [];
  remote.onState((state) => states.push(state));

  await first.close();
  await expect.poll(remote.state).toBe("reconnecting");
  await expect(remote.call("echo", {})).rejects.toMatchObject({ code: "disconnected" });
  const second = await serve({ port: first.port });
  await expect.poll(remote.state).toBe("connected");
  expect(await remote.call("echo", [2])).toEqual([2]);

  await second.close();
  await serve({ port: first.port, token: "another token altogether" });
  await expect.poll(() => states).toEqual(["reconnecting", "connected", "reconnecting", "unauthorised"]);
});

test("a link that has gone silent counts as dropped", async () => {
  const { url } = await serve();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const remote = await connect(url, token);
  const call = remote.call("hold", {});
  vi.advanceTimersByTime(3 * HEARTBEAT_MS);
  await expect(call).rejects.toMatchObject({ code: "disconnected" });
  expect(remote.state()).toBe("reconnecting");
});
