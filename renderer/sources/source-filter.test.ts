import { expect, test } from "vitest";
import type { SourceView } from "../../gateway/contract/sources.ts";
import { listProjects, narrowToOffered } from "./source-filter.ts";

const source = (id: string, ...paths: string[]) =>
  ({
    id,
    enabled: true,
    sessionCount: paths.length,
    projects: paths.map((path) => ({ path, sessionCount: 1 })),
  }) as SourceView;
const sources = [source("a", "/work/shop", "/work/api"), source("b", "/work/shop", "/old/api"), source("c")];

test("a project is counted across agents, and namesakes are told apart", () => {
  const names = (id?: string) => listProjects(sources, id).map(({ name, sessionCount }) => `${name} ${sessionCount}`);
  expect(names()).toEqual(["api (/old/api) 1", "api (/work/api) 1", "shop 2"]);
  expect(names("b")).toEqual(["api 1", "shop 1"]);
});

test("a choice that is no longer offered lapses", () => {
  expect(narrowToOffered(sources, { source: "b", project: "/work/api" })).toEqual({ source: "b" });
  expect(narrowToOffered(sources, { source: "c", project: "/work/api" })).toEqual({ project: "/work/api" });
  expect(narrowToOffered(sources.slice(1), { source: "b" })).toEqual({});
});
