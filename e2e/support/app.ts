import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { _electron, test as base, type ElectronApplication, expect, type Page } from "@playwright/test";
import type { MenuCommand } from "../../gateway/contract/desktop.ts";
import { chromiumFlags, findUnreadySandboxHelper } from "../../gateway/runtime/chromium.ts";
import { ensureElectron } from "../../gateway/runtime/electron-binary.ts";
import { hasDisplay } from "../../gateway/runtime/linux-packages.ts";
import { COMPILE_CACHE, scratchEnvironment } from "../../gateway/testing/environment.ts";
import type { Finished } from "../../gateway/testing/shell.ts";
import { startVirtualDisplay } from "./display.ts";
import { finish } from "./finish.ts";

export { expect };

const root = fileURLToPath(new URL("../..", import.meta.url));

export interface AppOptions {
  /** Drive what electron-builder made, in place of `dist`. */
  packaged: boolean;
}

export interface LaunchOptions {
  /** Defaults to `app.home`; null launches with no `--home`. */
  home?: string | null;
  args?: string[];
  env?: Record<string, string>;
}

/** The real app, for a user of its own whose folders are temporary. Scripts use it too, without the test runner. */
export class App {
  /** Scratch space, removed with the app. */
  readonly folder: string;
  /** Does not exist until the story puts a home there. */
  readonly home: string;
  /** Uncaught errors of the page, across restarts. The fixture fails a story that leaves any. */
  readonly pageErrors: string[] = [];
  /** Nothing of the real user's: no home, no keys. */
  readonly env: Record<string, string>;
  /** Turns animations off. Without a GPU, a spinner takes much of a core. */
  isStill = false;
  readonly #packaged: boolean;
  readonly #children = new Set<ChildProcessWithoutNullStreams>();
  #running: { electron: ElectronApplication; page: Page } | undefined;
  #lastLaunch: LaunchOptions = {};

  static async create({ packaged = false }: Partial<AppOptions> = {}): Promise<App> {
    const folder = await realpath(await mkdtemp(join(tmpdir(), "tidemark-")));
    const app = new App(folder, packaged);
    await mkdir(dirname(app.attentionSettings), { recursive: true, mode: 0o700 });
    await writeFile(app.attentionSettings, JSON.stringify({ opensFirst: false }));
    return app;
  }

  private constructor(folder: string, packaged: boolean) {
    this.folder = folder;
    this.home = join(folder, "home");
    this.#packaged = packaged;
    const user = join(folder, "user");
    this.env = scratchEnvironment(user);
  }

  /** This user's window always opens on a session. Remove the file to have it open on what needs attention. */
  get attentionSettings(): string {
    return join(this.folder, "user", "tidemark", "config", "attention.json");
  }

  get page(): Page {
    return this.#require().page;
  }

  get electron(): ElectronApplication {
    return this.#require().electron;
  }

