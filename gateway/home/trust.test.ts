import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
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

test.each(["a setting", "a link"])(
  "a store that %s puts outside the home is written only once allowed",
  async (way) => {
    const other = new TestHome();
    const store = other.write("notes/sessions.json", "Not a store at all");
    const home = new TestHome({ session: way === "a setting" ? { store } : {} });
    if (way === "a link") symlinkSync(dirname(store), join(dirname(home.write("agents/main/x", "")), "sessions"));
    const gateway = await home.open();
    const trust = { kind: "store", subject: dirname(store) } as const;
    await expect(gateway.call("sessions.create", {})).rejects.toMatchObject({ details: { trust } });
    expect(readFileSync(store, "utf8")).toBe("Not a store at all");
    await gateway.call("home.trust", trust);
    const { key } = await gateway.call("sessions.create", {});
    expect(readFileSync(store, "utf8")).toContain(key);
  },
);
