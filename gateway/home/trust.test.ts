import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { TestHome } from "../testing/home.ts";

test("a home put in the place of one that we created is not trusted as ours", async () => {
  const home = new TestHome();
  const { trust } = (await home.open({ create: true })).core;
  const request = { kind: "plugin", subject: "plugin.js" } as const;
  expect(() => trust.require(request)).not.toThrow();
  rmSync(home.path, { recursive: true });
  home.write("tidemark/home.json", '{"formatVersion":1,"created":true}');
  expect(() => trust.require(request)).toThrow("asks once");
});
