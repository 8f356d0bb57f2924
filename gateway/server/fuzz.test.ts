import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { methods } from "../contract/gateway.ts";
import { createSampleHome } from "../sample/sample-home.ts";
import { createChannelClient } from "../shared/channel-client.ts";
import { TestHome } from "../testing/home.ts";
import { channelPair } from "../testing/transport.ts";
import { serveChannel } from "./serve-channel.ts";

const KEY = "agent:main:portugal";
const seeded = { seed: Number(process.env.FUZZ_SEED ?? 11), numRuns: Number(process.env.FUZZ_RUNS ?? 1000) };

/** Those that stay inside the home whatever they are given: no path, address or program is among their parameters. */
const CONTAINED = /^(transcript\.|compaction\.|context\.(?!file)|sessions\.(list|records|get|patch|timeline)$)/;
const AWKWARD = ["__proto__", "constructor", "", " ", "../..", "\0", "\ud800", "*", "agent::", "agent:main:"];

async function connect() {
  const home = new TestHome();
  await createSampleHome(home.path, Date.now(), home.env);
  const { near, far } = channelPair();
  serveChannel(await home.open(), far);
  return { home, near, client: createChannelClient(near) as any };
}

/** Mostly of the right type, so that calls get past the schema and into their handlers. */
function valuesFor(schema, texts: Record<string, string[]>, name = ""): fc.Arbitrary<unknown> {
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map((choice) => valuesFor(choice, texts)));
  if (schema.type === "string") {
    const likely = fc.constantFrom(...(texts[name] ?? texts.entryId!));
    return fc.oneof({ arbitrary: likely, weight: 6 }, fc.constantFrom(...AWKWARD));
  }
  if (schema.type === "array") return fc.array(valuesFor(schema.items, texts), { maxLength: 3 });
  if (schema.type === "boolean") return fc.boolean();
  if (/integer|number/.test(schema.type)) return fc.constantFrom(0, 1, 32, 500, 1e6, Number.MAX_SAFE_INTEGER);
  if (!schema.properties) return fc.jsonValue();
  const fields = Object.entries(schema.properties).map(([name, field]) => [name, valuesFor(field, texts, name)]);
  return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
}

test("every method refuses parameters of the wrong shape, and so does a method that is none", async () => {
  const { client } = await connect();
  for (const method of Object.keys(methods)) {
    for (const params of [7, "text", [], { unheardOf: 1 }]) {
      await expect(client.call(method, params), method).rejects.toMatchObject({ code: "invalid" });
    }
  }
  for (const method of AWKWARD) await expect(client.call(method, {})).rejects.toMatchObject({ code: "invalid" });
});

test.each([
  [90_000, "invalid"],
  [100_000, "too-large"],
])("a request nested %d deep is refused as %s", async (depth, code) => {
  const { near } = await connect();
  const reply = new Promise<string>(near.onMessage);
  near.send(`{"id":1,"method":"sessions.get","params":{"key":${"[".repeat(depth)}${"]".repeat(depth)}}}`);
  expect(JSON.parse(await reply)).toMatchObject({ id: 1, error: { code } });
});

test("no sequence of odd but well-formed calls meets a bug or damages the home", { timeout: 300_000 }, async () => {
  const { home, client } = await connect();
  const { entries, transcriptId } = await client.call("transcript.page", { key: KEY });
  const texts = { key: [KEY, KEY.toUpperCase()], transcriptId: [transcriptId], entryId: entries.map(({ id }) => id) };
  const calls = Object.entries(methods)
    .filter(([name]) => CONTAINED.test(name))
    .map(([name, { params }]) =>
      fc.tuple(fc.constant(name), valuesFor(z.toJSONSchema(params, { io: "input" }), texts)),
    );

  let answered = 0;
  const bugs = new Map<string, unknown>();
  for (const [method, params] of fc.sample(fc.oneof(...calls), seeded)) {
    await client.call(method, params).then(
      () => answered++,
      ({ code, message }) => ["internal", "storage"].includes(code) && bugs.set(`${method}: ${message}`, params),
    );
  }
  expect(Object.fromEntries(bugs)).toEqual({});
  expect(answered).toBeGreaterThan(seeded.numRuns / 10);

  const reopened = await home.open();
  expect((await reopened.call("home.status", {})).problems).toEqual([]);
  expect((await reopened.call("transcript.info", { key: KEY })).problems).toEqual([]);
});
