import { expect, test } from "vitest";
import { TestHome } from "../testing/home.ts";
import { chromiumFlags } from "./chromium.ts";

test.each([
  ["Electron 41", ["libGLESv2.so"], false],
  ["Electron 45", [], false],
  ["conda-forge's build", ["libGLESv2.so.2"], true],
])("the GPU of %s, with %j beside it, is turned off: %s", (_build, libraries, off) => {
  const folder = new TestHome();
  for (const name of libraries) folder.write(name, "");
  expect(chromiumFlags(folder.write("electron", "")).includes("--disable-gpu")).toBe(off);
});
