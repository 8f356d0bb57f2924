import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { _electron } from "@playwright/test";
import { chromiumFlags } from "../../../gateway/runtime/chromium.ts";
import { ensureElectron } from "../../../gateway/runtime/electron-binary.ts";
import { App, type LaunchOptions } from "../../support/app.ts";
import type { Bench } from "../bench.ts";
import { OURS, using } from "../contenders.ts";
import { cachedHome, storeHome } from "../data/homes.ts";
import { median } from "../measure.ts";
import { paintedAt, SESSION_ROW } from "./watch.ts";

const LAUNCHES = 15;
const EMPTY_APP = `const { app, BrowserWindow, Menu } = require("electron");
Menu.setApplicationMenu(null);
app.whenReady().then(() => new BrowserWindow({ width: 1280, height: 800 }).loadURL("data:text/html,<h1>Empty</h1>"));`;

/** The median times to the list painted, and to an empty Electron window painted, launched in turn. */
export async function timeLaunches(
  app: App,
  options: LaunchOptions,
  launches = LAUNCHES,
): Promise<{ ours: number; empty: number }> {
  const emptyApp = join(app.folder, "empty-app");
  mkdirSync(emptyApp);
  writeFileSync(join(emptyApp, "index.js"), EMPTY_APP);
  const executablePath = ensureElectron();
  const [own, empty]: [number[], number[]] = [[], []];
  for (let round = 0; round < launches; round++) {
    let started = Date.now();
    own.push((await paintedAt(await app.launch(options), SESSION_ROW)) - started);
    await app.quit();
    started = Date.now();
    const args = [emptyApp, ...chromiumFlags(executablePath)];
    const electron = await _electron.launch({ executablePath, args, env: app.env });
    empty.push((await paintedAt(await electron.firstWindow(), "h1")) - started);
    await electron.close();
  }
  return { ours: median(own), empty: median(empty) };
}

export async function benchLaunch({ report, starts = {} }: Bench): Promise<void> {
  const home = await cachedHome(storeHome("small"), OURS);
  const { ours, empty } = await using(await App.create(), (app) => timeLaunches(app, { home }));
  report.compare({ work: "Launch to the list painted, against a gateway's start", ours, others: starts, target: 5 });
  report.compare({
    work: "The same, against an empty window",
    ours,
    others: { Electron: empty },
    target: 1 / 1.5,
  });
}
