import { builtinProviders } from "@earendil-works/pi-ai/providers/all";
import { expect, test } from "vitest";
import { BUILT_IN_IDS } from "./catalogue.ts";

test("the ids of the built-in providers are those of the installed catalogue", () => {
  expect(BUILT_IN_IDS).toEqual(new Set(builtinProviders().map(({ id }) => id)));
});
