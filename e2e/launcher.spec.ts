import { join } from "node:path";
import { createInterface } from "node:readline";
import { createSampleHome } from "../gateway/sample/sample-home.ts";
import { expect, test } from "./support/app.ts";
import { desktopState } from "./support/desktop.ts";

test("`tidemark --home DIR` reaches the window", async ({ app }) => {
  await createSampleHome(app.home, Date.now());
  await app.launch({ home: null });
  const { code, stderr } = await app.cli("--home", app.home);
  test.skip(stderr.includes("chmod 4755"), "Chromium's sandbox is not set up on this system.");
  expect(code).toBe(0);
  await expect.poll(() => desktopState(app)).toMatchObject({ status: "local", home: app.home });
});

test("a wrong ELECTRON_OVERRIDE_DIST_PATH is named, and stops only what needs Electron", async ({ app }) => {
  await createSampleHome(app.home, Date.now());
  app.env.ELECTRON_OVERRIDE_DIST_PATH = join(app.folder, "nowhere");
  expect(await app.cli()).toMatchObject({ code: 1, stderr: expect.stringContaining(join(app.folder, "nowhere")) });
  expect(await app.cli("sessions", "--json")).toMatchObject({ code: 0, stderr: "" });
});

test("with no display, `tidemark` serves the window to a browser", async ({ app }) => {
  test.skip(process.platform !== "linux", "Other systems always have a display.");
  await createSampleHome(app.home, Date.now());
  Object.assign(app.env, { DISPLAY: "", WAYLAND_DISPLAY: "" });
  let address = "";
  for await (const line of createInterface(app.startCli().stdout)) {
    address = line.match(/http:\S+/)?.[0] ?? "";
    if (address) break;
  }
  expect(await (await fetch(address)).text()).toContain("<title>Tidemark</title>");
});
