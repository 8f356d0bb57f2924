import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { openGateway } from "../../gateway/gateway.ts";
import { openTranscriptFile } from "../../gateway/sources/open-file.ts";
import { randomTranscript } from "../../gateway/testing/random-transcript.ts";
import { SAMPLES } from "../../gateway/testing/samples.ts";
import { rebuildContext } from "../../gateway/views/context/rebuild.ts";
import { ensurePeer, ensurePeerNode } from "./install.ts";

/** Opens each file with OpenClaw's public session API, and prints its leaf and each message's role and text. */
const ASK_OPENCLAW = `
  import { createRequire } from "node:module";
  import { writeFileSync } from "node:fs";
  import { pathToFileURL } from "node:url";
  const [peer, output, ...files] = process.argv.slice(1);
  const api = createRequire(peer + "/package.json").resolve("openclaw/plugin-sdk/agent-sessions");
  const { SessionManager } = await import(pathToFileURL(api));
  const contexts = files.map((file) => {
    const session = SessionManager.open(file);
    return { leafId: session.getLeafId(), messages: session.buildSessionContext().messages };
  });
  writeFileSync(output, JSON.stringify(contexts));
  process.exit(0);`;

async function expectSameContexts(folder: string, files: string[]) {
  const ours = [];
  for (const file of files) {
    const { leafId, messages } = await rebuildContext(await openTranscriptFile(file));
    ours.push({ leafId, messages: messages.map(({ role, blocks }) => [role, blocks]) });
  }
  const output = join(folder, "theirs.json");
  const env = { HOME: folder, OPENCLAW_STATE_DIR: folder, TMPDIR: folder };
  execFileSync(
    ensurePeerNode(),
    ["--input-type=module", "-e", ASK_OPENCLAW, ensurePeer("2026.7.1"), output, ...files],
    { env },
  );
  const theirs = JSON.parse(readFileSync(output, "utf8")).map(({ leafId, messages }) => ({
    leafId,
    messages: messages.map(({ role, summary, output, content = summary ?? output }) => [
      role,
      typeof content === "string" ? [{ type: "text", text: content }] : content,
    ]),
  }));
  const differing = files.filter((_, at) => JSON.stringify(ours[at]) !== JSON.stringify(theirs[at]));
  const [first] = differing.map((file) => files.indexOf(file));
  expect(ours[first], `${differing.length} of ${files.length} differ, first ${differing[0]}`).toEqual(theirs[first]);
}

function scratch() {
  const folder = test.info().outputPath();
  mkdirSync(folder, { recursive: true });
  return folder;
}

function writeRandom(folder: string, count: number) {
  const texts = fc.sample(randomTranscript, { seed: 7, numRuns: count }).sort((a, b) => a.length - b.length);
  return texts.map((text, at) => {
    writeFileSync(join(folder, `${at}.jsonl`), text);
    return join(folder, `${at}.jsonl`);
  });
}

test("OpenClaw rebuilds the same context from 500 random trees", async () => {
  const folder = scratch();
  await expectSameContexts(folder, writeRandom(folder, 500));
});

for (const truncateAfterCompaction of [false, true]) {
  test(`OpenClaw rebuilds the same context after our compaction and undo (successor files: ${truncateAfterCompaction})`, async () => {
    const folder = scratch();
    const gateway = await openGateway({ home: join(folder, "home"), env: { TIDEMARK_USER_DIR: join(folder, "user") } });
    const path = ["agents", "defaults", "compaction", "truncateAfterCompaction"];
    await gateway.call("settings.set", { changes: [{ path, value: truncateAfterCompaction }] });
    const listed = join(SAMPLES, "state-2026.7.expected.jsonl");
    const real = existsSync(listed)
      ? [
          ...readFileSync(listed, "utf8")
            .trim()
            .split("\n")
            .map((line) => join(SAMPLES, "state-2026.7", JSON.parse(line).file)),
          join(SAMPLES, "pi-coding-session.jsonl"),
        ]
      : [];
    const snapshots = [];
    for (const file of [...real, ...writeRandom(folder, 100)]) {
      for (const keepTokens of [0, 100]) {
        const { key } = (await gateway.call("sessions.import", { file })).session;
        const snapshot = async () => {
          snapshots.push(join(folder, `snapshot-${snapshots.length}.jsonl`));
          copyFileSync((await gateway.call("transcript.info", { key })).location, snapshots.at(-1));
        };
        const compacted = await gateway
          .call("compaction.run", { key, keepTokens })
          .catch((error) => expect(error.code).toBe("nothing-to-do"));
        if (!compacted) continue;
        await snapshot();
        await gateway.call("compaction.undo", { key });
        await snapshot();
      }
    }
    await gateway.close();
    expect(snapshots.length).toBeGreaterThan(50);
    await expectSameContexts(folder, snapshots);
  });
}