  async launch(options: LaunchOptions = {}): Promise<Page> {
    const { home = this.home, args = [], env } = options;
    const [executablePath, ...appArgs] = this.#command([...(home ? ["--home", home] : []), ...args]);
    const electron = await _electron.launch({
      executablePath,
      args: appArgs,
      env: { ...this.env, ...env },
      colorScheme: null,
      chromiumSandbox: true,
    });
    const page = await electron.firstWindow();
    page.on("pageerror", (error) => this.pageErrors.push(error.stack ?? error.message));
    electron.on("close", () => {
      if (this.#running?.electron === electron) this.#running = undefined;
    });
    this.#running = { electron, page };
    this.#lastLaunch = options;
    if (this.isStill) await page.emulateMedia({ reducedMotion: "reduce" });
    await page.waitForLoadState("domcontentloaded");
    return page;
  }

  /** Quits as a user would, stopping any work that is running. */
  async quit(): Promise<void> {
    if (!this.#running) return;
    await this.answerMessageBoxes("Stop and Quit");
    await this.electron.close();
    this.#running = undefined;
  }

  /** The earlier `page` is dead afterwards. */
  async restart(options: LaunchOptions = this.#lastLaunch): Promise<Page> {
    await this.quit();
    return this.launch(options);
  }

  /** Runs the built command line on the home of the last launch, or `app.home`, with the machine's own Node. */
  cli(...args: string[]): Promise<Finished> {
    return finish(this.startCli(...args));
  }

  /** For a command that goes on running. It is ended with the app. */
  startCli(...args: string[]): ChildProcessWithoutNullStreams {
    const { home = this.home } = this.#lastLaunch;
    return this.#start(["node", join(root, "dist/node/tidemark.js"), ...args], home ? { TIDEMARK_HOME: home } : {});
  }

  /** Starts the app once more while it is running, and waits for that process to end. */
  launchAgain(...args: string[]): Promise<Finished> {
    return finish(this.#start(this.#command(args)));
  }

  /** As if the system had switched. */
  async setTheme(theme: "light" | "dark"): Promise<void> {
    await this.page.emulateMedia({ colorScheme: theme });
  }

  async resize(width: number, height: number): Promise<void> {
    await this.electron.evaluate(
      ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0]?.setContentSize(size.width, size.height),
      { width, height },
    );
    await this.page.waitForFunction((expected) => window.innerWidth === expected, width);
  }

  /** Writes `<stem>-light.png` and `<stem>-dark.png`. */
  async screenshots(stem: string): Promise<void> {
    await this.page.evaluate(() => document.fonts.ready);
    for (const theme of ["dark", "light"] as const) {
      await this.setTheme(theme);
      await this.page.screenshot({ path: `${stem}-${theme}.png`, animations: "disabled" });
    }
  }

  /** Clicks an item of the native menu, once it is enabled. */
  async chooseMenu(id: MenuCommand | "openHome" | "openOwnHome" | "openSample" | "revealHome"): Promise<void> {
    const click = (): Promise<boolean> =>
      this.electron.evaluate(({ Menu }, itemId) => {
        const item = Menu.getApplicationMenu()?.getMenuItemById(itemId);
        if (item?.enabled) item.click();
        return item?.enabled ?? false;
      }, id);
    await expect.poll(click, { timeout: 20_000 }).toBe(true);
  }

  /** Drags a file over the window, and lets go once the window has shown the hint. */
  async drop(path: string, hint: string): Promise<void> {
    const devTools = await this.page.context().newCDPSession(this.page);
    const drag = { x: 600, y: 300, data: { items: [], files: [path], dragOperationsMask: 1 } };
    await devTools.send("Input.dispatchDragEvent", { type: "dragEnter", ...drag });
    await devTools.send("Input.dispatchDragEvent", { type: "dragOver", ...drag });
    await expect(this.page.getByText(hint)).toBeVisible();
    await devTools.send("Input.dispatchDragEvent", { type: "drop", ...drag });
  }

  /** Native dialogs cannot be driven, so from now on each open or save dialog answers with this path. */
  async answerFileDialogs(path: string): Promise<void> {
    await this.electron.evaluate(({ dialog }, filePath) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [filePath] });
      dialog.showSaveDialog = async () => ({ canceled: false, filePath });
    }, path);
  }

  /** From now on each message box answers with this button. Returns a way to read what they said. */
  async answerMessageBoxes(button: string): Promise<() => Promise<string[]>> {
    const said = await this.electron.evaluateHandle(({ dialog }, label) => {
      const texts: string[] = [];
      dialog.showMessageBox = async (...args: unknown[]) => {
        const { message, detail, buttons = [] } = args.at(-1) as Electron.MessageBoxOptions;
        texts.push(`${message}\n${detail}`);
        return { response: buttons.indexOf(label), checkboxChecked: false };
      };
      return texts;
    }, button);
    return () => said.jsonValue();
  }

  async dispose(): Promise<void> {
    await this.quit();
    await Promise.all([...this.#children].map((child) => child.kill() && once(child, "exit")));
    await rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  #require(): { electron: ElectronApplication; page: Page } {
    if (!this.#running) throw new Error("The app is not running: call launch() first.");
    return this.#running;
  }

  #command(args: string[]): [string, ...string[]] {
    const executable = this.#packaged ? packagedExecutable() : ensureElectron();
    const flags = [...chromiumFlags(executable), ...(findUnreadySandboxHelper(executable) ? ["--no-sandbox"] : [])];
    return [executable, ...(this.#packaged ? [] : [join(root, "dist")]), ...flags, ...args];
  }

  #start([program, ...args]: [string, ...string[]], env: Record<string, string> = {}): ChildProcessWithoutNullStreams {
    const child = spawn(program, args, { env: { ...this.env, ...env } });
    this.#children.add(child);
    child.once("exit", () => this.#children.delete(child));
    child.stdin.end();
    return child;
  }
}

function packagedExecutable(): string {
  const arch = process.arch === "x64" ? "" : `-${process.arch}`;
  const folder = join(root, "release/stories");
  if (process.platform === "darwin") return join(folder, `mac${arch}/Tidemark.app/Contents/MacOS/Tidemark`);
  if (process.platform === "win32") return join(folder, `win${arch}-unpacked/Tidemark.exe`);
  return join(folder, `linux${arch}-unpacked/tidemark-desktop`);
}

/** An app that is spared work which no story is about. */
export async function createStoryApp(options: AppOptions): Promise<App> {
  const app = await App.create(options);
  app.env.NODE_COMPILE_CACHE = COMPILE_CACHE;
  app.isStill = true;
  return app;
}

/** A story tagged `@packaged` also runs against the packaged app. */
export const test = base.extend<{ app: App }, AppOptions & { display: undefined }>({
  packaged: [false, { option: true, scope: "worker" }],
  display: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const stop = hasDisplay() ? undefined : await startVirtualDisplay();
      await use(undefined);
      stop?.();
    },
    { scope: "worker", auto: true },
  ],
  async app({ packaged }, use, testInfo) {
    const app = await createStoryApp({ packaged });
    await use(app);
    if (testInfo.status !== testInfo.expectedStatus) await saveFailure(app, testInfo.outputPath("failure.png"));
    await app.dispose();
    expect(app.pageErrors).toEqual([]);
  },
});

async function saveFailure(app: App, path: string): Promise<void> {
  try {
    await app.page.screenshot({ path, timeout: 5000 });
  } catch {
    // The story ended without a window.
  }
}
