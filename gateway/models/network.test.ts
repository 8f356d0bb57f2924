import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startModelServer } from "../../e2e/support/model-server.ts";
import { ask, listen, openModels, serve } from "../testing/models.ts";
import { isLocalAddress } from "./address.ts";

/** This machine, in a spelling that counts as remote. So even a request that misses the proxy stays here. */
const REMOTE = "[::ffff:7f00:1]";

const forwardTo = (port) => (incoming, response) => {
  const { method, headers } = incoming;
  const path = new URL(incoming.url, "http://unused").pathname;
  const onward = request({ host: "127.0.0.1", port, path, method, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  incoming.pipe(onward);
};

/** Passes everything to one port of this machine. */
async function startProxy(port, { refuses = false } = {}) {
  const seen = [];
  const proxy = createServer((incoming, response) => {
    seen.push(incoming);
    if (refuses) response.writeHead(407).end();
    else forwardTo(port)(incoming, response);
  }).on("connect", (incoming, socket) => {
    seen.push(incoming);
    if (refuses) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const onward = connect(port, "127.0.0.1").on("error", () => socket.destroy());
    socket
      .on("error", () => onward.destroy())
      .pipe(onward)
      .pipe(socket);
  });
  return { host: `127.0.0.1:${await listen(proxy)}`, seen };
}

const call = (origin, env) =>
  openModels({ models: { providers: { mock: { baseUrl: `${origin}/v1` } } } }, { env }).complete(
    ["mock/model"],
    ask(),
    { retries: 0 },
  );

async function startBoth(options) {
  const { port } = new URL((await serve()).url);
  return { port, proxy: await startProxy(Number(port), options) };
}

// Only on Linux can a test stand in for the system's store. Node reads that once, so these come first.
describe.runIf(process.platform === "linux" && spawnSync("openssl", ["version"]).status === 0)("certificates", () => {
  let folder = "";
  const read = (name) => ({
    key: readFileSync(join(folder, `${name}.key`)),
    cert: readFileSync(join(folder, `${name}.pem`)),
  });

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "certificates-"));
    for (const name of ["installed", "unknown"]) {
      const command = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem -addext subjectAltName=IP:127.0.0.1,IP:::ffff:7f00:1`;
      execFileSync("openssl", command.split(" "), { cwd: folder, stdio: "ignore" });
    }
    vi.stubEnv("SSL_CERT_FILE", join(folder, "installed.pem"));
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  async function startSecure(name) {
    return listen(createSecureServer(read(name), forwardTo(new URL((await serve()).url).port)));
  }

  test("one that the system trusts is accepted, also through HTTPS_PROXY", async () => {
    const port = await startSecure("installed");
    expect((await call(`https://127.0.0.1:${port}`)).message.stopReason).toBe("stop");
    const proxy = await startProxy(port);
    await call(`https://${REMOTE}:${port}`, { HTTPS_PROXY: proxy.host });
    expect(proxy.seen.map(({ method }) => method)).toEqual(["CONNECT"]);
  });

  test("any other is refused, with what to do", async () => {
    await expect(call(`https://127.0.0.1:${await startSecure("unknown")}`)).rejects.toMatchObject({
      failure: { kind: "certificate" },
      message: expect.stringContaining("add that to the system's"),
    });
  });
});

test.each(["HTTP_PROXY", "http_proxy"])("a request goes through %s, with its password", async (name) => {
  const { port, proxy } = await startBoth();
  await call(`http://${REMOTE}:${port}`, { [name]: `me:secret@${proxy.host}` });
  expect(proxy.seen.map(({ headers }) => headers["proxy-authorization"])).toEqual([`Basic ${btoa("me:secret")}`]);
});

test("a local server, and a host in NO_PROXY, are reached directly", async () => {
  const { port, proxy } = await startBoth();
  await call(`http://127.0.0.1:${port}`, { HTTP_PROXY: proxy.host });
  // It cannot connect on a machine without IPv6.
  await call(`http://${REMOTE}:${port}`, { HTTP_PROXY: proxy.host, NO_PROXY: "*" }).catch(() => undefined);
  expect(proxy.seen).toEqual([]);
});

test.each(["http", "https"])("a proxy that refuses %s, or is down, is named without its password", async (scheme) => {
  const { port, proxy } = await startBoth({ refuses: true });
  const stopped = await startModelServer();
  await stopped.close();
  for (const host of [proxy.host, new URL(stopped.url).host]) {
    const { message } = await call(`${scheme}://${REMOTE}:${port}`, { HTTP_PROXY: `me:secret@${host}` }).catch(
      (error) => error,
    );
    expect(message).toContain(`The proxy at ${host} did not pass the request on`);
    expect(message).not.toContain("secret");
  }
});

test("a public IPv6 address is not local", () => {
  const hosts = ["[::1]", "[fd7a:115c::1]", "[2001:db8::1]"];
  expect(hosts.map((host) => isLocalAddress(`http://${host}`))).toEqual([true, true, false]);
});
