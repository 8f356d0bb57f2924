import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { user } from "../testing/entries.ts";
import { TestHome } from "../testing/home.ts";

test("a transcript on screen stays watched, however many others are opened", async () => {
  const home = new TestHome();
  const keys = Array.from({ length: 20 }, (_, index) => `agent:main:s${index}`);
  const files = keys.map((key) => home.addSession(key, [user("Hello")]));
  const gateway = await home.open({ resident: true });
  await gateway.call("home.watch", { key: "s0" });
  for (const key of keys) await gateway.call("transcript.page", { key });
  // Files are announced once when watching begins.
  await sleep(1200);

  const changed = [];
  gateway.subscribe((event) => event.type === "transcript.changed" && changed.push(event.key));
  appendFileSync(files[0], `${JSON.stringify({ id: "late", ...user("From another program") })}\n`);
  await expect.poll(() => changed, { timeout: 5000 }).toContain(keys[0]);
});

test("a gateway that starts its features late still notices what changed after its first list", async () => {
  const home = new TestHome();
  home.addSession("agent:main:first", [user("Hello")]);
  const gateway = await home.open({ resident: true, lazy: true });
  await gateway.call("sessions.list", {});
  const events = [];
  gateway.subscribe(({ type }) => events.push(type));
  home.addSession("agent:main:second", [user("Hello")]);
  await expect.poll(() => events, { timeout: 5000 }).toContain("sessions.changed");
});
