import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { assistant } from "../../gateway/testing/entries.ts";
import { sessionsFolder } from "../support/plain-home.ts";
import { expect, test } from "./story.ts";

test("when OpenClaw starts on a home that we are writing, we stop, and nothing acknowledged is lost", async ({
  app,
  createPeer,
  openOurs,
}) => {
  test.slow();
  const key = "agent:main:notes";
  const { core, call } = await openOurs();
  // As its macOS service is set up.
  mkdirSync(join(app.home, "tmp"), { recursive: true });
  const peer = await createPeer({ version: "2026.7.1", env: { TMPDIR: join(app.home, "tmp") } });
  const { row } = await core.writer.create(key);
  const acknowledged: string[] = [];
  const writing = (async () => {
    for (;;) {
      const [entry] = await core.writer.append(key, [assistant("Still here.")]);
      acknowledged.push(entry?.id as string);
      await core.writer.update(key, () => ({ label: `After ${acknowledged.length}` }));
      await sleep(50);
    }
  })().catch((error) => error);
  await peer.start();
  expect(await writing).toMatchObject({ code: "read-only", message: expect.stringContaining("An OpenClaw gateway") });
  const read = () =>
    [join(sessionsFolder(app.home), "sessions.json"), row.sessionFile as string].map((path) =>
      readFileSync(path, "utf8"),
    );
  const before = read();
  await expect(core.writer.update(key, () => ({ label: "Refused" }))).rejects.toMatchObject({ code: "read-only" });
  await expect(call("doctor.run", {})).resolves.toMatchObject({ ok: true });
  expect(read()).toEqual(before);

  await peer.stop();
  await core.writer.append(key, [assistant("Back again.")]);
  expect(acknowledged.length).toBeGreaterThan(0);
  expect(acknowledged.filter((id) => !read()[1]?.includes(id))).toEqual([]);
});
