import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { finished } from "node:stream";
import { json } from "node:stream/consumers";
import { type ErrorCode, toWireError } from "../../contract/errors.ts";
import { isSameSecret } from "../../server/same-secret.ts";
import { isAllowedHost } from "../../server/web-access.ts";
import type { Route } from "./webhook-routes.ts";

const MAX_BODY_BYTES = 256 * 1024;
const MAX_PER_MINUTE = 120;
const MAX_UNFINISHED = 32;
/** Above the other limits, since past this one a caller is not told why. */
const MAX_CONNECTIONS = 256;
const LINGER_MS = 5000;

const STATUS_OF_ERROR: Partial<Record<ErrorCode, number>> = {
  invalid: 400,
  "not-found": 404,
  conflict: 409,
  "too-large": 413,
  internal: 500,
};

export interface WebhookOptions {
  port: number;
  token: string;
  routes: Map<string, Route>;
  now: () => number;
}

type Answer = [status: number, body: Record<string, unknown>];

function refusal(status: number, error: string): Answer {
  return [status, { ok: false, error }];
}

/** Listens on loopback only. */
export async function listenForWebhooks({ port, token, routes, now }: WebhookOptions): Promise<Server> {
  // Apart, so that requests without the token cannot use up the allowance of those with it.
  const [admitsKnown, admitsStranger] = [rateLimit(now), rateLimit(now)];
  let unfinished = 0;

  function refuse({ headers, method }: IncomingMessage): Answer | undefined {
    if (!isAllowedHost(headers, [])) return refusal(403, "Address this server as 127.0.0.1 or localhost.");
    if (headers.origin !== undefined) return refusal(403, "Web pages may not call this server.");
    const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? headers["x-openclaw-token"] ?? "";
    const known = isSameSecret(String(given), token);
    if (!(known ? admitsKnown : admitsStranger)()) return refusal(429, `Over ${MAX_PER_MINUTE} requests a minute.`);
    if (!known) return refusal(401, "Send the token in the header Authorization: Bearer <token>.");
    if (method !== "POST") return refusal(405, "Only POST is allowed.");
    if (Number(headers["content-length"]) > MAX_BODY_BYTES) return tooLarge();
    return undefined;
  }

  async function accept(request: IncomingMessage): Promise<Answer> {
    const route = routes.get(request.url?.split("?")[0] ?? "");
    if (!route) return refusal(404, `The addresses are ${[...routes.keys()].join(", ")}.`);
    let body: unknown;
    try {
      body = await json(limited(request));
    } catch (error) {
      return error instanceof RangeError ? tooLarge() : refusal(400, "The body is not JSON.");
    }
    if (unfinished >= MAX_UNFINISHED) return refusal(429, `${MAX_UNFINISHED} earlier requests have not finished.`);
    unfinished++;
    const accepted = route(body);
    // The run history has the failure of a turn that nobody waits for.
    void Promise.allSettled([accepted.then(({ finished }) => finished)]).then(() => unfinished--);
    const { key, wait, finished: turn } = await accepted;
    if (!wait || !turn) return [202, { ok: true, key }];
    const { status, reply, error } = await turn;
    return [error ? 502 : 200, { ok: !error, key, status, reply, error: error?.message }];
  }

  const server = createServer({ requestTimeout: 30_000 }, async (request, response) => {
    const [status, body] = refuse(request) ?? (await accept(request).catch(failure));
    const text = `${JSON.stringify(body)}\n`;
    const headers = {
      "Content-Type": "application/json",
      "Content-Length": Buffer.byteLength(text),
      Connection: "close",
    };
    response.writeHead(status, status === 429 ? { ...headers, "Retry-After": "60" } : headers);
    response.write(text);
    // Closing on a caller that is still sending would break its pipe before it has read why.
    finished(request.resume(), { signal: AbortSignal.timeout(LINGER_MS) }, () => response.end());
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}

function failure(error: unknown): Answer {
  const { code, message } = toWireError(error);
  return refusal(STATUS_OF_ERROR[code] ?? 503, message);
}

function tooLarge(): Answer {
  return refusal(413, `A body may take ${MAX_BODY_BYTES / 1024} KB at most.`);
}

async function* limited(request: IncomingMessage): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw new RangeError();
    yield chunk;
  }
}

function rateLimit(now: () => number): () => boolean {
  let times: number[] = [];
  return () => {
    times = times.filter((time) => Math.abs(now() - time) < 60_000);
    return times.length < MAX_PER_MINUTE && times.push(now()) > 0;
  };
}
