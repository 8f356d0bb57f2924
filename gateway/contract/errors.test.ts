import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { jobDraft } from "./automation.ts";
import { GatewayError, listRemedies, toWireError } from "./errors.ts";
import { describeIssues } from "./method.ts";

test("a failed system call is put into words, with what to do", async () => {
  const { message } = toWireError(await readFile(tmpdir()).catch((error) => error));
  expect(message).toMatch(/^A folder stands where a file should be \(EISDIR\).*move the folder away\.$/);
  const failed = (code) => toWireError(Object.assign(new Error(code), { code, syscall: "open", path: "/a" }));
  expect(failed("ENOSPC").remedies).toEqual([{ kind: "free-space" }]);
  expect(failed("EACCES").remedies).toEqual([{ kind: "show-file", path: "/a" }]);
});

test("an error without remedies of its own has those of its code", () => {
  expect(listRemedies(toWireError(new TypeError("Oops")))).toEqual([{ kind: "report" }]);
  expect(listRemedies(toWireError(new GatewayError("no-model", "None.")))).toEqual([{ kind: "model-settings" }]);
});

test("bad input is described in sentences, which name a field only when they need to", () => {
  const { error } = jobDraft.safeParse({ name: "", message: 5, schedule: { kind: "every", everyMs: 1 } });
  expect(describeIssues(error)).toMatch(
    /^A job needs a name\. Invalid.* \(in "message"\)\. A job runs once a minute at most\.$/,
  );
});
