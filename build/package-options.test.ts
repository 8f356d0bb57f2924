import { configureBuildCommand, createYargs, normalizeOptions } from "electron-builder/out/builder.js";
import { expect, test } from "vitest";
import { listPackageOptions } from "./package-options.ts";

const overridesOf = (...args) =>
  normalizeOptions(configureBuildCommand(createYargs()).parse(listPackageOptions(args))).config;

test("Linux is spared the deb unless there is a home page for it, or the user names the target", () => {
  expect(overridesOf().linux).toEqual({ target: "AppImage" });
  expect(overridesOf("-c.extraMetadata.homepage=https://example.com").linux).toBeUndefined();
  expect(overridesOf("-c.linux.target=rpm").linux).toEqual({ target: "rpm" });
});
