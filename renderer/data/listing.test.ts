import { expect, test } from "vitest";
import type { SessionSummary } from "../../gateway/contract/sessions.ts";
import { countRows, indexOfKey, type Listing, layOut, patchListing, rowAt } from "./listing.ts";

const session = (key: string, updatedAt: number, rest = {}) =>
  ({
    key,
    title: key,
    updatedAt,
    kind: "direct",
    group: "recent",
    pinned: false,
    archived: false,
    ...rest,
  }) as SessionSummary;
const slice = (sessions: SessionSummary[], count = sessions.length, offset = 0) => ({ sessions, count, offset });
const keys = (listing: Listing) =>
  Object.values(listing).map(({ sessions }) => sessions.map(({ key }) => key).join(""));

const listing: Listing = {
  pinned: slice([session("c", 5, { kind: "cron", group: "pinned", pinned: true })]),
  recent: slice([session("a", 9), session("b", 1)]),
  automated: slice([]),
  archived: slice([], 4),
};

test("a patch moves a row to where the gateway will put it, and changes nothing once it has", () => {
  const pinned = patchListing(listing, { key: "b", pinned: true });
  expect(keys(pinned)).toEqual(["bc", "a", "", ""]);
  expect(patchListing(pinned, { key: "b", pinned: true })).toEqual(pinned);
  expect(keys(patchListing(listing, { key: "c", pinned: false }))).toEqual(["", "ab", "c", ""]);
});

test("archiving clears the pin", () => {
  const { archived } = patchListing(listing, { key: "c", archived: true });
  expect(archived).toMatchObject({ count: 5, sessions: [{ key: "c", pinned: false, archived: true }] });
});

test("rows are numbered across headings, folded groups and stretches that are not loaded", () => {
  const far = { ...listing, recent: slice(listing.recent.sessions, 1000, 500) };
  const sections = layOut(far, { pinned: true, recent: true, automated: true, archived: false });
  expect(countRows(sections)).toBe(1004);
  expect(indexOfKey(sections, "b")).toBe(504);
  expect(rowAt(sections, 504)?.session?.key).toBe("b");
  expect(rowAt(sections, 3)).toMatchObject({ position: 0, session: undefined });
  expect(rowAt(sections, 1003)).toMatchObject({ position: -1, section: { group: "archived" } });
});

test("sub-agents follow their parent, whether or not that is loaded, and move with it", () => {
  const far = { ...listing, recent: slice(listing.recent.sessions, 1000, 500) };
  const open = { pinned: true, recent: true, automated: true, archived: false };
  const subtree = (key: string, position: number, ...subagents: string[]) => ({
    key,
    located: { group: "recent" as const, position },
    subagents: subagents.map((subagent) => ({ session: session(subagent, 0), depth: 1 })),
  });
  const subtrees = [subtree("a", 500, "a1", "a2"), subtree("unloaded", 7, "u1")];
  const sections = layOut(far, open, subtrees);
  expect(countRows(sections)).toBe(1007);
  const shown = [11, 504, 505, 506, 507].map((index) => rowAt(sections, index)?.session?.key);
  expect(shown).toEqual(["u1", "a", "a1", "a2", "b"]);
  expect(shown.map((key) => indexOfKey(sections, key))).toEqual([11, 504, 505, 506, 507]);

  const pinned = layOut(patchListing(far, { key: "a", pinned: true }), open, subtrees);
  expect([1, 2, 3, 4].map((index) => rowAt(pinned, index)?.session?.key)).toEqual(["a", "a1", "a2", "c"]);
  expect(countRows(pinned)).toBe(1007);
});
