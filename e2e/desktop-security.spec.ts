import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test as base, expect } from "./support/app.ts";
import { callDesktop, recordShell } from "./support/desktop.ts";
import { shareLaunch } from "./support/shared-launch.ts";

/** A site on loopback that stands for the web, and records who asks for it. */
const test = base.extend<{ site: { url: string; requests: string[] } }>({
  async site({}, use) {
    const requests: string[] = [];
    const server = createServer((request, response) => {
      requests.push(request.url!);
      response.end("hello");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, requests });
    server.close();
  },
});

const shared = shareLaunch({ home: null });

test("the page has no Node, runs no injected script and gets no permissions @packaged", async () => {
  const app = shared();
  const { page } = app;

  expect(await page.evaluate(() => ["require", "process", "Buffer"].filter((name) => name in window))).toEqual([]);
  const preferences = await app.electron.evaluate(({ BrowserWindow }) =>
    (BrowserWindow.getAllWindows()[0]!.webContents as any).getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webviewTag: false,
  });

  const refusal = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        document.head.append(Object.assign(document.createElement("script"), { text: "window.injected = true" }));
      }),
  );
  expect(refusal).toBe("script-src-elem");
  expect(await page.evaluate(() => "injected" in window)).toBe(false);

  const permissions = await page.evaluate(() =>
    Promise.all(
      ["geolocation", "camera", "microphone", "notifications", "clipboard-read"].map(
        async (name) => (await navigator.permissions.query({ name } as PermissionDescriptor)).state,
      ),
    ),
  );
  expect(new Set(permissions)).toEqual(new Set(["denied"]));
});

test("the page loads nothing from the web or the disk", async ({ site }) => {
  const app = shared();
  const file = join(app.folder, "private.txt");
  await writeFile(file, "private");
  const { page } = app;

  const outcomes = await page.evaluate(
    async (urls) => {
      const image = (src: string) => Object.assign(new Image(), { src }).decode();
      const settled = await Promise.allSettled(urls.flatMap((url) => [fetch(url, { mode: "no-cors" }), image(url)]));
      return settled.map(({ status }) => status);
    },
    [site.url, pathToFileURL(file).href],
  );
  expect(outcomes).toEqual(["rejected", "rejected", "rejected", "rejected"]);

  // Behind the page's policy, its session refuses too.
  const bypass = app.electron.evaluate(({ BrowserWindow }, url) => {
    const hidden = new BrowserWindow({ show: false });
    return hidden.loadURL(url).finally(() => hidden.destroy());
  }, site.url);
  await expect(bypass).rejects.toThrow("ERR_BLOCKED_BY_CLIENT");
  expect(site.requests).toEqual([]);
});

test("web links go to the browser, other links nowhere, and the page stays put", async ({ site }) => {
  const app = shared();
  const { page } = app;
  const opened = await recordShell(app);
  const address = page.url();

  for (const url of [pathToFileURL(app.folder).href, "other-app://run", `${site.url}popup`]) {
    await page.evaluate((target) => void window.open(target), url);
  }
  expect(await callDesktop(app, "openLink", { url: pathToFileURL(app.folder).href })).toMatchObject({
    error: { code: "invalid", message: "url: must be an http(s) or mailto link" },
  });
  await callDesktop(app, "openLink", { url: "mailto:someone@example.com" });
  await page.evaluate((target) => location.assign(target), `${site.url}link`);

  await expect.poll(opened).toEqual([`${site.url}popup`, "mailto:someone@example.com", `${site.url}link`]);
  expect(page.url()).toBe(address);
  expect(app.electron.windows()).toHaveLength(1);
  expect(site.requests).toEqual([]);
});

test("the main process refuses unknown methods, bad parameters and other pages", async () => {
  const app = shared();

  expect(await callDesktop(app, "constructor" as never)).toMatchObject({ error: { code: "invalid" } });
  expect(await callDesktop(app, "reveal", { path: 7 })).toMatchObject({
    error: { code: "invalid", message: expect.stringContaining("path") },
  });

  const reply = await app.electron.evaluate(async ({ app: electronApp, BrowserWindow }) => {
    const preload = `${electronApp.getAppPath()}/node/preload.js`;
    const stranger = new BrowserWindow({ show: false, webPreferences: { preload } });
    await stranger.loadURL("data:text/html,stranger");
    return stranger.webContents.executeJavaScript("tidemark.call('recentHomes', {})");
  });
  expect(reply).toMatchObject({ error: { code: "unauthorised" } });
});
