import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { user } from "../testing/entries.ts";
import { TestHome, transcriptText } from "../testing/home.ts";

test("a file sent in pieces is imported, and nothing of it stays behind", async () => {
  const gateway = await new TestHome().open();
  const file = Buffer.from(transcriptText([user("Olá, 世界")]));
  const { path } = await gateway.call("upload.start", { name: "Trip notes.jsonl", bytes: file.length });
  for (let at = 0; at < file.length; at += 7)
    await gateway.call("upload.append", { path, data: file.subarray(at, at + 7).toString("base64") });
  expect(readFileSync(path)).toEqual(file);
  expect((await gateway.call("sessions.import", { file: path })).session.key).toBe("agent:main:trip-notes");
  await gateway.close();
  expect(existsSync(dirname(path))).toBe(false);
});

test("an upload stays within its own file and its stated size", async () => {
  const home = new TestHome();
  const gateway = await home.open();
  const { path } = await gateway.call("upload.start", { name: "../../notes.jsonl", bytes: 2 });
  expect(dirname(dirname(path))).toBe(gateway.core.folders.cache);
  await expect(gateway.call("upload.append", { path, data: "AAAA" })).rejects.toMatchObject({ code: "too-large" });
  const other = home.write("notes.txt", "Mine");
  await expect(gateway.call("upload.append", { path: other, data: "AA==" })).rejects.toMatchObject({
    code: "not-found",
  });
  await gateway.call("upload.discard", { path: other });
  expect(readFileSync(other, "utf8")).toBe("Mine");
  await expect(gateway.call("upload.start", { name: "a", bytes: 2 ** 32 })).rejects.toMatchObject({
    code: "too-large",
  });
});
