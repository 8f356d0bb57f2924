import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { user } from "../../testing/entries.ts";
import { TestHome, transcriptText } from "../../testing/home.ts";

const key = "agent:main:main";

test("a legacy checkpoint file is readable for as long as the row refers to it", async () => {
  const home = new TestHome();
  const [sessionFile] = ["Referenced", "Stray"].map((text) =>
    home.write(`agents/main/sessions/s.checkpoint.${randomUUID()}.jsonl`, transcriptText([user(text)], "s")),
  );
  const checkpoint = {
    checkpointId: "c",
    preCompaction: { sessionId: "s", sessionFile },
    postCompaction: { sessionId: "s" },
  };
  home.addSession(key, [user("Current")], { sessionId: "s", compactionCheckpoints: [checkpoint] });
  const gateway = await home.open();
  const timeline = await gateway.call("sessions.timeline", { key });
  const pages = await Promise.all(
    timeline.map(({ transcriptId }) => gateway.call("transcript.page", { key, transcriptId })),
  );
  const words = JSON.stringify(pages).match(/Referenced|Stray|Current/g);
  expect(new Set(words)).toEqual(new Set(["Referenced", "Current"]));
});
