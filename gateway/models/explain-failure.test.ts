import { createServer } from "node:http";
import { describe, expect, test } from "vitest";
import { startModelServer } from "../../e2e/support/model-server.ts";
import { ask, listen, openModels } from "../testing/models.ts";

const page = (title) => `<!DOCTYPE html><html><head><title>${title}</title></head><body>Billing, credits</body></html>`;
const json = (message) => JSON.stringify({ error: { message } });

async function answering(status, body) {
  const type = body.startsWith("<") ? "text/html" : "application/json";
  const server = createServer((_, response) => response.writeHead(status, { "content-type": type }).end(body));
  return `http://127.0.0.1:${await listen(server)}`;
}

async function openOffice(url, settings = {}) {
  const models = openModels(
    { models: { providers: { office: { baseUrl: `${url}/v1`, ...settings } } } },
    { trusted: [url] },
  );
  await models.handlers["models.setKey"]({ provider: "office", key: "key-of-the-office" });
  return models;
}

const failureOf = (models) => models.complete(["office/big"], ask(), { retries: 0 }).catch((error) => error);

describe.each(["openai-completions", "anthropic-messages"])("over %s", (api) => {
  test.each([
    [401, "Unauthorized", /^office refused the key \(HTTP 401\)\. Enter a valid key\.$/, "set-key"],
    [401, "", /^office refused the key \(HTTP 401\)\./, "set-key"],
    [403, json("Forbidden"), /does not allow the key to use big/, "set-key"],
    [402, "", /credit or allowance with office is used up/, "choose-model"],
    [404, json("The model `big` does not exist"), /has no model called big/, "choose-model"],
    [404, '{"detail":"Not Found"}', /No model server was found.*ends in \/v1/, "edit-server"],
    [429, "", /limiting how often.*Wait a little/, "choose-model"],
    [500, "", /overloaded or out of order \(HTTP 500\)\. Try again soon/, "choose-model"],
    [502, page("502 Bad Gateway"), /overloaded or out of order \(HTTP 502\)\./, "choose-model"],
    [403, page("Blocked by policy"), /A web page answered.*Blocked by policy.*firewall/, "edit-server"],
    [200, page("Sign in"), /A web page answered/, "edit-server"],
    [500, json("model requires more system memory (9 GiB) than is available"), /too little memory/, "model-settings"],
    [
      422,
      '{"detail":"Unknown field: store"}',
      /did not accept the request \(HTTP 422: Unknown field: store\)/,
      "choose-model",
    ],
    [400, json("Stopped by the content filter"), /declined to answer.*Reword/, "choose-model"],
  ])("%i %s is put into words, with its cure", async (status, body, words, remedy) => {
    const error = await failureOf(await openOffice(await answering(status, body), { api }));
    expect(error.message).toMatch(words);
    expect(error.message).not.toMatch(/[<{]|no body/);
    expect(error.details.remedies[0].kind).toBe(remedy);
  });

  test("a stopped server is named plainly", async () => {
    const server = await startModelServer();
    await server.close();
    const error = await failureOf(await openOffice(server.url, { api }));
    expect(error.message).toMatch(/^Nothing answers at http:\S+ \(.*ECONNREFUSED.*\)\. Start the server, or correct/);
    expect(error.details.remedies).toEqual([{ kind: "edit-server", provider: "office" }]);
  });
});

test("entering a key is not offered where config's key would still be used", async () => {
  const error = await failureOf(await openOffice(await answering(401, ""), { apiKey: "in-config" }));
  expect(error.message).toContain("Correct the apiKey of office in the data folder's config");
  expect(error.details.remedies).toEqual([{ kind: "choose-model" }]);
});

test("Find models and Test tell a wrong key from a missing server, and never repeat the key", async () => {
  const url = await answering(401, json("Incorrect key: key-of-the-office"));
  const { handlers } = await openOffice(url);
  const remedies = [{ kind: "set-key", name: "office" }];
  const message = expect.stringMatching(/refused the key \(HTTP 401: Incorrect key: (?!key-of)/);
  await expect(handlers["models.discover"]({ provider: "office" })).rejects.toMatchObject({
    message,
    details: { remedies },
  });
  await expect(handlers["models.discover"]({ baseUrl: url, apiKey: "key-of-the-office" })).rejects.toMatchObject({
    message,
  });
  await expect(handlers["models.discover"]({ baseUrl: url })).rejects.toThrow("asks for a key");
  expect(await handlers["models.test"]({ model: "office/big" })).toMatchObject({ ok: false, message, remedies });
});
