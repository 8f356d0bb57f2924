import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TestHome } from "../testing/home.ts";
import { HomeConfig } from "./config.ts";

test("tidemark.json overlays openclaw.json, as people write them", () => {
  const home = new TestHome({ agents: { defaults: { compaction: { maxActiveTranscriptBytes: "20MB" } } } });
  home.write(
    "openclaw.json",
    "\uFEFF// mine\r\n{ theirs: 1, session: { maintenance: { pruneAfter: 7 } },\r\n agents: { defaults: { compaction: { mode: 'Safeguard', enabled: false, } } } }",
  );
  const { agents, session } = new HomeConfig(home.path).get();
  expect(agents.defaults.compaction).toMatchObject({
    mode: "safeguard",
    enabled: false,
    maxActiveTranscriptBytes: 20 * 2 ** 20,
  });
  expect(session.maintenance.pruneAfter).toBe(7 * 86_400_000);
});

test.each([
  [
    "openclaw.json",
    "{agents:{defaults:{compaction:{reserveTokens:'lots'}}}}",
    "openclaw.json: agents.defaults.compaction.reserveTokens should be a whole number",
  ],
  [
    "tidemark.json",
    "{session:{maintenance:{pruneAfter:'soon'}}}",
    'tidemark.json: session.maintenance.pruneAfter should be a duration such as "30d"',
  ],
  ["tidemark.json", "{session:{maintenance:{maxDiskBytes:'12 apples'}}}", "maxDiskBytes should be a size"],
  ["openclaw.json", "{session:", "openclaw.json cannot be read"],
])("a bad %s is named with its key, and sessions can still be browsed", async (file, content, message) => {
  const home = new TestHome();
  home.write(file, content);
  home.addSession("agent:main:main");
  const gateway = await home.open();
  expect((await gateway.call("home.status", {})).problems).toEqual([
    { kind: "config", message: expect.stringContaining(message) },
  ]);
  expect((await gateway.call("sessions.list", {})).sessions).toHaveLength(1);
  await expect(gateway.call("compaction.run", { key: "main" })).rejects.toThrow(message);
});

test("settings are written to tidemark.json alone, checked first, and shown without secrets", async () => {
  const home = new TestHome();
  const theirs = JSON.stringify({
    gateway: { auth: { token: "hush" } },
    models: { providers: { p: { apiKey: "hush", models: [{ id: "m", headers: { a: "hush" } }] } } },
  });
  const base = home.write("openclaw.json", theirs);
  const gateway = await home.open();
  const set = (path, value) => gateway.call("settings.set", { changes: [{ path: path.split("."), value }] });
  const view = await set("agents.defaults.compaction.keepRecentTokens", 500);
  expect(view.origins["agents.defaults.compaction.keepRecentTokens"]).toBe("tidemark.json");
  expect(JSON.stringify(view)).not.toContain("hush");
  await expect(set("agents.defaults.compaction.mode", "fast")).rejects.toThrow("one of default, safeguard");
  await expect(set("plugins.modules", ["x.js"])).rejects.toThrow("cannot be changed from here");
  await set("agents.defaults.compaction.keepRecentTokens", null);
  expect(JSON.parse(readFileSync(`${home.path}/tidemark.json`, "utf8"))).toEqual({});
  expect(readFileSync(base, "utf8")).toBe(theirs);
});

test("a config file of over 4 MB is refused before it is parsed", async () => {
  const home = new TestHome();
  home.write("openclaw.json", `{${" ".repeat(5_000_000)}}`);
  const { problems } = await (await home.open()).call("home.status", {});
  expect(problems).toMatchObject([{ kind: "config", message: expect.stringContaining("larger than 4 MB") }]);
});
