import { expect, test } from "vitest";
import { user } from "../../testing/entries.ts";
import { TestHome } from "../../testing/home.ts";

test("a filter matches titles that were never listed, and a session can be located", async () => {
  const home = new TestHome();
  const keyOf = (at: number) => `agent:main:dashboard:${String(at).padStart(16, "a")}`;
  home.addSession(keyOf(0), [user("Plan the week")], { updatedAt: 3 });
  home.addSession(keyOf(1), [user("Which café opens first?")], { updatedAt: 2 });
  home.addSession(keyOf(2), [user("Is the cafe closed?")], { updatedAt: 1, archivedAt: 1 });
  const { call } = await home.open();
  expect((await call("sessions.list", { filter: "CAFE", limit: 0 })).counts).toMatchObject({ recent: 1, archived: 1 });
  const locate = async (filter: string) =>
    (await call("sessions.list", { filter, limit: 0, locate: keyOf(1) })).located;
  expect([await locate(""), await locate("week")]).toEqual([{ group: "recent", position: 1 }, undefined]);
});
