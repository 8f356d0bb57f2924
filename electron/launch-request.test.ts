import { resolve } from "node:path";
import { expect, test } from "vitest";
import { readLaunchRequest } from "./launch-request.ts";

const read = (args: string[], env = {}) => readLaunchRequest(args, env, resolve("dist"));

test("the app's folder and Chromium's switches ask for nothing", () => {
  expect(read(["--inspect=0", "-r", "hook.cjs", "dist", "--no-sandbox"])).toEqual({});
});

test("--home, in either spelling, wins over TIDEMARK_HOME", () => {
  expect(read(["dist"], { TIDEMARK_HOME: "b" })).toEqual({ home: resolve("b") });
  expect(read(["dist", "--home", "a"], { TIDEMARK_HOME: "b" })).toEqual({ home: resolve("a") });
  expect(read(["--home=a b"], { TIDEMARK_HOME: "b" })).toEqual({ home: resolve("a b") });
});

test("a file is made absolute, since another instance has another working folder", () => {
  expect(read(["dist", "--no-sandbox", "chat.jsonl"])).toEqual({ path: resolve("chat.jsonl") });
});
