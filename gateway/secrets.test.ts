import { expect, test } from "vitest";
import { maskSecrets } from "./secrets.ts";
import { excerptOf } from "./text.ts";

const random = "Zq3vT8xw1LmN5pR7sK2dF9hJ4bC6gY0aEuWi";

test.each([
  [`key sk-ant-api03-${random}.`, "key [secret]."],
  [`ghp_${random}`, "[secret]"],
  [`Authorization: Bearer ${random}`, "Authorization: Bearer [secret]"],
  ["postgres://app:tide-pool@db.example/x", "postgres://app:[secret]@db.example/x"],
  [`{"apiKey": "${random}"}`, '{"apiKey": "[secret]"}'],
  ["DB_PASSWORD=hunter22 next", "DB_PASSWORD=[secret] next"],
  ["my password is hunter22", "my password is [secret]"],
  [`-----BEGIN RSA PRIVATE KEY-----\n${random}\n-----END RSA PRIVATE KEY----- after`, "[secret] after"],
])("masks %s", (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
});

test.each([
  "const token = readToken(file2);",
  "maxTokens: 128000, token: string",
  "the task-management-dashboard-component is done",
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
  "The password is required.",
])("leaves alone: %s", (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test("a secret that lies across a cut is still masked", () => {
  expect(excerptOf(`0123456789 sk-${random}`, 20).text).toBe("0123456789 [secret]");
});
