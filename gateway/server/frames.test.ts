import { PassThrough } from "node:stream";
import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { GatewayError } from "../contract/errors.ts";
import { MAX_REQUEST_BYTES } from "../contract/frames.ts";
import { createChannelClient, NotStartedError } from "../shared/channel-client.ts";
import { channelPair, scriptedGateway } from "../testing/transport.ts";
import { lineChannel } from "./line-channel.ts";
import { serveChannel } from "./serve-channel.ts";

const seeded = { seed: 7, numRuns: 300 };

function connected() {
  const pair = channelPair();
  const gateway = scriptedGateway();
  return { ...pair, gateway, served: serveChannel(gateway, pair.far), client: createChannelClient(pair.near) as any };
}

const nearlyFrames = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.json(),
  fc
    .record(
      {
        id: fc.oneof(fc.integer(), fc.jsonValue()),
        type: fc.constantFrom("result", "error", "event", "__proto__", 7),
        method: fc.oneof(fc.constant("echo"), fc.jsonValue()),
        params: fc.jsonValue(),
        error: fc.jsonValue(),
        event: fc.jsonValue(),
      },
      { requiredKeys: [] },
    )
    .map((frame) => JSON.stringify(frame)),
);

test("any JSON value crosses unchanged", async () => {
  const { client } = connected();
  await fc.assert(
    fc.asyncProperty(fc.jsonValue({ stringUnit: "binary" }), async (value) => {
      expect(JSON.stringify(await client.call("echo", { value }))).toBe(JSON.stringify({ value }));
    }),
    seeded,
  );
});

test("the server answers any text exactly once", async () => {
  await fc.assert(
    fc.asyncProperty(nearlyFrames, async (text) => {
      const { near, far } = channelPair();
      const served = serveChannel(scriptedGateway(), far);
      const replies: string[] = [];
      near.onMessage((reply) => replies.push(JSON.parse(reply).type));
      near.send(text);
      await Promise.all(served.running());
      expect([["result"], ["error"]]).toContainEqual(replies);
    }),
    seeded,
  );
});

test("whatever a server sends, a call ends in a GatewayError once the channel closes", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(nearlyFrames), async (texts) => {
      const { near, far, close } = channelPair();
      const call = createChannelClient(near).call("home.status", {});
      for (const text of texts) far.send(text);
      close();
      await expect(call).rejects.toBeInstanceOf(GatewayError);
    }),
    seeded,
  );
});

test("lines are rebuilt however their bytes are split", async () => {
  const texts = fc.array(fc.string({ unit: "grapheme" }).map((text) => JSON.stringify(text)));
  await fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 1, max: 9 }), async (sent, step) => {
      const stream = new PassThrough();
      const received: string[] = [];
      lineChannel(stream).onMessage((line) => received.push(line));
      const bytes = Buffer.from(`${sent.map((line) => `${line}\n`).join("")}torn`);
      for (let at = 0; at < bytes.length; at += step) stream.write(bytes.subarray(at, at + step));
      await new Promise((resolve) => stream.end().on("end", resolve));
      expect(received).toEqual(sent);
    }),
    seeded,
  );
});

test("a line at the limit passes, and one byte more ends the connection", async () => {
  const stream = new PassThrough();
  const received: string[] = [];
  lineChannel(stream, 4).onMessage((line) => received.push(line));
  stream.write("1234\n12345\nnext\n");
  await tick();
  expect([received, stream.destroyed]).toEqual([["1234"], true]);
});

test("an error keeps its code and details", async () => {
  await expect(connected().client.call("fail", {})).rejects.toMatchObject({
    code: "model",
    details: { offerDigest: true },
  });
});

test("an oversized request is refused before it is sent", async () => {
  const { client, gateway } = connected();
  await expect(client.call("echo", "é".repeat(MAX_REQUEST_BYTES / 2))).rejects.toMatchObject({ code: "too-large" });
  expect(gateway.calls).toEqual([]);
});

test("a leaving server answers what it started, and says that it never started the rest", async () => {
  const { client, gateway, served } = connected();
  const started = client.call("hold", {});
  void served.finish();
  const late = client.call("echo", {});
  gateway.release();
  await expect(late).rejects.toBeInstanceOf(NotStartedError);
  expect(await started).toBe("released");
  expect(gateway.calls).toEqual(["hold"]);
});

test("a call cut off by a drop is not reported as safe to repeat", async () => {
  const { client, close } = connected();
  const call = client.call("hold", {}).catch((error) => error);
  close();
  expect(await call).toMatchObject({ code: "disconnected" });
  expect(await call).not.toBeInstanceOf(NotStartedError);
});
