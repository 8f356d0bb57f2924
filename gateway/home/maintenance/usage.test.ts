import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { AgedHome, resetName } from "../../testing/aged-home.ts";

test("disk use is told by kind, agent and session, and each byte once", async () => {
  const home = new AgedHome();
  const [notes, small, gone] = ["notes", "small", "gone"].map(
    (name) => statSync(home.add(name, 1, { usageFamilySessionIds: [`${name}0`] })).size,
  );
  home.addFile(resetName("notes0", 2), 2, "x".repeat(1000));
  home.addFile("notes.trajectory.jsonl", 1, "x".repeat(200));
  home.addFile("orphan.jsonl", 1, "x".repeat(30));
  home.write("agents/work/sessions/sessions.json", "{}");
  const { call } = await home.open();
  await call("sessions.delete", { key: "gone" });
  const other = statSync(home.storePath()).size;
  const kinds = { current: notes + small, earlier: 1000, trajectory: 200, unreferenced: 30, trash: gone, other };
  const bytes = Object.values(kinds).reduce((sum, part) => sum + part);
  expect(await call("storage.usage", { limit: 1 })).toMatchObject({
    bytes: bytes + 2,
    agents: [
      { id: "main", sessionCount: 2, bytes, kinds },
      { id: "work", sessionCount: 0, bytes: 2 },
    ],
    sessions: [{ key: "agent:main:notes", bytes: notes + 1200 }],
  });
});
